//go:build integration && nightly

package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/orc"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/mirror"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/stack/cache"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/trial"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// bench has real engines build sources, and rehearses those with the same engines.
type bench struct {
	*pipeline.Rig
	services *pipeline.Services
	copies   int
}

// newBench starts engines. Of two with one name, it takes the first.
func newBench(t *testing.T, engines ...string) *bench {
	orc.Install = cache.PythonForORC
	var chosen []string
	for _, engine := range engines {
		if !slices.ContainsFunc(
			chosen,
			func(other string) bool { return vocab.EngineName(other) == vocab.EngineName(engine) },
		) {
			chosen = append(chosen, engine)
		}
	}
	// The set-up tries the engines in their order.
	order := []string{"spark", "trino", "duckdb", "pyiceberg", "iceberg-go"}
	slices.SortStableFunc(chosen, func(a, b string) int {
		return cmp.Compare(
			uint(slices.Index(order, vocab.EngineName(a))),
			uint(slices.Index(order, vocab.EngineName(b))),
		)
	})
	services, err := pipeline.ServiceChoice{Engines: chosen, Runtime: "process"}.Resolve()
	must(t, err)
	rig, err := services.StartRig(t.Context(), io.Discard, pipeline.Options{Jobs: 6, Timeout: 2 * time.Minute}, "", nil)
	must(t, err)
	t.Cleanup(func() { must(t, rig.Close()) })
	return &bench{Rig: rig, services: services}
}

func (b *bench) id(engine string) string {
	ids := b.EngineIDs()
	return ids[slices.IndexFunc(ids, func(id string) bool { return vocab.EngineName(id) == vocab.EngineName(engine) })]
}

// options returns those of a new runner, and the function that ends its history.
func (b *bench) options(t *testing.T) (trial.Options, func() *history.History) {
	options, header, recorded := b.Trial, b.Header(results.RehearsalProfile, nil), &recording{}
	var err error
	options.Salt = header.Salt
	options.Recorder, err = history.NewRecorder(recorded, header)
	must(t, err)
	return options, func() *history.History {
		must(t, options.Recorder.Close(history.End{}))
		h, err := history.Decode(recorded)
		must(t, err)
		return h
	}
}

// source makes a table anew.
func (b *bench) source(t *testing.T, steps []scenario.Step) *Subject {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options, _ := b.options(t)
	options.NoShare, options.NoControl, options.NoRerun = true, true, true
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Role = ""
	}
	runner := trial.New(options)
	built, err := runner.Start(ctx, nil)
	must(t, err)
	built, err = runner.Continue(ctx, built, "source", steps, false)
	if must(t, err); built.Failed || built.Unsupported {
		t.Fatal("the source cannot be built")
	}
	_, stored := built.Table()
	// The catalog's front shows what a present step has changed.
	front := rest.Catalog{URL: b.FrontURL, Transport: http.DefaultTransport}
	namespace, err := front.Namespace(ctx, options.Site.Namespace()[0])
	must(t, err)
	shown, err := namespace.Load(ctx, path.Base(stored.Location))
	must(t, err)
	files := b.Store.Client
	return &Subject{
		Facts: &record.Facts{Name: "sales.orders"},
		load: func(ctx context.Context) (*lake.Table, lake.Store, error) {
			loaded, err := lake.Load(ctx, files, shown.File)
			return loaded, files, err
		},
	}
}

// prepare audits a new source for a team that is told of no known fault.
func (b *bench) prepare(t *testing.T, inv *inventory.Inventory, build []scenario.Step) (*Rehearsal, mirror.Target) {
	all, err := library()
	must(t, err)
	inv.Retired = append(b.EngineIDs(), inventory.UnknownEngine)
	r := &Rehearsal{
		Team: &Team{Inventory: inv, library: all, services: b.services}, Subjects: []*Subject{b.source(t, build)},
		Progress: func(string, string, bool) {},
	}
	r.surveyor = r.Team.surveyor()
	must(t, r.surveyor.survey(t.Context(), r.Subjects[0]))
	must(t, r.surveyor.planCopy(t.Context(), r.Subjects[0]))
	r.Record = r.record(r.Subjects)
	r.Record.Catalog = record.Catalog{Software: record.OurCatalog, Version: b.Catalog.Version}
	target, err := mirror.Private(b.Store.Client, false)
	must(t, err)
	return r, target
}

