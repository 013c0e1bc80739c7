// Package hive reads a Hive Metastore, of version 2.3 or later, over plain Thrift.
package hive

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/icetrial/icetrial/internal/catalog"
)

const (
	timeLimit = time.Minute
	// batch is how many tables one call describes.
	batch = 100
)

// The ids of fields in hive_metastore.thrift.
const (
	tableName       = 1
	tableParameters = 9
	noSuchTable     = 2 // among the exceptions of get_table_req
)

// insertOnlyTables is the capability without which the metastore refuses to describe some of Hive's own tables.
var insertOnlyTables = fields{1: []any{int32(2)}}

// Catalog implements catalog.Reader.
type Catalog struct {
	// Addresses are each HOST:PORT. The first that answers is used.
	Addresses []string
	// TLS is nil for a plain connection.
	TLS *tls.Config
	// Greeting is sent before each call. The metastore that icetrial starts takes its token so.
	Greeting string
}

// Locate implements catalog.Reader.
func (c Catalog) Locate(ctx context.Context, namespace []string, table string) (string, error) {
	database, err := catalog.Database(namespace)
	if err != nil {
		return "", err
	}
	// Hive 4 has no get_table.
	result, err := c.call(ctx, "get_table_req", fields{1: fields{1: database, 2: table, 3: insertOnlyTables}})
	if raised := new(exception); errors.As(err, &raised) && raised.id == noSuchTable {
		return "", fmt.Errorf("%w: the metastore does not have %s.%s", catalog.ErrNoTable, database, table)
	} else if err != nil {
		return "", err
	}
	return parameters(field(result, 1)).Metadata(database + "." + table)
}

// Tables implements catalog.Reader.
func (c Catalog) Tables(ctx context.Context, namespace []string) (names []string, err error) {
	database, err := catalog.Database(namespace)
	if err != nil {
		return nil, err
	}
	result, err := c.call(ctx, "get_all_tables", fields{1: database})
	if err != nil {
		return nil, err
	}
	all, _ := result.([]any)
	for some := range slices.Chunk(all, batch) {
		request := fields{1: database, 2: some, 3: insertOnlyTables}
		result, err := c.call(ctx, "get_table_objects_by_name_req", fields{1: request})
		if err != nil {
			return nil, err
		}
		tables, _ := field(result, 1).([]any)
		for _, table := range tables {
			if name, ok := field(table, tableName).(string); ok && parameters(table).IsIceberg() {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// CreateNamespace implements catalog.Writer.
func (c Catalog) CreateNamespace(ctx context.Context, name, location string) error {
	_, err := c.call(ctx, "create_database", fields{1: fields{1: name, 3: location}})
	return err
}

// Namespaces implements catalog.Reader.
func (c Catalog) Namespaces(ctx context.Context, parent []string) (names []string, err error) {
	if len(parent) > 0 {
		return nil, nil
	}
	result, err := c.call(ctx, "get_all_databases", fields{})
	all, _ := result.([]any)
	for _, database := range all {
		if name, ok := database.(string); ok {
			names = append(names, name)
		}
	}
	return names, err
}

func parameters(table any) catalog.Parameters {
	stored, _ := field(table, tableParameters).(map[string]string)
	return stored
}

func (c Catalog) dial(ctx context.Context) (net.Conn, error) {
	dial := (&net.Dialer{Timeout: timeLimit / 4}).DialContext
	if c.TLS != nil {
		dial = (&tls.Dialer{NetDialer: &net.Dialer{Timeout: timeLimit / 4}, Config: c.TLS}).DialContext
	}
	var failures []error
	for _, address := range c.Addresses {
		conn, err := dial(ctx, "tcp", address)
		if err == nil {
			return conn, nil
		}
		failures = append(failures, err)
	}
	return nil, fmt.Errorf("the metastore does not answer: %w", errors.Join(failures...))
}
