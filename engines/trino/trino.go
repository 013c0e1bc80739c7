// Package trino drives Trino through its HTTP client protocol.
package trino

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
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

type engine struct {
	db        *sql.DB
	transport *http.Transport
	// The recipe sets up two catalogs; an attached Trino has one for both uses.
	catalog, cachedCatalog string
	version                string
	release                int
}

var releasePattern = regexp.MustCompile(`^\d+`)

// Connect returns a driver for the Trino at the endpoint, once that has answered a query.
func Connect(ctx context.Context, at harness.Endpoint) (harness.Engine, error) {
	e, err := open(at)
	if err != nil {
		return nil, err
	}
	if err := e.db.QueryRowContext(ctx, "SELECT version()").Scan(&e.version); err != nil {
		return nil, errors.Join(fmt.Errorf("asking Trino at %s for its version: %w", at.Address, classify(ctx, err)), e.Close())
	}
	if e.release, err = strconv.Atoi(releasePattern.FindString(e.version)); err != nil {
		return nil, errors.Join(fmt.Errorf("the version %q does not start with a Trino release", e.version), e.Close())
	}
	return e, nil
}

func open(at harness.Endpoint) (*engine, error) {
	server := url.URL{Scheme: "http", Host: at.Address, User: url.User(cmp.Or(at.User, "icetrial"))}
	if at.TLS != nil {
		server.Scheme = "https"
	}
	if at.Password != "" {
		if at.TLS == nil {
			return nil, errors.New("a password for Trino needs TLS")
		}
		server.User = url.UserPassword(server.User.Username(), at.Password)
	}
	session := maps.Clone(oneWriter)
	maps.Copy(session, at.Settings)
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: at.TLS, MaxIdleConnsPerHost: 8, IdleConnTimeout: 20 * time.Second,
	}
	connector, err := client.NewConnector(&client.Config{
		ServerURI: server.String(), Source: "icetrial", TimeZone: "UTC", AccessToken: at.Token, SessionProperties: session,
		HTTPClient: &http.Client{Transport: transport},
		// After a gateway's 502 or 504 the client would send the statement again.
		RequestRetryMaxAttempts: new(1),
	})
	if err != nil {
		return nil, fmt.Errorf("the address or settings of Trino at %s: %w", at.Address, err)
	}
	db := sql.OpenDB(connector)
	// A connection is only a set of headers. A new one for each call keeps SET SESSION from reaching the next.
	db.SetMaxIdleConns(0)
	return &engine{db: db, transport: transport, catalog: cmp.Or(at.Catalog, "iceberg"), cachedCatalog: cmp.Or(at.Catalog, "iceberg_cached")}, nil
}

func (e *engine) Version(context.Context) (string, error) { return e.version, nil }

func (e *engine) Close() error {
	defer e.transport.CloseIdleConnections()
	return e.db.Close()
}

func (e *engine) writer(t table.Table) *writer {
	if t.Cached {
		return newWriter(e.release, e.cachedCatalog, t)
	}
	return newWriter(e.release, e.catalog, t)
}

func (e *engine) Write(ctx context.Context, t table.Table, op table.Op) (string, error) {
	statements, err := e.writer(t).write(t, op)
	if err != nil {
		return "", err
	}
	// Unlike the pool, a held connection never tries a statement again.
	conn, err := e.db.Conn(ctx)
	if err != nil {
		return "", classify(ctx, err)
	}
	defer conn.Close()
	for i, statement := range statements {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return dialect.Script(statements[:i+1]), e.excuse(ctx, t, op, classify(ctx, err))
		}
	}
	return dialect.Script(statements), nil
}

func (e *engine) Read(ctx context.Context, t table.Table, q table.Query) ([]table.Row, string, error) {
	statement, err := e.writer(t).read(q)
	if err != nil {
		return nil, "", err
	}
	rows, err := e.query(ctx, statement, dialect.Answered(q))
	if err != nil {
		return nil, statement, e.excuse(ctx, t, table.Op{}, classify(ctx, err))
	}
	return rows, statement, nil
}

func (e *engine) query(ctx context.Context, statement string, columns []table.Column) ([]table.Row, error) {
	result, err := e.db.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	var rows []table.Row
	for result.Next() {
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
