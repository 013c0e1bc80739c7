// Package spark drives Spark through Spark Connect.
package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/apache/spark-connect-go/spark/sql"

	"github.com/icetrial/icetrial/engines/internal/dialect"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/vocab"
)

type engine struct {
	channel channel
	catalog string
	team    map[string]string
	// The versions of Spark and of its Iceberg runtime.
	spark, iceberg string

	mu       sync.Mutex
	sessions map[purpose]sql.SparkSession
	used     map[purpose]time.Time
}

// Connect returns a driver for the Spark Connect server at the endpoint, once that has answered a query.
func Connect(ctx context.Context, at harness.Endpoint) (harness.Engine, error) {
	channel, err := dial(at)
	if err != nil {
		return nil, err
	}
	e := &engine{
		channel:  channel,
		catalog:  cmp.Or(at.Catalog, "iceberg"),
		team:     at.Settings,
		sessions: map[purpose]sql.SparkSession{},
		used:     map[purpose]time.Time{},
	}
	rows, err := e.query(ctx, purpose{}, "SELECT version(), "+quoteName(e.catalog)+".system.iceberg_version()")
	if err == nil && (len(rows) != 1 || len(rows[0]) != 2) {
		err = fmt.Errorf("it answered %v", rows)
	}
	if err != nil {
		return nil, errors.Join(
			fmt.Errorf("asking Spark at %s for the version of its Iceberg catalog %q: %w", at.Address, e.catalog, err),
			e.Close(),
		)
	}
	e.spark, _, _ = strings.Cut(rows[0][0].String(), " ")
	e.iceberg = rows[0][1].String()
	return e, nil
}

func (e *engine) Version(context.Context) (string, error) { return e.spark + "+" + e.iceberg, nil }

func (e *engine) Close() error { return e.channel.conn.Close() }

func (e *engine) Write(ctx context.Context, t table.Table, op table.Op) (string, error) {
	if vocab.OnStream(op.Kind) {
		return e.writeStream(ctx, t, op)
	}
	statements, err := newWriter(e.catalog, t).write(t, op)
	if err = cmp.Or(err, e.sayable(t, op)); err != nil {
		return "", err
	}
	p := purpose{cached: t.Cached, parallel: t.Parallel}
	switch {
	case op.Kind == table.RemoveOrphans:
		p.extra = newOrphans
	case op.Files > 1 && len(t.PartitionBy) > 0:
		p.extra = manyFiles
	case op.Dynamic:
		p.extra = partitions
	case op.Kind == table.Overwrite:
		p.extra = wholeTable
	}
	session, err := e.session(ctx, p)
	if err != nil {
		return "", err
	}
	var sent []string
	for _, setting := range extraSettings[p.extra] {
		sent = append(sent, "SET "+setting[0]+" = "+setting[1])
	}
	for _, statement := range statements {
		sent = append(sent, statement)
		// The server runs a command here, once. Its result is never collected.
		if _, err := session.Sql(ctx, statement); err != nil {
			if op.Kind == table.AddFiles && strings.Contains(err.Error(), "No FileSystem for scheme") {
				return "", dialect.Unsupported(
					"not measured, as add_files needs a Hadoop file system for the store, which this Spark lacks",
				)
			}
			return dialect.Script(sent), e.failed(ctx, session, err)
		}
	}
	return dialect.Script(sent), nil
}

func (e *engine) Read(ctx context.Context, t table.Table, q table.Query) ([]table.Row, string, error) {
	if q.Of == vocab.Stream {
		return e.readStream(ctx, t, q)
	}
	w := newWriter(e.catalog, t)
	statements, err := w.read(q)
	if err != nil {
		return nil, "", err
	}
	// An older Spark looks for our function for shapes before it opens the table, and would hide its own refusal.
	if before(e.spark, 4, 1) && (table.Type{Fields: q.Columns}).Has(table.Geometry, table.Geography) {
		statements = append([]string{"DESCRIBE TABLE " + w.name}, statements...)
	}
	rows, err := e.query(ctx, purpose{cached: t.Cached, parallel: t.Parallel}, statements...)
	return rows, dialect.Script(statements), err
}

