// Command adapter serves DuckDB through the adapter protocol. The recipe beside it builds it.
package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
)

func main() {
	fetch := flag.String("fetch-extensions", "", "download the extensions to this `folder`, and exit")
	flag.Parse()
	if *fetch != "" {
		if err := fetchExtensions(context.Background(), *fetch); err != nil {
			log.Fatal(err)
		}
		return
	}
	b, err := newBackend(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(adapter.Serve(b))
}

type backend struct {
	databases pool
	version   string
}

// newBackend proves the extensions and the settings. It leaves the catalog alone, which may still be starting.
func newBackend(ctx context.Context) (*backend, error) {
	options := ""
	if ownBuild != "" {
		options = skipSignatures
	}
	db, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { _ = db.Close() }()
	b := &backend{}
	return b, db.QueryRowContext(ctx, "SELECT ltrim(version(), 'v')").Scan(&b.version)
}

func (b *backend) Info(context.Context) (adapter.Info, error) {
	return adapter.Info{
		Engine: "duckdb", Version: b.version, Hash: fingerprintSQL.Name, Can: abilities, Lacks: lacks,
	}, nil
}

// lacks holds what the Iceberg extension has neither a statement nor a function for.
var lacks = []string{
	"overwrite", "equality-delete", "add-files", "branch", "tag", "rollback", "fast-forward", "cherry-pick",
	"compact", "rewrite-deletes", "rewrite-manifests", "expire-snapshots", "remove-orphans",
	"appends", "changes", "partitions",
}

var abilities = []string{
	"or-not",
	"nested-schema",
	"computed-update",
	"merge-delete-matched",
	"merge-delete-unmatched",
	"min-max",
	"limit",
	"files",
	"snapshots",
	"sql",
}

func (b *backend) Write(ctx context.Context, t table.Table, op table.Op) (adapter.Result, error) {
	statements, err := writeSQL(t, op)
	if err != nil {
		return adapter.Result{}, err
	}
	var sent []string
	err = b.connected(ctx, t, func(conn *sql.Conn) error {
		for _, statement := range statements {
			sent = append(sent, statement)
			adapter.Announce(ctx, statement+";")
			if _, err := conn.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
	return adapter.Result{Statement: strings.Join(sent, ";\n")}, err
}

func (b *backend) Read(ctx context.Context, t table.Table, q table.Query) (adapter.Result, error) {
	statement, err := readSQL(t, q)
	if err != nil {
		return adapter.Result{}, err
	}
	result := adapter.Result{Statement: statement}
	err = b.connected(ctx, t, func(conn *sql.Conn) error {
		adapter.Announce(ctx, statement)
		rows, err := conn.QueryContext(ctx, statement)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }()
		result.Rows, err = scan(rows, q.Answered())
		return err
	})
	return result, err
}

// connected gives each request a new connection, since a failed statement can
// leave its connection in an aborted transaction.
func (b *backend) connected(ctx context.Context, t table.Table, use func(*sql.Conn) error) (err error) {
	db, err := b.databases.take(ctx, t)
	if err != nil {
		return err
	}
	defer func() { b.databases.give(db, err) }()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if err = use(conn); ctx.Err() != nil {
		return ctx.Err()
	}
	return blame(err, b.version)
}

// blame makes a refusal of an error that DuckDB raised.
func blame(err error, version string) error {
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		if joined, ok := cause.(interface{ Unwrap() []error }); ok {
			return blame(joined.Unwrap()[0], version)
		}
		// By name, because only the recipe's build can import the driver.
		if fmt.Sprintf("%T", cause) == "*duckdb.Error" {
			return refusal(cause.Error(), version)
		}
	}
	return err
}

func refusal(text, version string) error {
	text, _, _ = strings.Cut(text, "\n\nStack Trace:")
	text, _, _ = strings.Cut(text, "\n\nLINE ")
	class, message, ok := strings.Cut(text, " Error: ")
	if !ok {
		return &adapter.Error{Status: adapter.Refused, Message: text}
	}
	// From 1.5 on, DuckDB's grammar has every statement that we write.
	if class == "Parser" && !strings.HasPrefix(version, "1.4.") &&
		(strings.HasPrefix(message, "syntax error") || strings.HasPrefix(message, "unterminated")) {
		return fmt.Errorf("DuckDB cannot parse the adapter's statement: %s", message)
	}
	if class == "Out of Memory" {
		return fmt.Errorf("DuckDB has too little memory here: %s", message)
	}
	return &adapter.Error{Status: adapter.Refused, Class: class + " Error", Message: message}
}
