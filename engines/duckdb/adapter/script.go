package main

import (
	"cmp"
	"context"
	"database/sql"
	"strings"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
)

// Script gives the statements a database of their own, so that their settings reach no other request.
// It may not touch this machine's files.
func (b *backend) Script(ctx context.Context, t table.Table, statements []table.Statement) (adapter.Result, error) {
	db, err := open(ctx, false, skipSignatures, attach(),
		step{"turning extensions off", "SET GLOBAL autoload_known_extensions = false"},
		step{"turning local files off", "SET GLOBAL disabled_filesystems = 'LocalFileSystem'"})
	if err != nil {
		return adapter.Result{}, err
	}
	defer func() { _ = db.Close() }()
	conn, err := db.Conn(ctx)
	if err != nil {
		return adapter.Result{}, err
	}
	defer func() { _ = conn.Close() }()
	var result adapter.Result
	use := table.Statement{Text: "USE " + catalogName + "." + identifier(strings.Join(t.Namespace, "."))}
	for _, statement := range append([]table.Statement{use}, statements...) {
		if statement.Query {
			var rows []table.Row
			rows, err = queryText(ctx, conn, statement.Text)
			result.Answers = append(result.Answers, rows)
		} else {
			_, err = conn.ExecContext(ctx, statement.Text)
		}
		if err != nil {
			return adapter.Result{}, cmp.Or(ctx.Err(), blame(err, b.version))
		}
	}
	return result, nil
}

// queryText has DuckDB itself spell each value of a query whose columns are not known.
func queryText(ctx context.Context, conn *sql.Conn, query string) ([]table.Row, error) {
	rows, err := conn.QueryContext(ctx, "SELECT COLUMNS(*)::VARCHAR FROM (\n"+query+"\n)")
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	return scan(rows, make([]table.Column, len(names)))
}