func (b *bench) rehearse(t *testing.T, inv *inventory.Inventory, build []scenario.Step) decided {
	r, target := b.prepare(t, inv, build)
	options, recorded := b.options(t)
	b.copies++
	must(t, r.runTable(t.Context(), r.Subjects[0], options, target, fmt.Sprint("copy", b.copies)))
	r.Subjects[0].Finished = true
	d := decided{record: r.Record, history: recorded()}
	r.Complete(d.history)
	d.Verdict, d.results = evidence.Decide(d.record, d.history)
	return d
}

// replayWitness demands that a witness fails on a fresh source. That of an intermittent fault gets several.
func (b *bench) replayWitness(t *testing.T, d decided, item verdict.Item, build []scenario.Step) {
	listed, err := b.services.Known()
	must(t, err)
	tries := 1
	if slices.ContainsFunc(listed, func(e known.Entry) bool { return e.ID == item.Known && e.Intermittent }) {
		tries = 6
	}
	for range tries {
		if b.witnessFails(t, d, item, build) {
			return
		}
	}
	t.Errorf("the witness does not fail on a fresh source, or its control does too: %s", explain.Story(item))
}

// witnessFails makes a witness's moves on a fresh source, with no search. A witness names no file, so it tries each.
// A move must fail, and its control must not fail in that way. That may be an earlier move than on a miniature.
func (b *bench) witnessFails(t *testing.T, d decided, item verdict.Item, build []scenario.Step) bool {
	ctx := t.Context()
	r, target := b.prepare(t, d.record.Inventory, build)
	s := r.Subjects[0]
	options, recorded := b.options(t)
	options.Site = bucketSite(options.Site, target, s)
	b.copies++
	copied, err := s.plan.Copy(ctx, target, options.Site.Location(fmt.Sprint("copy", b.copies)), options.Salt)
	must(t, err)
	sr, stop, err := r.newSearch(ctx, s, r.on(s), options, copied, record.Full)
	must(t, err)
	defer stop()
	var failed string
	var follow func(at *team.Table, position *trial.Position, witness []verdict.Move, name string)
	follow = func(at *team.Table, position *trial.Position, witness []verdict.Move, name string) {
		m := moveOf(sr.Team, at, witness[0])
		for file := 0; failed == "" && (file == 0 || (m.Aimed || len(m.Meanwhile) > 0) && file < len(at.Files)); file++ {
			steps, err := at.Plan(m, file)
			if err != nil || len(steps) == 0 {
				continue
			}
			name := fmt.Sprint(name, ".", file)
			next, err := sr.Runner.Continue(ctx, position, name, steps, m.Cached)
			switch must(t, err); {
			case next.Failed:
				failed = name
			case len(witness) > 1 && next.Passed:
				model, files := next.Table()
				left, err := at.After(ctx, m, model, files, nil)
				must(t, err)
				follow(left, next, witness[1:], name)
			}
		}
	}
	follow(sr.Table, sr.Start, item.Witness, "witness")
	h := recorded()
	newlyFails := func(c results.Cell) bool {
		return c.Scenario == failed && c.Outcome.Fails() && !judge.FailsToday(h, &c)
	}
	return slices.ContainsFunc(judge.Run(h).Cells, newlyFails)
}

// moveOf finds a witness's move among those that the team can make.
func moveOf(t *team.Team, at *team.Table, w verdict.Move) team.Move {
	streams, _ := t.Streams()
	moves := slices.Concat(t.Runbook(), t.Moves(at.Columns), streams)
	for _, need := range t.Needs {
		moves = append(moves, slices.Concat(t.BringAbout(need)...)...)
	}
	m := moves[slices.IndexFunc(moves, func(m team.Move) bool {
		return m.Engine == w.Engine && m.Operation == w.Operation && m.Form == w.Form && m.Runbook == (w.Consumer == verdict.Runbook)
	})]
	for _, other := range w.Meanwhile {
		m.Meanwhile = append(m.Meanwhile, moveOf(t, at, other))
	}
	m.Cached = w.Cached
	return m
}