// query returns the rows of the last statement.
func (e *engine) query(ctx context.Context, p purpose, statements ...string) ([]table.Row, error) {
	session, err := e.session(ctx, p)
	if err != nil {
		return nil, err
	}
	last := len(statements) - 1
	for _, statement := range statements[:last] {
		if _, err := session.Sql(ctx, statement); err != nil {
			return nil, e.failed(ctx, session, err)
		}
	}
	return e.collect(ctx, session, statements[last], 0)
}

// Script takes a new session, since the statements may make temporary views and change settings.
func (e *engine) Script(
	ctx context.Context,
	t table.Table,
	statements []table.Statement,
) (answers [][]table.Row, err error) {
	session, err := e.newSession(ctx, purpose{parallel: t.Parallel})
	if err != nil {
		return nil, err
	}
	use := table.Statement{Text: "USE " + quoteName(e.catalog)}
	for _, part := range t.Namespace {
		use.Text += "." + quoteName(part)
	}
	for _, statement := range append([]table.Statement{use}, statements...) {
		if statement.Query {
			rows, err := e.collect(ctx, session, statement.Text, harness.MaxAnswer+1)
			if err != nil {
				return nil, err
			}
			answers = append(answers, rows)
		} else if _, err := session.Sql(ctx, statement.Text); err != nil {
			return nil, e.failed(ctx, session, err)
		}
	}
	return answers, nil
}

// collect returns a query's rows, and no more than limit unless that is 0.
func (e *engine) collect(
	ctx context.Context,
	session sql.SparkSession,
	statement string,
	limit int32,
) ([]table.Row, error) {
	frame, err := lazyFrame(ctx, session, statement)
	if err != nil {
		return nil, e.failed(ctx, session, err)
	}
	if limit > 0 {
		frame = frame.Limit(ctx, limit)
	}
	answer, err := frame.ToArrow(ctx)
	if err != nil {
		return nil, e.failed(ctx, session, err)
	}
	return decodeTable(*answer)
}

// sayable holds back what an older version has no words for. To it that would
// be a syntax error or an unknown function, which must always mean that we are at fault.
func (e *engine) sayable(t table.Table, op table.Op) error {
	named := table.Type{Fields: append([]table.Column{op.Column}, op.Columns...)}
	for _, a := range op.Set {
		named.Fields = append(named.Fields, a.Column)
	}
	if op.Kind == table.Create {
		named.Fields = t.Columns
	}
	// No job declares such a column. But one may write to a table that has it, by leaving the column out.
	withhold := dialect.Unsupported
	if op.Kind == table.Create || vocab.Is(op.Kind, vocab.ChangesSchema) {
		withhold = dialect.Lacks
	}
	switch {
	case before(e.spark, 4, 0) && named.Has(table.Variant):
		return withhold("Spark has no variant before 4.0")
	case before(e.spark, 4, 1) && named.Has(table.Geometry, table.Geography, table.Time):
		return withhold("Spark has no time, geometry or geography before 4.1")
	case before(e.iceberg, 1, 10) && op.Kind == table.PartitionStats:
		return dialect.Lacks("Iceberg has no procedure for partition statistics before 1.10")
	case before(e.iceberg, 1, 10) && op.Kind == table.RewritePath:
		return dialect.Unsupported("before Iceberg 1.10, the list of files needs a Hadoop file system for the store")
	case before(e.iceberg, 1, 10) && op.Kind == table.RemoveOrphans:
		return dialect.Unsupported("before Iceberg 1.10, finding orphans needs a Hadoop file system for the store")
	}
	return nil
}

// before is false for a version that it cannot read, which is then tried like a new one.
func before(version string, major, minor int) bool {
	var first, second int
	_, err := fmt.Sscanf(version, "%d.%d", &first, &second)
	return err == nil && (first < major || (first == major && second < minor))
}
