// Package trialtest is a catalog, a store and engines in memory, so that the
// runner and the judge can be tested with no server. The engines write real
// Iceberg files, and have faults that a test can switch on.
package trialtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/catalog/proxy"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/plan"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/store"
	"github.com/icetrial/icetrial/internal/trial"
)

// World is a trial.Site with engines on it.
type World struct {
	// Fail, if set, gives the status with which the catalog fails a commit, or 0.
	Fail atomic.Pointer[func() int]
	// Writes counts the writes that engines were asked for.
	Writes atomic.Int64

	tb    testing.TB
	store store.Memory
	proxy *proxy.Proxy
	front string

	mu     sync.Mutex
	tables map[string]*stored
	// saved holds every state that was committed, by its stateProperty, for forks to start from.
	saved map[any]*stored
	// pending holds the commits on their way through the proxy.
	pending []func() int
}

type stored struct {
	*laketest.Table
	files []dataFile
}

type dataFile struct {
	file, vector *laketest.File
	rows         []table.Row
	deleted      []uint64
}

// stateProperty lets Register find the state that a forked metadata file was made from.
const stateProperty = "trialtest.state"

// New starts a world that ends with the test.
func New(tb testing.TB) *World {
	w := &World{tb: tb, tables: map[string]*stored{}, saved: map[any]*stored{}}
	catalog := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_ = json.NewEncoder(reply).Encode(table.Table{Name: path.Base(r.URL.Path)}) // the engine may have gone
			return
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		ticket, _ := strconv.Atoi(r.URL.Query().Get("ticket"))
		if fail := w.Fail.Load(); fail != nil {
			if status := (*fail)(); status != 0 {
				reply.WriteHeader(status)
				return
			}
		}
		reply.WriteHeader(w.pending[ticket]())
	}))
	upstream, _ := url.Parse(catalog.URL)
	w.proxy = proxy.New(upstream, catalog.Client().Transport, "", w.Namespace()[0])
	front := httptest.NewServer(w.proxy)
	w.front = front.URL
	tb.Cleanup(func() { front.Close(); catalog.Close() })
	return w
}

// Store implements trial.Site.
func (w *World) Store() lake.Store { return &w.store }

// Namespace implements trial.Site.
func (*World) Namespace() []string { return []string{"trial"} }

// Location implements trial.Site.
func (*World) Location(name string) string { return "s3://lake/" + name }

// Healthy implements trial.Site.
func (*World) Healthy(context.Context) error { return nil }

// Put implements trial.Site.
func (w *World) Put(_ context.Context, uri string, data []byte) error {
	w.store.Put(uri, data)
	return nil
}

// Pointer implements trial.Site.
func (w *World) Pointer(_ context.Context, name string) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if t := w.tables[name]; t != nil {
		return t.MetadataLocation, nil
	}
	return "", nil
}

// Register implements trial.Site.
func (w *World) Register(ctx context.Context, name, location string) error {
	loaded, err := lake.Load(ctx, &w.store, location)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	fork := w.saved[loaded.Properties[stateProperty]].clone()
	fork.Meta["table-uuid"], fork.Meta["location"], fork.Meta["metadata-log"] = loaded.UUID, loaded.Location, []laketest.Object{}
	clear(fork.properties())
	for key, value := range loaded.Properties {
		fork.properties()[key] = value
	}
	fork.MetadataLocation, w.tables[name] = location, fork
	return nil
}

func (s *stored) properties() laketest.Object {
	properties, _ := s.Meta["properties"].(laketest.Object)
	return properties
}

func (s *stored) onV3() bool { return s.Meta["format-version"] == 3 }

func (s *stored) stage() Stage {
	switch {
	case !s.onV3():
		return BeforeUpgrade
	case slices.ContainsFunc(s.files, func(f dataFile) bool { return f.vector != nil }):
		return WithVectors
	case s.Meta["next-row-id"] == int64(0):
		return JustUpgraded
	}
	return WithRowIDs
}

// Builder starts a table in the world's store.
func (w *World) Builder(version int, columns ...string) *laketest.Table {
	builder := laketest.New(w.tb, version, columns...)
	builder.Store, builder.Put = &w.store, w.store.Put
	return builder
}

// Adopt commits a table's one data file, so that a scenario can start from it. The rows need only the columns that
// deletes test, which must come first.
func (w *World) Adopt(builder *laketest.Table, file *laketest.File, rows []table.Row) *lake.Table {
	name := strconv.Itoa(len(w.saved))
	builder.Meta["properties"] = laketest.Object{stateProperty: name}
	builder.Append(file)
	w.saved[name] = &stored{Table: builder, files: []dataFile{{file: file, rows: rows}}}
	return builder.Load()
}

