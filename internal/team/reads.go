package team

import (
	"slices"
	"strconv"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/vocab"
)

// The forms of a read that a search treats apart.
const (
	// AllRows reads only a few columns of a large table, and EveryColumn the whole of it.
	AllRows, EveryColumn = "all-rows", "every-column"
	// Refs reads each branch and tag.
	Refs = "branches-and-tags"
)

// InTurns returns a read of all rows whose time and memory are measured against today's table.
func (m Move) InTurns() Move {
	m.Form, m.plan = "in-turns", func(d *draft) []scenario.Step {
		steps := d.readKeys()
		steps[0].InTurns, steps[0].Uncounted = true, true
		return steps
	}
	return m
}

func read(q table.Query) []scenario.Step {
	return []scenario.Step{{Operation: scenario.Read, Query: q}}
}

// identifying returns the columns that tell rows apart, and the named ones.
func (d *draft) identifying(also ...string) []table.Column {
	columns := slices.DeleteFunc(slices.Clone(d.model.Columns), func(c table.Column) bool {
		return !d.key.has(c.Name) && !slices.Contains(also, c.Name)
	})
	if len(columns) == 0 {
		return d.model.Columns[:1]
	}
	return columns
}

func (d *draft) readKeys() []scenario.Step { return read(table.Query{Columns: d.identifying()}) }

// byKey reads some rows of the aimed file, for which an engine may skip other files and row groups.
func (d *draft) byKey(columns []table.Column) []scenario.Step {
	if rows := d.someRows(); len(rows) > 0 {
		return read(table.Query{Columns: columns, Where: d.key.where(d.model, rows)})
	}
	return nil
}

func readForms(operation string, columns []state.Column) []form {
	switch operation {
	case vocab.ReadLineage:
		return lineageForms()
	case vocab.TimeTravel:
		return travelForms()
	case vocab.ReadIncremental:
		return rangeForms(vocab.Appends)
	case vocab.ReadChangelog:
		return rangeForms(vocab.Changes)
	case vocab.ReadMetadata:
		var forms []form
		for _, of := range []string{vocab.Files, vocab.Partitions, vocab.Snapshots} {
			f := common(of+"-table", func(*draft) []scenario.Step { return read(scenario.QueryOf(of, nil)) })
			f.choice = true
			forms = append(forms, f)
		}
		return forms
	}
	byKey := common("by-key", func(d *draft) []scenario.Step { return d.byKey(d.model.Columns) }).aimed()
	byKey.Also = state.LaterInManifest
	shortcut := func(plan planner) planner {
		return func(d *draft) []scenario.Step {
			if d.Large() || len(d.key.fields) == 0 || d.key.fields[0].Type.Has(table.Double, table.UUID) {
				return nil
			}
			return plan(d)
		}
	}
	forms := []form{
		plain(AllRows, (*draft).allRows),
		rare(EveryColumn, func(d *draft) []scenario.Step {
			if !d.Large() {
				return nil
			}
			return read(table.Query{Columns: d.model.Columns})
		}),
		byKey,
		choice(vocab.MinMax, shortcut((*draft).extremes)),
		choice(vocab.Limit, shortcut(func(d *draft) []scenario.Step {
			return read(table.Query{Columns: d.identifying(), Limit: 3})
		})),
		withSeveralTasks(rare("", (*draft).readKeys)),
	}
	return append(forms, filterForms(columns, readTests, func(d *draft, f filter) []scenario.Step {
		test := f.where[len(f.where)-1].Is
		steps := read(table.Query{Columns: d.identifying(f.column.Path[0]), Where: f.where})
		if test == table.Ge {
			// An engine must also filter by a column that it does not return.
			steps[0].Query.Columns = d.identifying()
		}
		// A count can come from the metadata only if the filter takes whole files. Otherwise it is the same scan.
		steps[0].Uncounted = !f.column.Partitions || test != table.Lt && test != table.IsNull && test != table.Or
		return steps
	})...)
}

// extremes asks for those of one column of each type. Engines differ on how NaN, -0 and uuids order.
func (d *draft) extremes() (steps []scenario.Step) {
	asked := map[table.Kind]bool{table.Float: true, table.Double: true, table.UUID: true}
	for _, c := range d.model.Columns {
		if scenario.Comparable(c.Type) && !asked[c.Type.Kind] {
			asked[c.Type.Kind] = true
			steps = append(steps, read(table.Query{Columns: []table.Column{c}, MinMax: true})...)
		}
	}
	return steps
}

