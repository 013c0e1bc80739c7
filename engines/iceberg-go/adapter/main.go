// Command adapter serves iceberg-go through the adapter protocol. The recipe beside it builds it.
//
// Its statements are Go, written beside each call that they describe. They
// assume ctx, cat (a catalog.Catalog), and must and check, which stop at an error.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	ice "github.com/apache/iceberg-go/table"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fingerprint"
)

func main() {
	settings, err := adapter.Settings()
	if err != nil {
		log.Fatal(err)
	}
	b := &backend{properties: iceberg.Properties{
		"s3.endpoint":          os.Getenv("ICETRIAL_S3_ENDPOINT"),
		"s3.region":            os.Getenv("AWS_REGION"),
		"s3.access-key-id":     os.Getenv("AWS_ACCESS_KEY_ID"),
		"s3.secret-access-key": os.Getenv("AWS_SECRET_ACCESS_KEY"),
		"s3.session-token":     os.Getenv("AWS_SESSION_TOKEN"),
	}}
	for _, s := range settings {
		b.properties[s[0]] = s[1]
	}
	log.Fatal(adapter.Serve(b))
}

type backend struct {
	properties iceberg.Properties
	// held keeps the table objects of cached tables, by their identifier's source.
	held sync.Map

	mu      sync.Mutex
	catalog catalog.Catalog
}

func (b *backend) Info(context.Context) (adapter.Info, error) {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "github.com/apache/iceberg-go" {
				version := strings.TrimPrefix(module.Version, "v")
				return adapter.Info{
					Engine:  "iceberg-go",
					Version: version,
					Hash:    fingerprint.CRC32.Name,
					Can:     slices.Concat(abilities, newerAbilities),
					Lacks:   lacks,
				}, nil
			}
		}
	}
	return adapter.Info{}, errors.New("the build records no version of iceberg-go")
}

var abilities = []string{
	"or-not",
	"overwrite-where",
	"compact-where",
	"compact-defaults",
	"nested-schema",
	"limit",
	"count-by-scan",
}

// lacks holds what the library has no call for. It has no aggregates, so a program takes extremes from a plain scan.
var lacks = []string{
	"update", "merge", "replace", "truncate", "cherry-pick", "rewrite-deletes",
	"overwrite-dynamic", "compact-sort", "min-max",
}

func (b *backend) Write(ctx context.Context, t table.Table, op table.Op) (adapter.Result, error) {
	s := b.begin(ctx, t)
	defer s.end()
	s.write(op)
	return s.result(nil)
}

func (b *backend) Read(ctx context.Context, t table.Table, q table.Query) (adapter.Result, error) {
	s := b.begin(ctx, t)
	defer s.end()
	return s.result(s.read(q))
}

// begin connects on first use, since the catalog may start after the adapter.
func (b *backend) begin(ctx context.Context, t table.Table) *session {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := &session{ctx: ctx, table: t, held: &b.held, shared: true}
	if s.catalog = b.catalog; s.catalog == nil {
		if s.catalog, s.shared, s.err = connect(ctx, b.properties); s.shared && s.err == nil {
			b.catalog = s.catalog
		}
	}
	return s
}

// end closes a client that is this request's alone, unless a cached table still uses it.
func (s *session) end() {
	if closer, ok := s.catalog.(io.Closer); ok && !s.shared && !s.table.Cached {
		_ = closer.Close()
	}
}

// session is one request. After its first error, it calls and reports nothing more.
type session struct {
	ctx     context.Context
	catalog catalog.Catalog
	shared  bool
	table   table.Table
	held    *sync.Map

	loaded *ice.Table
	tx     *ice.Transaction
	lines  []string
	err    error
}

func (s *session) result(rows []table.Row) (adapter.Result, error) {
	return adapter.Result{Statement: strings.Join(s.lines, "\n"), Rows: rows}, s.err
}

func (s *session) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *session) note(format string, args ...any) {
	if s.err == nil {
		s.lines = append(s.lines, fmt.Sprintf(format, args...))
		adapter.Announce(s.ctx, s.lines[len(s.lines)-1])
	}
}

// call reports source and runs do, which must hold nothing but the library's
// own calls: its error or panic is the engine's refusal.
func (s *session) call(source string, do func() error) {
	if s.err != nil {
		return
	}
	s.note("%s", source)
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("panic: %v\n%s", cause, debug.Stack())
			s.err = &adapter.Error{Status: adapter.Refused, Class: "panic", Message: fmt.Sprint(cause)}
		}
	}()
	if err := do(); err != nil {
		s.fail(s.ctx.Err())
		s.fail(&adapter.Error{Status: adapter.Refused, Class: class(err), Message: err.Error()})
	}
}

func class(err error) string {
	for _, known := range []struct {
		name string
		err  error
	}{
		{"ErrCommitFailed", rest.ErrCommitFailed},
		{"ErrBadRequest", rest.ErrBadRequest},
		{"ErrNotImplemented", iceberg.ErrNotImplemented},
		{"ErrInvalidSchema", iceberg.ErrInvalidSchema},
		{"ErrInvalidArgument", iceberg.ErrInvalidArgument},
		{"ErrInvalidOperation", ice.ErrInvalidOperation},
	} {
		if errors.Is(err, known.err) {
			return known.name
		}
	}
	return "error"
}

func (s *session) identifier() (ice.Identifier, string) {
	id := append(slices.Clone(s.table.Namespace), s.table.Name)
	return id, fmt.Sprintf("%#v", id)
}

// load binds tbl: a fresh table, or for a cached one the object that an earlier request left.
func (s *session) load() bool {
	id, name := s.identifier()
	source := "tbl := must(cat.LoadTable(ctx, " + name + "))"
	if kept, ok := s.held.Load(name); ok && s.table.Cached {
		s.note("// Kept from an earlier step: %s", source)
		s.loaded = kept.(*ice.Table)
		return s.err == nil
	}
	s.call(source, func() (err error) {
		s.loaded, err = s.catalog.LoadTable(s.ctx, id)
		return err
	})
	s.keep()
	return s.err == nil
}

func (s *session) keep() {
	if _, name := s.identifier(); s.table.Cached && s.err == nil {
		s.held.Store(name, s.loaded)
	}
}
