package design

import (
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// builder writes one scenario. Scenarios that begin with the same calls begin
// with the same steps, which the runner then runs once.
type builder struct {
	*generator
	draft
	// changed and added count the rows used so far.
	changed, added int
	seeded, merges bool
	// weighs is set if what the next change writes is to be compared between v2 and v3.
	weighs bool
}

// The column that a trial adds in order to change the schema, and the names of its branch and mark.
const (
	scratchColumn = "icetrial_scratch"
	scratchBranch = "icetrial_branch"
	scratchMark   = "icetrial_mark"
	scratchTag    = "icetrial_tag"
)

// note describes the copy as it is now.
func (b *builder) note() Note { return Note{Types: kindsIn(b.state.Columns), States: b.States} }

// setUp adds a step that only prepares the table. A consumer makes it if one does such work, and else a set-up engine.
func (b *builder) setUp(op table.Op) { b.add(b.note(), b.setUpStep(op)) }

func (b *builder) setUpStep(op table.Op) scenario.Step {
	step := scenario.Write(op, "")
	if step.Engines = b.doing(op.Kind); len(step.Engines) == 0 {
		step.Engines = b.setUpEngines(vocab.Names(kindsIn(b.state.Columns))...)
	}
	return step
}

// act has each of the engines, in a case of its own, make a change that everyone then reads.
func (b *builder) act(role string, engines []string, op table.Op) {
	if b.change(role, engines, op); b.prefix == fullSize && b.rewrites(op.Kind) {
		b.readEveryColumn()
	} else {
		b.read(nil)
	}
}

// change is act with no read.
func (b *builder) change(role string, engines []string, op table.Op) {
	note := b.note()
	note.Rewrites = b.rewrites(op.Kind)
	// A large copy is weighed in its own pass.
	note.Weighed = b.weighs && writesFiles(op.Kind) && (b.prefix == fullSize || !b.miniature && b.state.Base == nil)
	b.add(note, b.inRole(scenario.Write(op, ""), role, engines))
}

// read has everyone read the rows that match, with their lineage if they have any.
// Of all the rows of a large copy they read only a few columns.
func (b *builder) read(where table.Predicate) {
	if b.state.Base == nil || len(where) > 0 {
		b.readColumns(b.state.Columns, where)
		return
	}
	columns := b.identifying(b.state.Columns)
	if b.readColumns(columns, nil); b.prefix != fullSize {
		// No miniature shows how engines read the other columns of the files that the trial writes.
		columns = b.state.Columns
	}
	b.readWindow(columns)
}

func (b *builder) readColumns(columns []table.Column, where table.Predicate) {
	if b.state.Version >= 3 {
		columns = slices.Concat(columns, table.LineageColumns())
	}
	b.add(
		b.note(),
		b.reads(scenario.Step{Operation: scenario.Read, Query: table.Query{Columns: columns, Where: where}})...)
}

// readAt has those who travel read a mark or a branch.
func (b *builder) readAt(name string) {
	view, _ := b.state.At(name) // the builder or the origin has made it
	q := table.Query{Columns: view.Columns}
	if view.Base != nil && name == scratchMark {
		q.Columns = b.identifying(q.Columns)
	}
	b.add(b.note(), b.reads(scenario.Step{Operation: scenario.Read, At: name, Query: q})...)
}

// requireVector is optional where it is up to a consumer's engine whether a row change leaves a vector.
func (b *builder) requireVector(optional bool) {
	b.add(
		Note{Optional: optional},
		scenario.Step{Operation: scenario.Require, Require: map[string]int{vocab.DeletionVectors: 1}},
	)
}

// upgrade does what the runbook says.
func (b *builder) upgrade() {
	if b.state.Version < 3 {
		b.add(
			b.note(),
			b.inRole(
				scenario.Write(table.Op{Kind: table.Upgrade, FormatVersion: 3}, ""),
				"upgrader",
				b.doing(table.Upgrade),
			),
		)
	}
	if b.needs(vocab.DeletionVectors) {
		b.mergeOnRead()
	}
	for _, c := range b.Conditions {
		if b.rows != nil || c.Op.Kind != table.Insert {
			b.add(Note{Condition: c.Name}, c.step(func() table.Op { return b.op(table.Insert) }))
		}
	}
}

// mergeOnRead turns that mode on, unless a condition decides the mode.
func (b *builder) mergeOnRead() {
	if !b.merges && b.state.Version >= 2 && len(b.conditionModes()) == 0 {
		b.setUp(table.Op{Kind: table.SetProperties, Properties: scenario.ModeProperties(mergeOnRead)})
		b.merges = true
	}
}

// seed gives a table with no file large enough some rows to change.
func (b *builder) seed() {
	if b.rows.seeded && !b.seeded {
		b.setUp(table.Op{Kind: table.Insert, Columns: b.rows.columns, Rows: b.rows.main})
		b.seeded = true
	}
}

// prepare makes sure that an operation will have something to do.
func (b *builder) prepare(kind table.OpKind) {
	switch kind {
	case table.Delete, table.Update, table.Merge, table.EqualityDelete, table.Branch:
		b.seed()
	case table.Compact, table.RewriteManifests, table.ExpireSnapshots:
		b.setUp(b.op(table.Insert))
		b.setUp(b.op(table.Insert))
	case table.RewriteDeletes:
		b.seed()
		b.mergeOnRead()
		b.setUp(b.op(table.Delete))
	case table.DropColumn, table.RenameColumn, table.WidenColumn, table.SetDefault:
		b.setUp(b.op(table.AddColumn))
	case table.Overwrite, table.Replace, table.Truncate, table.Tag:
		b.seed()
	case table.FastForward, table.CherryPick:
		b.stageOnBranch(kind)
	case table.Rollback:
		b.seed()
		b.add(Note{}, scenario.Step{Operation: scenario.Mark, Name: scratchMark})
		b.setUp(b.op(table.Insert))
	}
}

// targets returns the next rows to change. The first change spans two files, as a real one would.
func (b *builder) targets() []table.Row {
	if b.changed++; b.changed == 1 {
		return slices.Concat(b.rows.main[:1], b.rows.side)
	}
	return b.rows.main[b.changed-1 : b.changed]
}

func (b *builder) madeUp() table.Row {
	b.added++
	return b.rows.madeUp(targetsNeeded + b.added)
}

// op returns a small operation of the kind.
func (b *builder) op(kind table.OpKind) table.Op {
	op, p := table.Op{Kind: kind}, b.rows
	scratch := table.Column{Name: scratchColumn, Type: table.Type{Kind: table.Int}}
	switch kind {
	case table.Insert:
		op.Columns, op.Rows = b.state.Columns, b.widen(b.madeUp(), b.madeUp())
	case table.Delete:
		op.Where = p.where(b.targets()...)
	case table.Update:
		op.Where = p.where(b.targets()...)
		op.Set = []table.Assignment{{Column: p.columns[p.key[0]], Value: b.madeUp()[p.key[0]]}}
	case table.Merge:
		op.Key, op.Columns = p.keyFields(), b.state.Columns
		op.Rows = b.widen(append(slices.Clip(b.targets()), b.madeUp())...)
		for _, row := range op.Rows {
			if p.other >= 0 {
				row[p.other] = sample(p.columns[p.other].Type, 1)
			}
		}
	case table.EqualityDelete:
		b.equalityDelete(&op)
	case table.AddColumn, table.DropColumn:
		op.Column = scratch
	case table.RenameColumn:
		op.Column, op.Name = scratch, scratchColumn+"_renamed"
	case table.WidenColumn:
		op.Column = table.Column{Name: scratchColumn, Type: table.Type{Kind: table.Long}}
	case table.SetDefault:
		op.Column, op.Column.Default = scratch, table.Text("7")
	case table.Repartition:
		if len(b.state.PartitionBy) == 0 {
			op.PartitionBy = []table.PartitionField{{Column: p.columns[p.key[0]].Name, Transform: "bucket", Width: 4}}
		}
	case table.SetProperties:
		op.Properties = map[string]string{"commit.retry.num-retries": "7"}
	case table.Overwrite, table.Replace, table.AddFiles:
		op.Columns, op.Rows = b.state.Columns, b.widen(b.madeUp(), b.madeUp())
	case table.SetSortOrder:
		op.SortBy = []table.SortField{{Column: p.columns[p.key[0]].Name}}
	case table.Tag:
		op.Name = scratchTag
	case table.Branch, table.FastForward, table.CherryPick:
		op.Name = scratchBranch
	case table.Rollback:
		op.Name = scratchMark
	}
	return op
}

// equalityDelete puts the partitions' sources in the key, as an upsert stream must.
func (b *builder) equalityDelete(op *table.Op) {
	p := b.rows
	key := slices.Clone(p.key)
	for _, field := range b.state.PartitionBy {
		if c := table.Index(p.columns, field.Column); c >= 0 && !slices.Contains(key, c) {
			key = append(key, c)
		}
	}
	for _, c := range key {
		op.Key = append(op.Key, p.field(c))
	}
	// A row that the trial inserted lies under the current spec, where such a delete applies.
	insert := b.op(table.Insert)
	b.setUp(insert)
	op.Rows = []table.Row{pick(insert.Rows[0], key)}
}

// widen gives rows a value in each column that the scenario has added.
func (b *builder) widen(rows ...table.Row) []table.Row {
	wide := make([]table.Row, len(rows))
	for i, row := range rows {
		wide[i] = slices.Clone(row)
		for _, column := range b.state.Columns[len(row):] {
			wide[i] = append(wide[i], sample(column.Type, i+1))
		}
	}
	return wide
}
