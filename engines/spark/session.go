package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/apache/spark-connect-go/spark/sql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/icetrial/icetrial/engines/internal/dialect"
	"github.com/icetrial/icetrial/harness"
)

// channel is the one connection that all sessions share. The client's own has
// no private CA, no token without TLS and no room for a large answer.
type channel struct {
	conn *grpc.ClientConn
	user string
}

func dial(at harness.Endpoint) (channel, error) {
	if at.Password != "" {
		return channel{}, errors.New("a token, not a password, is what Spark Connect takes")
	}
	security := insecure.NewCredentials()
	if at.TLS != nil {
		security = credentials.NewTLS(at.TLS)
	}
	sessions := new(continuity)
	options := []grpc.DialOption{
		grpc.WithUnaryInterceptor(sessions.unary), grpc.WithChainStreamInterceptor(holdBack, sessions.stream),
		grpc.WithTransportCredentials(security), grpc.WithDisableRetry(), grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	}
	if at.Token != "" {
		options = append(options, grpc.WithPerRPCCredentials(bearer(at.Token)))
	}
	conn, err := grpc.NewClient(at.Address, options...)
	return channel{conn: conn, user: cmp.Or(at.User, "icetrial")}, err
}

func (c channel) Build(context.Context) (*grpc.ClientConn, error) { return c.conn, nil }
func (c channel) User() string                                    { return c.user }
func (channel) Headers() map[string]string                        { return nil }
func (channel) SessionId() string                                 { return "" } //nolint:revive // the client's spelling
func (channel) UserAgent() string                                 { return "icetrial" }

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

// purpose picks a session. Calls run side by side, so a setting that only one
// statement needs cannot be switched on in a shared session.
type purpose struct {
	cached, parallel bool
	// extra is a key of extraSettings, or empty.
	extra string
}

const (
	manyFiles  = "many files"
	newOrphans = "new orphans"
	wholeTable = "whole table"
	partitions = "partitions"
	streaming  = "streaming"
)

var extraSettings = map[string][][2]string{
	manyFiles:  {{"spark.sql.iceberg.distribution-mode", "none"}},
	wholeTable: {{"spark.sql.sources.partitionOverwriteMode", "static"}},
	partitions: {{"spark.sql.sources.partitionOverwriteMode", "dynamic"}},
	// An idle stream would otherwise look at its source a hundred times a second.
	streaming: {{"spark.sql.streaming.pollingDelay", "100ms"}},
	// Iceberg's only way to let the procedure remove files less than a day old.
	newOrphans: {{"spark.sql.legacy.setCommandRejectsSparkCoreConfs", "false"}, {"spark.testing", "true"}},
}

// settings lists a session's settings in the order in which to apply them.
func (e *engine) settings(p purpose) [][2]string {
	// One task for each source and each shuffle gives one file for each partition, on a cluster too.
	list := [][2]string{{"spark.sql.leafNodeDefaultParallelism", "1"}, {"spark.sql.shuffle.partitions", "1"}}
	if p.parallel {
		// Adaptive execution is Spark's default, which the recipe changes for the sake of speed. It would give any
		// shuffle under a megabyte to one task, and so hide what several do to a table of real size.
		list = [][2]string{
			{"spark.sql.adaptive.enabled", "true"}, {"spark.sql.adaptive.coalescePartitions.minPartitionSize", "1"},
		}
	}
	list = append(list, [2]string{"spark.sql.unionOutputPartitioning", "false"})
	if p.cached {
		// A table in steady use never leaves the cache. Letting it expire would make a slow run pass.
		list = append(list, [2]string{"spark.sql.catalog." + e.catalog + ".cache.expiration-interval-ms", "-1"})
	} else {
		// A session builds its own catalog from these, so they work on an attached Spark as well.
		list = append(list, [2]string{"spark.sql.catalog." + e.catalog + ".cache-enabled", "false"})
	}
	for _, key := range slices.Sorted(maps.Keys(e.team)) {
		list = append(list, [2]string{key, e.team[key]})
	}
	// The meaning of our statements rests on these, so the team's settings do not change them.
	list = append(
		list,
		[2]string{"spark.sql.session.timeZone", "UTC"},
		[2]string{"spark.sql.variable.substitute", "false"},
		[2]string{"spark.sql.parser.escapedStringLiterals", "false"},
	)
	list = append(list, [2]string{sessionMark, "true"})
	return append(list, extraSettings[p.extra]...)
}

// maxIdle is well within the hour after which the server closes an idle session, and refuses its id for good.
const maxIdle = 30 * time.Minute

func (e *engine) session(ctx context.Context, p purpose) (sql.SparkSession, error) {
	e.mu.Lock()
	if time.Since(e.used[p]) > maxIdle {
		delete(e.sessions, p)
	}
	session := e.sessions[p]
	e.used[p] = time.Now()
	e.mu.Unlock()
	if session != nil {
		return session, e.checkKept(ctx, session)
	}
	session, err := e.newSession(ctx, p)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	// If two calls raced, both must use the same session, or a cached table would be held twice.
	if e.sessions[p] == nil {
		e.sessions[p] = session
	}
	return e.sessions[p], nil
}

func (e *engine) newSession(ctx context.Context, p purpose) (sql.SparkSession, error) {
	session, err := sql.NewSessionBuilder().WithChannelBuilder(e.channel).Build(ctx)
	if err != nil {
		return nil, err
	}
	for _, setting := range e.settings(p) {
		err := classify(ctx, session.Config().Set(ctx, setting[0], setting[1]))
		if refusal := new(harness.Refusal); errors.As(err, &refusal) {
			// The message may repeat the value, which may be a secret.
			return nil, &dialect.SetupError{Class: refusal.Class, Message: "Spark refused the setting " + setting[0]}
		} else if err != nil {
			return nil, fmt.Errorf("opening a session: %w", err)
		}
	}
	return session, nil
}

// failed classifies a session's error, and gives the session up if the server no longer has it.
func (e *engine) failed(ctx context.Context, session sql.SparkSession, err error) error {
	err = classify(ctx, err)
	var setup *dialect.SetupError
	if !errors.As(err, &setup) {
		return err
	}
	if setup.Class == lostSession.String() || strings.HasPrefix(setup.Class, "INVALID_HANDLE.SESSION") {
		e.mu.Lock()
		defer e.mu.Unlock()
		maps.DeleteFunc(e.sessions, func(_ purpose, held sql.SparkSession) bool { return held == session })
	}
	return err
}
