package team

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Table is one state of a table, measured, with all that it takes to plan a move on it. The zero Table has not been
// created yet.
type Table struct {
	Features state.Set
	Files    []state.File
	// OfFiles joins the features of Files, and OfTable holds the other Features.
	OfFiles, OfTable state.Set
	// Kinds is equal for tables with equal Columns.
	Columns []state.Column
	Kinds   string

	model   *model.Table
	stored  *lake.Table
	writers state.Writers
	key     key
	// marks holds each snapshot that was current before some move, the oldest first.
	marks []mark
	// refs names the branches and tags that the copy came with.
	refs []string
	// broken holds the rules that its history has broken, since an engine may rely on any of them.
	broken state.Set
}

type mark struct {
	name     string
	snapshot int64
	// readable is false if the schema had changed since the snapshot, as a read of it then has other columns.
	readable bool
}

// Copy is a table in the private store.
type Copy struct {
	Table   *lake.Table
	Writers state.Writers
	// Rows are all its rows. With Matching set, the table is large, and they are only an excerpt.
	Rows     []table.Row
	Matching Matching
	Refs     []Ref
}

// Ref is a branch or a tag, with its rows as a read of it gives them.
type Ref struct {
	Name    string
	Columns []table.Column
	Rows    []table.Row
}

// Open measures a copy, and returns it with the origin from which trials start.
func Open(ctx context.Context, c Copy) (_ *Table, _ *scenario.Origin, err error) {
	t := &Table{stored: c.Table, writers: c.Writers}
	t.model = model.Existing(c.Table.FormatVersion, c.Table.Columns(), c.Table.PartitionBy(), c.Rows)
	if c.Matching != nil {
		if t.key, t.model, err = window(t.model, c.Matching); err != nil {
			return nil, nil, err
		}
	}
	origin := &scenario.Origin{Location: c.Table.MetadataLocation, Marks: map[string]int64{}}
	for _, ref := range c.Refs {
		stored := c.Table.Refs[ref.Name]
		t.model = t.model.WithRef(ref.Name, stored.Type == "branch", ref.Columns, ref.Rows)
		t.refs, origin.Marks[ref.Name] = append(t.refs, ref.Name), stored.SnapshotID
	}
	origin.Model = t.model
	return t, origin, t.measure(ctx)
}

// After measures the table that a move left. broken names the format rules that it broke, though the rows are right.
func (t *Table) After(
	ctx context.Context, m Move, left *model.Table, stored *lake.Table, broken []string,
) (*Table, error) {
	next := &Table{
		model:   left,
		stored:  stored,
		writers: state.Writers{},
		key:     t.key,
		marks:   t.marks,
		refs:    t.refs,
		broken:  t.broken,
	}
	for _, rule := range broken {
		next.broken = state.Union(next.broken, state.Set{{Name: "breaks-" + rule}})
	}
	if mark, isNew := t.nextMark(); isNew {
		next.marks = append(slices.Clip(t.marks), mark)
	}
	maps.Copy(next.writers, t.writers)
	// A race's commits land in this order, and a move may make none or several.
	authors := append(slices.Clip(m.Meanwhile), m)
	authors = slices.DeleteFunc(authors, func(a Move) bool {
		return len(m.Meanwhile) > 0 && !vocab.MakesSnapshot(table.OpKind(a.Operation))
	})
	for _, s := range stored.InCommitOrder() {
		if isNew := t.stored == nil || t.stored.Snapshot(s.ID) == nil; isNew && len(authors) > 0 {
			next.writers[s.ID] = vocab.EngineName(authors[0].Engine)
			authors = authors[min(1, len(authors)-1):]
		}
	}
	return next, next.measure(ctx)
}

func (t *Table) measure(ctx context.Context) (err error) {
	var window table.Predicate
	keyChanged := slices.ContainsFunc(t.key.fields, func(f table.Field) bool {
		c := table.Index(t.model.Columns, f.Path[0])
		return c < 0 || t.model.Columns[c].Type.String() != f.Type.String()
	})
	if t.Large() {
		window = append(table.Predicate{}, t.model.Window()...)
	} else if keyChanged || len(t.key.fields) == 0 {
		t.key = chooseKey(t.model)
	}
	t.Columns = state.ColumnKinds(t.stored)
	t.Kinds = fmt.Sprint(t.Columns)
	if t.Features, err = state.Measure(ctx, t.stored, t.writers); err == nil {
		t.Files, err = state.Files(ctx, t.stored, t.writers, window)
	}
	t.Features = state.Union(t.Features, t.broken)
	for _, file := range t.Files {
		t.OfFiles = state.Union(t.OfFiles, file.Features)
	}
	t.OfTable = lists.Without(t.Features, t.OfFiles)
	return err
}

// Large reports whether the model holds only a window on the rows.
func (t *Table) Large() bool { return t.model != nil && t.model.Base != nil }

// Snapshot returns the current snapshot, or 0.
func (t *Table) Snapshot() int64 {
	if t.stored == nil {
		return 0
	}
	return t.stored.CurrentSnapshotID
}

// nextMark returns the mark that the next move sets first, unless the current snapshot has one.
func (t *Table) nextMark() (mark, bool) {
	current := t.Snapshot()
	if current == 0 || slices.ContainsFunc(t.marks, func(m mark) bool { return m.snapshot == current }) {
		return mark{}, false
	}
	sameSchema := t.stored.SchemaOf(t.stored.Snapshot(current)).ID == t.stored.CurrentSchemaID
	return mark{fmt.Sprint("icetrial_", len(t.marks)), current, sameSchema}, true
}

// ancestors returns the marks that main has come from, and whose snapshots are still there.
func (t *Table) ancestors() []mark {
	return slices.DeleteFunc(slices.Clone(t.marks), func(m mark) bool {
		return !t.model.Follows(m.name) || t.stored.Snapshot(m.snapshot) == nil
	})
}

// earlier leaves the current snapshot out of those.
func (t *Table) earlier() []mark {
	return lists.Where(t.ancestors(), func(m mark) bool { return m.snapshot != t.Snapshot() })
}

// Plan returns the steps of a move, aimed at one of Files if it is Aimed. There are none if the table has nothing for
// that form to work on. An error says why the model could not judge them.
func (t *Table) Plan(m Move, file int) ([]scenario.Step, error) {
	d := &draft{Table: t}
	if file < len(t.Files) {
		d.file = t.Files[file]
	}
	steps := d.steps(m)
	if len(steps) > 0 && len(m.Meanwhile) > 0 {
		for _, other := range m.Meanwhile {
			steps = append(steps, d.steps(other)...)
		}
		if len(steps) != len(m.Meanwhile)+1 {
			return nil, nil
		}
		steps = []scenario.Step{{Operation: scenario.Race, Parts: steps}}
	}
	if len(steps) == 0 {
		return nil, nil
	}
	if mark, isNew := t.nextMark(); isNew && !m.Reads() {
		steps = slices.Insert(steps, 0, scenario.Step{Operation: scenario.Mark, Name: mark.name})
	}
	return steps, t.check(steps)
}

// check plays the writes on the model.
func (t *Table) check(steps []scenario.Step) (err error) {
	m := t.model
	for _, step := range steps {
		for _, write := range step.Writes() {
			if m == nil {
				return nil
			}
			if m, err = m.Apply(write.Op); err != nil {
				return err
			}
		}
	}
	return nil
}
