// Package trino drives Trino through its HTTP client protocol.
package trino

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	client "github.com/trinodb/trino-go-client/trino"

	"github.com/icetrial/icetrial/engines/internal/dialect"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
)

// oneWriter makes a write give one file for each partition, on a cluster too.
var oneWriter = map[string]string{
	"max_writer_task_count": "1", "task_min_writer_count": "1", "task_max_writer_count": "1",
	"scale_writers": "false", "task_scale_writers_enabled": "false",
}

// severalTasks undoes the recipe's one thread for each task, and leaves the writers to Trino's own defaults.
var severalTasks = map[string]string{"task_concurrency": "2"}

type engine struct {
	// db has the settings of oneWriter, and parallel those of severalTasks.
	db, parallel *sql.DB
	transport    *http.Transport
	// The recipe sets up two catalogs; an attached Trino has one for both uses.
	catalog, cachedCatalog string
	version                string
	server
}

var releasePattern = regexp.MustCompile(`^\d+`)

// Connect returns a driver for the Trino at the endpoint, once that has answered a query.
func Connect(ctx context.Context, at harness.Endpoint) (harness.Engine, error) {
	e, err := connect(ctx, at, false)
	failed := new(client.ErrQueryFailed)
	refused := errors.As(err, &failed) && failed.StatusCode == http.StatusUnauthorized
	if refused && at.TLS == nil && at.Token != "" {
		return connect(ctx, at, true)
	}
	return e, err
}

// tokenAsName puts the token before the user's name. Without TLS Trino reads no bearer token,
// so this is how the recipe's server takes it.
type tokenAsName struct {
	next  http.RoundTripper
	token string
}

func (t tokenAsName) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.SetBasicAuth(t.token+"/"+request.Header.Get("X-Trino-User"), "")
	return t.next.RoundTrip(request)
}

func connect(ctx context.Context, at harness.Endpoint, asName bool) (harness.Engine, error) {
	e, err := open(at, asName)
	if err != nil {
		return nil, err
	}
	if err := e.identify(ctx); err != nil {
		return nil, errors.Join(
			fmt.Errorf("asking Trino at %s about its catalog %q: %w", at.Address, e.catalog, err),
			e.Close(),
		)
	}
	return e, nil
}

func (e *engine) identify(ctx context.Context) error {
	rows, err := query(
		ctx,
		e.db,
		"SELECT version(), property_name FROM system.metadata.table_properties WHERE catalog_name = lower("+
			quoteText(e.catalog)+")",
		make([]table.Column, 2),
	)
	if err != nil {
		return classify(ctx, err)
	}
	for _, row := range rows {
		e.version, e.tableProperties = row[0].String(), append(e.tableProperties, row[1].String())
	}
	if !slices.Contains(e.tableProperties, "format_version") {
		return errors.New("it has no Iceberg catalog of that name that this user may see")
	}
	if e.release, err = strconv.Atoi(releasePattern.FindString(e.version)); err != nil {
		return fmt.Errorf("its version, %q, does not start with a Trino release", e.version)
	}
	return nil
}

func open(at harness.Endpoint, asName bool) (*engine, error) {
	address := url.URL{Scheme: "http", Host: at.Address, User: url.User(cmp.Or(at.User, "icetrial"))}
	if at.TLS != nil {
		address.Scheme = "https"
	}
	if at.Password != "" {
		if at.TLS == nil {
			return nil, errors.New("a password for Trino needs TLS")
		}
		address.User = url.UserPassword(address.User.Username(), at.Password)
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     at.TLS,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     20 * time.Second,
		DisableCompression:  true,
	}
	sender := &http.Client{Transport: transport}
	if asName {
		sender.Transport = tokenAsName{transport, at.Token}
	}
	pool := func(ours map[string]string) (*sql.DB, error) {
		session := maps.Clone(ours)
		maps.Copy(session, at.Settings)
		connector, err := client.NewConnector(&client.Config{
			ServerURI: address.String(), Source: "icetrial", TimeZone: "UTC", AccessToken: at.Token,
			SessionProperties: session, HTTPClient: sender,
			// After a gateway's 502 or 504 the client would send the statement again.
			RequestRetryMaxAttempts: new(1),
		})
		if err != nil {
			return nil, fmt.Errorf("the address or settings of Trino at %s: %w", at.Address, err)
		}
		db := sql.OpenDB(connector)
		// A connection is only a set of headers. A new one for each call keeps SET SESSION from reaching the next.
		db.SetMaxIdleConns(0)
		return db, nil
	}
	e := &engine{transport: transport}
	e.catalog, e.cachedCatalog = cmp.Or(at.Catalog, "iceberg"), cmp.Or(at.Catalog, "iceberg_cached")
	var err error
	if e.db, err = pool(oneWriter); err == nil {
		e.parallel, err = pool(severalTasks)
	}
	return e, err
}