// allRows reads a large table's window in full, since that covers what a fingerprint of a few columns cannot see.
func (d *draft) allRows() []scenario.Step {
	if !d.Large() {
		return read(table.Query{Columns: d.model.Columns})
	}
	steps := d.readKeys()
	if window := d.model.Window(); len(window) > 0 {
		steps = append(steps, read(table.Query{Columns: d.model.Columns, Where: window})...)
		steps[1].Uncounted = true
	}
	return steps
}

// lineageForms reads few other columns, so that a fault of theirs which v2 has too is not taken for one of lineage.
func lineageForms() []form {
	onV3 := func(plan func(*draft, []table.Column) []scenario.Step) planner {
		return func(d *draft) []scenario.Step {
			if d.model.Version < vocab.To {
				return nil
			}
			return plan(d, slices.Concat(d.identifying(), table.LineageColumns()))
		}
	}
	changed := choice("changed-since", onV3(func(d *draft, columns []table.Column) []scenario.Step {
		head := d.stored.Snapshot(d.Snapshot())
		if head == nil || d.Large() || d.Features.Has(vocab.RowIDsUnassigned) {
			return nil
		}
		updated := table.Field{Path: []string{table.LastUpdated}, Type: table.Type{Kind: table.Long}}
		since := table.Text(strconv.FormatInt(head.SequenceNumber.Value, 10))
		where := table.Predicate{{Field: updated, Is: table.Ge, Values: []table.Value{since}}}
		return read(table.Query{Columns: columns, Where: where})
	}))
	changed.Also = vocab.RewrittenRows
	all := onV3(func(_ *draft, columns []table.Column) []scenario.Step { return read(table.Query{Columns: columns}) })
	return []form{plain(AllRows, all), plain("by-key", onV3((*draft).byKey)).aimed(), changed}
}

func (d *draft) readAt(name string) []scenario.Step {
	view, err := d.model.At(name)
	if err != nil {
		return nil // an expiry has made the model forget it
	}
	columns := view.Columns
	if ref, stored := d.stored.Refs[name]; stored {
		// Engines differ on whether a branch has the table's schema or its snapshot's.
		written := d.stored.SchemaOf(d.stored.Snapshot(ref.SnapshotID)).Fields
		columns = lists.Where(columns, func(c table.Column) bool {
			same := func(f lake.Field) bool { return f.Name == c.Name && f.Type.String() == c.Type.String() }
			return slices.ContainsFunc(written, same)
		})
	}
	if len(columns) == 0 {
		columns = view.Columns
	}
	if d.Large() {
		columns = columns[:1]
	}
	steps := read(table.Query{Columns: columns})
	steps[0].At = name
	return steps
}

func travelForms() []form {
	readable := func(d *draft) []mark { return lists.Where(d.ancestors(), func(m mark) bool { return m.readable }) }
	refs := common(Refs, func(d *draft) (steps []scenario.Step) {
		_, branches := d.model.Refs()
		for _, name := range slices.Sorted(slices.Values(lists.Union(d.refs, slices.Concat(branches, d.model.Tags())...))) {
			steps = append(steps, d.readAt(name)...)
		}
		return steps
	})
	refs.Also = vocab.Branches
	// readAt leaves out the columns that a branch's last commit lacks, so that this failure hides no other.
	newColumns := rare("branch-with-new-columns", func(d *draft) []scenario.Step {
		_, branches := d.model.Refs()
		for _, name := range slices.Sorted(slices.Values(lists.Union(d.refs, branches...))) {
			steps := d.readAt(name)
			if len(steps) > 0 && !d.Large() && d.stored.Refs[name].Type == "branch" &&
				len(steps[0].Query.Columns) < len(d.model.Columns) {
				steps[0].Query.Columns = d.model.Columns
				return steps
			}
		}
		return nil
	})
	newColumns.Also = vocab.AddedColumns
	travel := toEachEnd(readable, func(d *draft, to mark) []scenario.Step { return d.readAt(to.name) })
	return append(travel, refs, newColumns)
}

func rangeForms(of string) []form {
	return toEachEnd((*draft).earlier, func(d *draft, since mark) []scenario.Step {
		// A range ends at a snapshot, so it has that snapshot's columns.
		if d.stored.SchemaOf(d.stored.Snapshot(d.Snapshot())).ID != d.stored.CurrentSchemaID {
			return nil
		}
		steps := read(scenario.QueryOf(of, d.model.Columns))
		steps[0].Since = since.name
		return steps
	})
}