func (s *stored) clone() *stored {
	builder := *s.Table
	builder.Meta = maps.Clone(s.Meta)
	for key, value := range builder.Meta {
		switch value := value.(type) {
		case laketest.Object:
			builder.Meta[key] = maps.Clone(value)
		case []laketest.Object:
			builder.Meta[key] = slices.Clone(value)
		}
	}
	return &stored{Table: &builder, files: slices.Clone(s.files)}
}

var errConflict = errors.New("the table changed since it was loaded")

// commit sends a change through the proxy. It fails if the table's metadata file is no longer base.
func (w *World) commit(ctx context.Context, name, base string, change func(*stored)) error {
	w.mu.Lock()
	ticket := len(w.pending)
	w.pending = append(w.pending, func() int {
		t := w.tables[name]
		if base != "" && t.MetadataLocation != base {
			return http.StatusConflict
		}
		t.properties()[stateProperty] = strconv.Itoa(len(w.saved))
		change(t)
		w.saved[t.properties()[stateProperty]] = t.clone()
		// A status that the harness does not take for a REST commit, as there is no request to compare.
		return http.StatusAccepted
	})
	w.mu.Unlock()
	address := w.front + "/v1/namespaces/trial/tables/" + name + "?ticket=" + strconv.Itoa(ticket)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	_ = reply.Body.Close()
	switch reply.StatusCode {
	case http.StatusAccepted:
		return nil
	case http.StatusConflict:
		return &harness.Refusal{Class: "Conflict", Message: errConflict.Error()}
	}
	return &harness.Refusal{Class: "Catalog", Message: reply.Status}
}

// Options returns what a runner on this world needs, with a recorder that keeps nothing.
func (w *World) Options(engines ...*Engine) trial.Options {
	options := trial.Options{
		Site:     w,
		Proxy:    w.proxy,
		Recorder: history.Discard(),
		Salt:     "salt",
		Judge:    judge.Online{},
		Jobs:     3,
		Timeout:  time.Minute,
	}
	for _, e := range engines {
		e.world = w
		options.Participants = append(options.Participants, harness.Participant{
			Name:    e.Name,
			Version: "1",
			Engine:  e,
			Restart: func(context.Context) error { e.Restarts.Add(1); return nil },
		})
	}
	return options
}

// Record runs the full plan of some scenarios, and returns its history as read back from its stored form.
func Record(
	ctx context.Context, tb testing.TB, options trial.Options, entries []known.Entry, texts ...string,
) *history.History {
	tb.Helper()
	var scenarios []*scenario.Scenario
	for _, text := range texts {
		s, err := scenario.Parse("test.yaml", []byte(text))
		check(tb, err)
		scenarios = append(scenarios, s)
	}
	return RecordScenarios(ctx, tb, options, entries, scenarios...)
}

// RecordScenarios is Record for scenarios that no file can describe.
func RecordScenarios(
	ctx context.Context, tb testing.TB, options trial.Options, entries []known.Entry, scenarios ...*scenario.Scenario,
) *history.History {
	tb.Helper()
	header := history.Header{Salt: options.Salt, Known: known.Encode(entries)}
	var ids []string
	for _, s := range scenarios {
		header.Scenarios = append(header.Scenarios, history.Scenario{Name: s.Name, Remedy: s.Remedy})
	}
	for _, p := range options.Participants {
		ids = append(ids, p.ID())
		header.Engines = append(header.Engines, history.Engine{ID: p.ID(), Name: p.Name, Version: p.Version})
	}
	p, err := plan.New(scenarios, ids, nil, plan.Full)
	check(tb, err)
	header.Planned, options.Judge = len(p.Cases), judge.Online{Known: entries}
	var file buffer
	options.Recorder, err = history.NewRecorder(&file, header)
	check(tb, err)
	if err = trial.New(options).Run(ctx, p, p.Cases, nil); ctx.Err() == nil {
		check(tb, err)
	}
	check(tb, options.Recorder.Close(history.End{Interrupted: err != nil}))
	h, err := history.Decode(io.Reader(&file))
	check(tb, err)
	return h
}

type buffer struct{ bytes.Buffer }

func (*buffer) Close() error { return nil }

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func jsonRow(columns []table.Column, row table.Row) string {
	object := map[string]any{}
	for i, column := range columns {
		switch {
		case row[i].IsNull():
		case column.Type.Kind == table.String:
			object[column.Name] = row[i].String()
		default:
			object[column.Name] = json.Number(row[i].String())
		}
	}
	text, _ := json.Marshal(object)
	return string(text)
}

// Edit changes a table behind the engines' backs. The next commit stores the change.
func (w *World) Edit(name string, change func(*laketest.Table)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(w.tables[name].Table)
}
