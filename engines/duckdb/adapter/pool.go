package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
)

// In the order of loading: iceberg needs the others.
var extensions = []string{"avro", "httpfs", "iceberg"}

// ownBuild is a team's own Iceberg extension, which DuckDB's makers have not signed.
var ownBuild = os.Getenv("ICETRIAL_BUILD")

// database is one in-memory DuckDB with the catalog attached.
type database struct {
	*sql.DB
	// cached keeps its caches between requests. served holds the tables that it has seen.
	cached bool
	served map[string]bool
}

// pool lends each request a database to itself. An internal error invalidates
// a whole database, and would otherwise fail the requests beside it too.
type pool struct {
	mu   sync.Mutex
	idle []*database
}

func (p *pool) take(ctx context.Context, t table.Table) (*database, error) {
	db := p.takeIdle(t)
	if db == nil {
		opened, err := open(ctx, skipSignatures, attach(catalogName))
		if err != nil {
			return nil, err
		}
		db = &database{DB: opened, cached: t.Cached, served: map[string]bool{}}
	}
	if t.Cached {
		db.served[tableName(t)] = true
	} else if err := db.emptyFileCache(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// emptyFileCache keeps the cache from hiding a lost file. It stays on, since it takes part in every read by default,
// and has had faults of its own.
func (db *database) emptyFileCache(ctx context.Context) error {
	const setting = "enable_external_file_cache"
	var on bool
	err := db.QueryRowContext(ctx, "SELECT current_setting('"+setting+"')").Scan(&on)
	if err == nil && on {
		_, err = db.ExecContext(ctx, "SET GLOBAL "+setting+" = false; SET GLOBAL "+setting+" = true")
	}
	return err
}

func (p *pool) takeIdle(t table.Table) *database {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.idle, func(db *database) bool { return t.Cached && db.served[tableName(t)] })
	if i < 0 {
		i = slices.IndexFunc(p.idle, func(db *database) bool { return db.cached == t.Cached })
	}
	if i < 0 {
		return nil
	}
	db := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return db
}

// give takes a database back, unless the failure of its request has invalidated it.
func (p *pool) give(db *database, failure error) {
	if failure != nil {
		if _, err := db.ExecContext(context.Background(), "SELECT 1"); err != nil {
			_ = db.Close()
			return
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, db)
}

// step is a statement that sets a database up. Only its purpose is ever shown, as it may hold a secret.
type step struct{ purpose, sql string }

// skipSignatures is for extensions that newBackend has checked. Hashing them is most of the cost of a new database.
const skipSignatures = "&allow_unsigned_extensions=true"

func open(ctx context.Context, options string, more ...step) (*sql.DB, error) {
	steps, err := setUp()
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false"+options)
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(0)
	for _, s := range append(steps, more...) {
		if _, err := db.ExecContext(ctx, s.sql); err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n\nLINE ")
			return nil, errors.Join(fmt.Errorf("%s: %s", s.purpose, reason), db.Close())
		}
	}
	return db, nil
}

func setUp() ([]step, error) {
	var steps []step
	for _, name := range extensions {
		file := filepath.Join(os.Getenv("ICETRIAL_PREFIX"), name+".duckdb_extension")
		if name == "iceberg" && ownBuild != "" {
			file = ownBuild
		}
		steps = append(steps, step{"loading " + name, "LOAD " + quoted(file)})
	}
	settings := [][2]string{
		{"allow_unsigned_extensions", "false"},
		{"TimeZone", "UTC"},
		// After a timeout DuckDB sends a request again, and a race holds a commit for a long time.
		{"http_timeout", "3600"},
		// DuckDB otherwise refuses to write to any table that sets a row group size.
		{"preserve_insertion_order", "false"},
	}
	if bundle := os.Getenv("ICETRIAL_CA_BUNDLE"); bundle != "" {
		settings = append(settings, [2]string{"ca_cert_file", bundle})
	}
	own, err := adapter.Settings()
	if err != nil {
		return nil, err
	}
	for _, s := range append(settings, own...) {
		steps = append(
			steps,
			step{"setting " + s[0], fmt.Sprintf("SET GLOBAL %s = %s", identifier(s[0]), quoted(s[1]))},
		)
	}

	store, err := url.Parse(os.Getenv("ICETRIAL_S3_ENDPOINT"))
	if err != nil || store.Host == "" {
		return nil, errors.New("ICETRIAL_S3_ENDPOINT must be a URL")
	}
	env := func(name string) string { return quoted(os.Getenv(name)) }
	return append(steps,
		step{
			"describing the store",
			fmt.Sprintf(
				"CREATE SECRET (TYPE s3, KEY_ID %s, SECRET %s, SESSION_TOKEN %s, REGION %s, ENDPOINT %s, USE_SSL %t, URL_STYLE 'path')",
				env("AWS_ACCESS_KEY_ID"),
				env("AWS_SECRET_ACCESS_KEY"),
				env("AWS_SESSION_TOKEN"),
				env("AWS_REGION"),
				quoted(store.Host+strings.TrimSuffix(store.Path, "/")),
				store.Scheme == "https",
			),
		},
	), nil
}

func attach(name string) step {
	return step{"attaching the catalog", fmt.Sprintf(
		"ATTACH '' AS %s (TYPE iceberg, ENDPOINT %s, AUTHORIZATION_TYPE 'none', ACCESS_DELEGATION_MODE 'none')",
		name, quoted(os.Getenv("ICETRIAL_CATALOG_URI")))}
}

// fetchExtensions serves the recipe, for a version that has no wheels.
func fetchExtensions(ctx context.Context, dir string) error {
	db, err := sql.Open("duckdb", "")
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	script, from := "SET extension_directory = "+quoted(dir), ""
	if mirror := os.Getenv("DUCKDB_EXTENSION_REPOSITORY"); mirror != "" {
		from = " FROM " + quoted(mirror)
	}
	for _, name := range extensions {
		script += "; INSTALL " + name + from
	}
	_, err = db.ExecContext(ctx, script)
	return err
}
