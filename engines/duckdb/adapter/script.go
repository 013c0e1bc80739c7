package main

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
	"strings"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
)

// Script gives the statements a database of their own, so that their settings reach no other request.
func (b *backend) Script(ctx context.Context, t table.Table, statements []table.Statement) (adapter.Result, error) {
	attachments := []step{attach(catalogName)}
	for _, name := range strings.Fields(os.Getenv("ICETRIAL_CATALOG_NAMES")) {
		if !strings.EqualFold(name, strings.Trim(catalogName, `"`)) {
			attachments = append(attachments, attach(identifier(name)))
		}
	}
	db, err := open(ctx, skipSignatures, attachments...)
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

// maxAnswer is harness.MaxAnswer, which an adapter cannot import.
const maxAnswer = 200_000

// queryText has DuckDB itself spell each value of a query whose columns are not known.
func queryText(ctx context.Context, conn *sql.Conn, query string) ([]table.Row, error) {
	rows, err := conn.QueryContext(
		ctx,
		fmt.Sprintf("SELECT COLUMNS(*)::VARCHAR FROM (\n%s\n) LIMIT %d", query, maxAnswer+1),
	)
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
