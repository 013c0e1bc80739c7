// Package sql reads the tables that Iceberg's JDBC catalog, and PyIceberg's SQL catalog, keep in PostgreSQL or SQLite.
package sql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver named pgx
	_ "modernc.org/sqlite"             // the driver named sqlite

	"github.com/icetrial/icetrial/internal/catalog"
)

const timeLimit = time.Minute

// Catalog implements catalog.Reader.
type Catalog struct {
	// URI is postgres://..., or sqlite: and an absolute path.
	URI string
	// Name tells the catalogs in one database apart.
	Name string
}

// Locate implements catalog.Reader.
func (c Catalog) Locate(ctx context.Context, namespace []string, table string) (string, error) {
	name := strings.Join(namespace, ".")
	tables, err := c.query(ctx, " AND table_name = $3", c.Name, name, table)
	if err == nil && tables[table] == "" {
		err = fmt.Errorf("%w: the SQL catalog named %q does not have %s.%s", catalog.ErrNoTable, c.Name, name, table)
	}
	return tables[table], err
}

// Tables implements catalog.Reader.
func (c Catalog) Tables(ctx context.Context, namespace []string) ([]string, error) {
	tables, err := c.query(ctx, "", c.Name, strings.Join(namespace, "."))
	return slices.Collect(maps.Keys(tables)), err
}

// CreateNamespace implements catalog.Writer.
func (c Catalog) CreateNamespace(ctx context.Context, name, location string) error {
	db, err := c.open()
	if err != nil {
		return err
	}
	const statement = "INSERT INTO iceberg_namespace_properties VALUES ($1, $2, 'exists', 'true'), ($1, $2, 'location', $3)"
	_, err = db.ExecContext(ctx, statement, c.Name, name, location)
	return errors.Join(err, db.Close())
}

func (c Catalog) open() (*sql.DB, error) {
	if path, ok := strings.CutPrefix(c.URI, "sqlite:"); ok {
		file := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_pragma=busy_timeout(10000)"}
		return sql.Open("sqlite", file.String())
	}
	return sql.Open("pgx", c.URI)
}

// read runs one statement in a transaction that cannot write.
func (c Catalog) read(ctx context.Context, statement string, args []any, use func(*sql.Rows) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	db, err := c.open()
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return fmt.Errorf("cannot open the SQL catalog's database: %w", err)
	}
	defer func() { _ = tx.Rollback() }()
	rows, err := tx.QueryContext(ctx, statement, args...)
	if err != nil {
		return fmt.Errorf("cannot read the SQL catalog: %w (the request needs SELECT on iceberg_tables)", err)
	}
	defer func() { _ = rows.Close() }()
	return errors.Join(use(rows), rows.Err())
}

// Namespaces implements catalog.Reader. It gives only those with a table in or below them.
func (c Catalog) Namespaces(ctx context.Context, parent []string) (names []string, err error) {
	const statement = "SELECT DISTINCT table_namespace FROM iceberg_tables WHERE catalog_name = $1"
	err = c.read(ctx, statement, []any{c.Name}, func(rows *sql.Rows) error {
		for rows.Next() {
			var namespace string
			if err := rows.Scan(&namespace); err != nil {
				return err
			}
			levels := strings.Split(namespace, ".")
			if len(levels) > len(parent) &&
				slices.Equal(levels[:len(parent)], parent) {
				names = append(names, levels[len(parent)])
			}
		}
		return nil
	})
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// query returns the metadata location of each table, by its name.
func (c Catalog) query(ctx context.Context, condition string, args ...any) (tables map[string]string, err error) {
	// Only the later of the two layouts has iceberg_type, which tells a view from a table.
	const statement = "SELECT * FROM iceberg_tables WHERE catalog_name = $1 AND table_namespace = $2"
	err = c.read(ctx, statement+condition, args, func(rows *sql.Rows) (err error) {
		tables, err = tablesIn(rows)
		return err
	})
	return tables, err
}

func tablesIn(rows *sql.Rows) (tables map[string]string, err error) {
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	row, targets := map[string]*sql.NullString{"iceberg_type": {}}, make([]any, len(columns))
	for i, column := range columns {
		value := &sql.NullString{}
		row[strings.ToLower(column)], targets[i] = value, value
	}
	if row["table_name"] == nil || row["metadata_location"] == nil {
		return nil, errors.New("iceberg_tables lacks the columns of Iceberg's JDBC catalog")
	}
	tables = map[string]string{}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		if row["iceberg_type"].String != "VIEW" {
			tables[row["table_name"].String] = row["metadata_location"].String
		}
	}
	return tables, nil
}