func (e *engine) session(t table.Table) *sql.DB {
	if t.Parallel {
		return e.parallel
	}
	return e.db
}

func (e *engine) Version(context.Context) (string, error) { return e.version, nil }

func (e *engine) Close() error {
	defer e.transport.CloseIdleConnections()
	return errors.Join(e.db.Close(), e.parallel.Close())
}

func (e *engine) writer(t table.Table) *writer {
	if t.Cached || t.FileCaches {
		return newWriter(e.server, e.cachedCatalog, t)
	}
	return newWriter(e.server, e.catalog, t)
}

func (e *engine) Write(ctx context.Context, t table.Table, op table.Op) (string, error) {
	statements, err := e.writer(t).write(t, op)
	if err != nil {
		return "", err
	}
	// Unlike the pool, a held connection never tries a statement again.
	conn, err := e.session(t).Conn(ctx)
	if err != nil {
		return "", classify(ctx, err)
	}
	defer func() { _ = conn.Close() }()
	for i, statement := range statements {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return dialect.Script(statements[:i+1]), e.excuse(ctx, t, op, classify(ctx, err))
		}
	}
	return dialect.Script(statements), nil
}

func (e *engine) Read(ctx context.Context, t table.Table, q table.Query) ([]table.Row, string, error) {
	statement, err := e.writer(t).read(t, q)
	if err != nil {
		return nil, "", err
	}
	rows, err := query(ctx, e.session(t), statement, q.Answered())
	if err != nil {
		return nil, statement, e.excuse(ctx, t, table.Op{}, classify(ctx, err))
	}
	return rows, statement, nil
}

// Script holds one connection, which keeps the current schema and the session's settings.
func (e *engine) Script(
	ctx context.Context,
	t table.Table,
	statements []table.Statement,
) (answers [][]table.Row, err error) {
	conn, err := e.session(t).Conn(ctx)
	if err != nil {
		return nil, classify(ctx, err)
	}
	defer func() { _ = conn.Close() }()
	use := table.Statement{Text: "USE " + quoteName(e.catalog) + "." + quoteName(strings.Join(t.Namespace, "."))}
	for _, statement := range append([]table.Statement{use}, statements...) {
		if statement.Query {
			var rows []table.Row
			rows, err = query(ctx, conn, statement.Text, nil)
			answers = append(answers, rows)
		} else {
			_, err = conn.ExecContext(ctx, statement.Text)
		}
		if err != nil {
			return nil, classify(ctx, err)
		}
	}
	return answers, nil
}

type querier interface {
	QueryContext(ctx context.Context, statement string, arguments ...any) (*sql.Rows, error)
}

// query decodes by the columns' types. With no columns, it takes each value as the client gives it.
func query(ctx context.Context, db querier, statement string, columns []table.Column) ([]table.Row, error) {
	result, err := db.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer func() { _ = result.Close() }()
	most := math.MaxInt
	if columns == nil {
		most = harness.MaxAnswer
		names, err := result.Columns()
		if err != nil {
			return nil, err
		}
		columns = make([]table.Column, len(names))
	}
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	var rows []table.Row
	for len(rows) <= most && result.Next() {
		if err := result.Scan(targets...); err != nil {
			return nil, err
		}
		row := make(table.Row, len(columns))
		for i, c := range columns {
			row[i] = dialect.Answer(decode(c.Type, values[i]))
		}
		rows = append(rows, row)
	}
	return rows, result.Err()
}

// excuse keeps the lack of the geospatial plugin from counting as Trino's refusal.
func (e *engine) excuse(ctx context.Context, t table.Table, op table.Op, err error) error {
	if !dialect.Touches(t, op, table.Geometry, table.Geography) {
		return err
	}
	_, probe := e.db.ExecContext(ctx, "SELECT ST_Point(0, 0)")
	if raised := new(client.ErrTrino); errors.As(probe, &raised) && raised.ErrorName == "FUNCTION_NOT_FOUND" {
		return dialect.Unsupported("not measured, as this install of Trino lacks the geospatial plugin")
	}
	return err
}
