package rehearsal

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/store"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
	"github.com/icetrial/icetrial/internal/verdict"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// teamOf takes consumers as "NAME ENGINE operation...". The first upgrades.
func teamOf(tb testing.TB, needs string, consumers ...string) *Team {
	inv := &inventory.Inventory{Needs: strings.Fields(needs), Budget: inventory.DefaultBudget}
	for _, text := range consumers {
		words := strings.Fields(text)
		inv.Consumers = append(inv.Consumers, inventory.Consumer{Name: words[0], Engine: words[1], Does: words[2:]})
	}
	inv.UpgradeBy = inv.Consumers[0].Name
	inv.Retired = []string{inventory.UnknownEngine} // the engines of these tests sign nothing
	all, err := library()
	must(tb, err)
	registry, err := engines.Load()
	must(tb, err)
	return &Team{Inventory: inv, library: all, services: &pipeline.Services{Registry: registry}}
}

// staged is a rehearsal in memory. The engine good@1 has no fault, and suspect@1 may be given one.
type staged struct {
	*Rehearsal
	tb            testing.TB
	world         *trialtest.World
	good, suspect *trialtest.Engine
	source        store.Memory
	orders        table.Table
	short         bool
	found         []string
	resident      func(engine string) int64
}

// stage makes a v2 table of two files, one of which has a position delete.
func stage(tb testing.TB, team *Team) *staged { return stageOfSize(tb, team, 16, 2) }

func stageOfSize(tb testing.TB, team *Team, rows int64, columns int) *staged {
	s := &staged{
		tb:      tb,
		world:   trialtest.New(tb),
		good:    &trialtest.Engine{Name: "good"},
		suspect: &trialtest.Engine{Name: "suspect"},
	}
	s.Rehearsal = &Rehearsal{
		Team:     team,
		surveyor: surveyor{inventory: team.Inventory},
		Progress: func(string, string, bool) {},
	}
	s.world.Options(s.good, s.suspect)
	s.orders = table.Table{Name: "orders", Location: "s3://lake/orders", Columns: []table.Column{
		{Name: "id", Type: table.Type{Kind: table.Long}}, {Name: "name", Type: table.Type{Kind: table.String}},
	}}
	for c := 2; c < columns; c++ {
		s.orders.Columns = append(
			s.orders.Columns,
			table.Column{Name: fmt.Sprint("c", c), Type: table.Type{Kind: table.Int}},
		)
	}
	s.write(table.Op{Kind: table.Create, FormatVersion: 2, Properties: scenario.ModeProperties("merge-on-read")})
	s.write(
		table.Op{
			Kind:     table.Insert,
			Columns:  s.orders.Columns,
			Generate: &table.Generate{From: 7770001, Count: rows},
			Files:    2,
		},
	)
	s.write(s.deletion(7770002))
	return s
}

func (s *staged) deletion(ids ...int) table.Op {
	where := table.Condition{Field: table.Field{Path: []string{"id"}, Type: s.orders.Columns[0].Type}, Is: table.In}
	for _, id := range ids {
		where.Values = append(where.Values, table.Text(fmt.Sprint(id)))
	}
	return table.Op{Kind: table.Delete, Where: table.Predicate{where}}
}

// write changes the source table.
func (s *staged) write(op table.Op) {
	ctx, files := s.tb.Context(), s.world.Store().(*store.Memory)
	_, err := s.good.Write(ctx, s.orders, op)
	must(s.tb, err)
	must(s.tb, files.List(ctx, s.orders.Location, func(info store.Info) error {
		if s.source.Get(info.URI) == nil {
			s.source.Put(info.URI, files.Get(info.URI))
		}
		return nil
	}))
}

func (s *staged) survey() *Subject {
	subject := &Subject{Facts: &record.Facts{Name: "sales.orders"}}
	subject.load = func(ctx context.Context) (*lake.Table, lake.Store, error) {
		location, _ := s.world.Pointer(ctx, s.orders.Name)
		t, err := lake.Load(ctx, &s.source, location)
		return t, &s.source, err
	}
	must(s.tb, s.surveyor.survey(s.tb.Context(), subject))
	must(s.tb, s.surveyor.planCopy(s.tb.Context(), subject))
	s.Subjects = []*Subject{subject}
	return subject
}

type memoryTarget struct{ *store.Memory }

func (m memoryTarget) Write(_ context.Context, uri string, data io.Reader, _ int64) error {
	content, err := io.ReadAll(data)
	m.Put(uri, content)
	return err
}

// decided is a finished rehearsal.
type decided struct {
	*verdict.Verdict
	record  *record.Record
	history *history.History
	results *results.Results
}

func (s *staged) rehearse() decided {
	s.recorded = recording{}
	if s.Subjects == nil {
		s.survey()
	}
	options := s.world.Options(s.good, s.suspect)
	options.Resident = s.resident
	header := history.Header{Salt: options.Salt, Services: []history.Engine{{Name: "catalog", Version: "1"}}}
	var err error
	options.Recorder, err = history.NewRecorder(&s.recorded, header)
	must(s.tb, err)
	s.Record = s.record(s.Subjects)
	s.Record.Short, s.Record.Catalog = s.short, record.Catalog{Software: record.OurCatalog, Version: "1"}
	if s.from.history != nil {
		s.Record.From = &verdict.Earlier{}
	}
	s.Found = func(text string) { s.found = append(s.found, text) }
	must(s.tb, s.Run(s.tb.Context(), options, memoryTarget{s.world.Store().(*store.Memory)}))
	must(s.tb, options.Recorder.Close(history.End{}))
	d := decided{record: s.Record}
	d.history, err = s.recorded.all()
	must(s.tb, err)
	s.Complete(d.history)
	d.Verdict, d.results = evidence.Decide(d.record, d.history)
	return d
}

func (d decided) String() string {
	text := string(d.Verdict.Verdict) + ": " + d.Summary
	for _, item := range d.Tables[0].Items {
		text += fmt.Sprintf("\n%s %s: %s %v", item.Kind, item.ID, explain.Item(item), explain.Story(item))
	}
	for _, a := range d.Actions {
		text += fmt.Sprintf("\n%s %v", a.Do, explain.Lines(a))
	}
	return text
}

func (d decided) expect(tb testing.TB, answer verdict.Answer, texts ...string) {
	tb.Helper()
	for _, text := range append(texts, "") {
		if d.Verdict.Verdict != answer || !strings.Contains(d.String(), text) {
			tb.Fatalf("want %s with %q, got %s", answer, text, d)
		}
	}
}
