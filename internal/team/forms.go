package team

import (
	"maps"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/values"
	"github.com/icetrial/icetrial/internal/vocab"
)

// form is one way to make an operation. A consumer declares only the operation, so each form is searched.
type form struct {
	name string
	Reach
	// choice is set on a form that is deliberate, such as a type or a statement. needs lists what it takes of v3.
	choice  bool
	needs   []string
	filters table.Kind
	adds    []table.Kind
	leaves  []string
	// plan returns no step if the table has nothing for the form to work on.
	plan planner
}

type planner = func(*draft) []scenario.Step

const oneFile = "one-file"

// SeveralFiles is the form that adds several files, or changes rows of several, at once.
const SeveralFiles = "several-files"

func plain(name string, plan planner) form {
	return form{name: name, Reach: Reach{Breadth: Plain}, plan: plan}
}

func common(name string, plan planner) form {
	return form{name: name, Reach: Reach{Breadth: Common}, plan: plan}
}

func rare(name string, plan planner) form { return form{name: name, plan: plan} }

func choice(name string, plan planner) form { return form{name: name, choice: true, plan: plan} }

func (f form) aimed() form {
	f.Aimed = true
	return f
}

// edited returns the plan with a change to its last step.
func edited(plan planner, edit func(*draft, *table.Op)) planner {
	return func(d *draft) []scenario.Step {
		steps := plan(d)
		if len(steps) > 0 {
			edit(d, &steps[len(steps)-1].Op)
		}
		return steps
	}
}

// Choices names every form that a consumer can give up.
func Choices() (names []string) {
	for _, operation := range vocab.Declarable {
		for _, f := range formsOf(operation, nil, vocab.Declarable) {
			if f.choice && !slices.Contains(names, f.name) {
				names = append(names, f.name)
			}
		}
	}
	return names
}

// formsOf is the one table of forms. does is all the work of the consumer that makes the operation.
func formsOf(operation string, columns []state.Column, does []string) (forms []form) {
	kind := table.OpKind(operation)
	switch {
	case slices.Contains(vocab.Reads, operation):
		return readForms(operation, columns)
	case vocab.Is(kind, vocab.ChangesSchema), kind == table.Repartition:
		return schemaForms(kind)
	case vocab.Is(kind, vocab.Maintenance):
		forms = maintenanceForms(kind)
	case vocab.Is(kind, vocab.RowLevel), kind == table.Overwrite:
		forms = changeForms(kind, columns)
	case kind == table.Insert:
		forms = insertForms(columns)
	case kind == table.EqualityDelete:
		forms = equalityForms()
	default:
		return otherForms(kind)
	}
	// An engine stores a value alike whichever statement brings it.
	bringers := []table.OpKind{table.Insert, table.Merge, table.Overwrite}
	first := slices.IndexFunc(bringers, func(k table.OpKind) bool { return slices.Contains(does, string(k)) })
	if first >= 0 && bringers[first] == kind {
		forms = append(forms, valueForms(kind, columns)...)
	}
	if slices.Contains(does, string(table.Branch)) && (kind == table.Insert || vocab.Is(kind, vocab.RowLevel)) {
		forms = append(forms, onBranch(forms[0]))
	}
	if vocab.MakesSnapshot(kind) {
		forms = append(forms, withSeveralTasks(forms[0]))
	}
	return forms
}

// These settings bring forward what time and scale bring by themselves.
var (
	smallRowGroups = map[string]string{
		"write.parquet.row-group-size-bytes": "1", "write.parquet.row-group-limit": "2",
		"write.parquet.row-group-check-min-record-count": "2", "write.parquet.row-group-check-max-record-count": "2",
	}
	mergedManifests = map[string]string{"commit.manifest.min-count-to-merge": "1"}
)

// aged returns the plan after a change of the table's settings, which no engine makes and the control shares.
func aged(settings map[string]string, plan planner) planner {
	return func(d *draft) []scenario.Step {
		steps := plan(d)
		if len(steps) == 0 {
			return nil
		}
		return slices.Insert(steps, 0, scenario.Step{Operation: scenario.Configure, Properties: settings})
	}
}

// SeveralTasks is the form in which an engine keeps its own defaults, and has several tasks for one file.
const SeveralTasks = "several-tasks"

func withSeveralTasks(f form) form {
	plan := f.plan
	f.name, f.Breadth, f.Also = SeveralTasks, Rare, state.SeveralRowGroups
	f.plan = func(d *draft) []scenario.Step {
		steps := aged(map[string]string{"read.split.target-size": d.split(), "read.split.open-file-cost": "1"}, plan)(d)
		if len(steps) > 0 {
			steps[len(steps)-1].Parallel = true
		}
		return steps
	}
	return f
}

const scratchBranch = "icetrial_branch"

func onBranch(f form) form {
	plan := edited(f.plan, func(_ *draft, op *table.Op) { op.Branch = scratchBranch })
	f.name, f.Breadth, f.plan = "on-a-branch", Common, func(d *draft) []scenario.Step {
		steps := plan(d)
		if len(steps) == 0 || d.model.IsBranch(scratchBranch) || d.Snapshot() == 0 {
			return nil
		}
		return append(writes(table.Op{Kind: table.Branch, Name: scratchBranch}), steps...)
	}
	return f
}

func insertForms(columns []state.Column) []form {
	insert := func(n int) planner { return func(d *draft) []scenario.Step { return d.insert(d.madeUp(n)) } }
	forms := []form{
		plain(oneFile, insert(newRows)),
		rare(SeveralFiles, edited(insert(9), func(_ *draft, op *table.Op) { op.Files = 3 })),
		rare("several-partitions", func(d *draft) []scenario.Step {
			rows, like := []table.Row{}, map[string]state.File{}
			for _, file := range d.Files {
				like[file.Partition] = file
			}
			if len(like) < 2 {
				return nil
			}
			for _, partition := range slices.Sorted(maps.Keys(like))[:min(len(like), 3)] {
				rows = append(rows, d.madeUpLike(like[partition], 3)...)
			}
			return d.insert(rows)
		}),
		rare(state.SeveralRowGroups, aged(smallRowGroups, insert(2*newRows))),
		rare("merged-manifests", aged(mergedManifests, insert(newRows))),
	}
	for _, c := range columns {
		if !c.HasDefault || len(c.Path) > 1 {
			continue
		}
		forms = append(forms, rare("without-"+c.Kind, edited(insert(2), func(d *draft, op *table.Op) {
			at := table.Index(op.Columns, c.Path[0])
			op.Columns = slices.Delete(slices.Clone(op.Columns), at, at+1)
			for i, row := range op.Rows {
				op.Rows[i] = slices.Delete(slices.Clone(row), at, at+1)
			}
		})))
	}
	return forms
}

// Nulls is what Reach.Brings has for the form that leaves out the values of every column at once.
const Nulls = "nulls"

// valueForms brings each kind of column its edge values alone, so that a value that fails hides no other type's.
func valueForms(kind table.OpKind, columns []state.Column) []form {
	load := func(d *draft, rows []table.Row) []scenario.Step {
		if kind == table.Overwrite && len(rows) > 0 {
			// Filters need other values to tell these from.
			rows = append(rows, d.madeUp(2)...)
		}
		return d.load(kind, rows)
	}
	nulls := rare(Nulls, func(d *draft) []scenario.Step {
		rows := d.madeUp(4)
		for r := range rows[:len(rows)/2] {
			for c, column := range d.model.Columns {
				if !column.Required && !d.key.has(column.Name) {
					rows[r] = with(rows[r], c, table.Value{})
				}
			}
		}
		return load(d, rows)
	})
	nulls.Brings = Nulls
	forms := []form{nulls}
	for _, c := range columns {
		if len(c.Path) > 1 || len(values.Edges(c.Type)) == 0 {
			continue
		}
		f := rare("edges-of-"+c.Kind, func(d *draft) []scenario.Step {
			at, edges := table.Index(d.model.Columns, c.Path[0]), values.Edges(c.Type)
			if !d.model.Columns[at].Required {
				edges = append(edges, table.Value{})
			}
			rows := d.madeUp(len(edges))
			for r := range rows {
				rows[r] = with(rows[r], at, edges[r])
			}
			if d.Large() && d.key.has(c.Path[0]) {
				return nil // such keys lie outside the window
			}
			return load(d, rows)
		})
		f.Brings = c.Kind
		forms = append(forms, f)
	}
	return forms
}

func changeForms(kind table.OpKind, columns []state.Column) []form {
	of := func(rows func(*draft) []table.Row) planner {
		return func(d *draft) []scenario.Step { return d.change(kind, rows(d)) }
	}
	some := of((*draft).someRows)
	// A commit that merges manifests must carry over the ids of the files beside the one that it drops.
	merging := rare("merged-manifests", aged(mergedManifests, of((*draft).wholeFile))).aimed()
	merging.Also = state.LaterInManifest
	forms := []form{
		plain(oneFile, some).aimed(),
		common(SeveralFiles, of((*draft).rowsOfSeveralFiles)).aimed(),
		rare("whole-file", of((*draft).wholeFile)).aimed(),
		merging,
	}
	switch kind {
	case table.Merge:
		return append(forms,
			choice(vocab.MergeDeleteMatched, edited(some, func(_ *draft, op *table.Op) {
				op.Deletes = []table.MergeDelete{{Matched: true}}
			})).aimed(),
			choice(vocab.MergeDeleteUnmatched, edited(some, func(d *draft, op *table.Op) {
				gone := append(d.someRows(), op.Rows[0])
				op.Deletes = []table.MergeDelete{{Where: d.key.where(d.model, gone)}}
			})).aimed(),
		)
	case table.Update:
		forms = append(forms, updateForms(some, columns)...)
	case table.Overwrite:
		whole := func(d *draft) []scenario.Step { return d.load(kind, d.madeUp(newRows)) }
		forms = append(
			forms,
			plain("whole-table", whole),
			choice(vocab.OverwriteDynamic, func(d *draft) []scenario.Step {
				if len(d.model.PartitionBy) == 0 {
					return nil
				}
				return edited(whole, func(_ *draft, op *table.Op) { op.Dynamic = true })(d)
			}).aimed(),
		)
	}
	return append(forms, filterForms(columns, writeTests, func(d *draft, f filter) []scenario.Step {
		return d.changeWhere(kind, f.where, f.row)
	})...)
}

// updateForms assigns a value that is computed, a null, and a value that moves the row to another partition.
func updateForms(some planner, columns []state.Column) []form {
	forms := []form{
		choice(vocab.ComputedUpdate, edited(some, func(_ *draft, op *table.Op) {
			op.Set[0].From, op.Set[0].Value = op.Set[0].Column.Name, table.Value{}
		})).aimed(),
	}
	for _, c := range columns {
		if !c.Partitions || len(c.Path) > 1 {
			continue
		}
		for _, to := range []table.Value{values.Sample(c.Type, 9), {}} {
			name := "moves-by-" + c.Kind
			if to.IsNull() {
				name += "-to-null"
			}
			forms = append(forms, rare(name, func(d *draft) []scenario.Step {
				column := d.model.Columns[table.Index(d.model.Columns, c.Path[0])]
				if column.Required && to.IsNull() {
					return nil
				}
				return edited(
					some,
					func(_ *draft, op *table.Op) { op.Set = []table.Assignment{{Column: column, Value: to}} },
				)(
					d,
				)
			}).aimed())
		}
	}
	return forms
}

func equalityForms() []form {
	// keyedBy deletes a row by the given fields. An upsert stream's key must hold the partitions' sources too.
	keyedBy := func(fields func(*draft) []table.Field) planner {
		return func(d *draft) []scenario.Step {
			op, rows := table.Op{Kind: table.EqualityDelete, Key: fields(d)}, d.someRows()
			// A delete that is filed under the current spec does not apply to a file under another.
			if len(op.Key) == 0 || len(rows) == 0 || d.file.Features.Has(vocab.MixedPartitionSpecs) {
				return nil
			}
			for _, c := range d.model.Columns {
				listed := slices.ContainsFunc(op.Key, func(f table.Field) bool { return f.String() == c.Name })
				if partitions(d.model, c.Name) && !listed {
					op.Key = append(slices.Clip(op.Key), table.Field{Path: []string{c.Name}, Type: c.Type})
				}
			}
			op.Rows = []table.Row{make(table.Row, len(op.Key))}
			for i, f := range op.Key {
				op.Rows[0][i] = valueOf(d.model, rows[0], f)
			}
			return writes(op)
		}
	}
	column := func(is func(*draft, state.Column) bool) func(*draft) []table.Field {
		return func(d *draft) []table.Field {
			at := slices.IndexFunc(d.Columns, func(c state.Column) bool {
				return slices.Contains(keyKinds, c.Type.Kind) && c.Type.Kind != table.Double && is(d, c)
			})
			if at < 0 || d.Large() {
				return nil
			}
			return []table.Field{d.Columns[at].Field}
		}
	}
	byKey := keyedBy(func(d *draft) []table.Field { return d.key.fields })
	return []form{
		plain(oneFile, byKey).aimed(),
		choice(
			"nested-equality-key",
			keyedBy(column(func(_ *draft, c state.Column) bool { return len(c.Path) > 1 })),
		).aimed(),
		choice("other-equality-key", keyedBy(column(func(d *draft, c state.Column) bool {
			return len(c.Path) == 1 && !d.key.has(c.Path[0]) && !c.Partitions
		}))).aimed(),
	}
}

func maintenanceForms(kind table.OpKind) []form {
	whole := func(d *draft) []scenario.Step {
		return []scenario.Step{{Op: table.Op{Kind: kind}, MayIdle: !d.needsMaintenance(kind)}}
	}
	forms := []form{plain("whole-table", whole)}
	if kind != table.Compact {
		return forms
	}
	return append(forms,
		rare(vocab.CompactDefaults, func(*draft) []scenario.Step {
			return []scenario.Step{{Op: table.Op{Kind: kind, Defaults: true}, MayIdle: true}}
		}),
		choice(vocab.CompactSort, func(d *draft) []scenario.Step {
			if len(d.key.fields) == 0 {
				return nil
			}
			return edited(whole, func(d *draft, op *table.Op) { op.SortBy = d.sortOrder() })(d)
		}),
		choice(vocab.CompactWhere, func(d *draft) []scenario.Step {
			at := slices.IndexFunc(
				d.model.PartitionBy,
				func(f table.PartitionField) bool { return f.Transform == "identity" },
			)
			if at < 0 || len(d.file.Rows) == 0 {
				return nil
			}
			c := table.Index(d.model.Columns, d.model.PartitionBy[at].Column)
			if c < 0 || !nameable(d.model.Columns[c].Type, d.file.Rows[0][c]) {
				return nil
			}
			field := table.Field{Path: []string{d.model.Columns[c].Name}, Type: d.model.Columns[c].Type}
			where := table.Predicate{{Field: field, Is: table.Eq, Values: d.file.Rows[0][c : c+1]}}
			return []scenario.Step{{Op: table.Op{Kind: kind, Where: where}, MayIdle: true}}
		}).aimed(),
	)
}

// needsMaintenance reports whether the files show work for an operation. If not, it rightly does nothing.
func (t *Table) needsMaintenance(kind table.OpKind) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(t.Files, func(f state.File) bool { return f.Features.Has(name) })
	}
	partitions, manifests := map[string]bool{}, 0
	for _, f := range t.Files {
		partitions[f.Partition], manifests = true, manifests+rank(!f.Features.Has(state.LaterInManifest))
	}
	switch kind {
	case table.Compact:
		return len(partitions) < len(t.Files) || has(vocab.PositionDeletes) || has(vocab.DeletionVectors)
	case table.RewriteDeletes:
		return has(vocab.PositionDeletes)
	case table.RewriteManifests:
		return manifests > 1
	case table.ExpireSnapshots:
		heads := map[int64]bool{t.Snapshot(): true}
		for _, ref := range t.stored.Refs {
			heads[ref.SnapshotID] = true
		}
		return len(t.stored.Snapshots) > len(heads)
	}
	return true
}

func (d *draft) sortOrder() []table.SortField {
	return []table.SortField{{Column: d.key.fields[0].Path[0]}}
}

// otherForms has those of the operations that load whole files, or change only the table's metadata.
func otherForms(kind table.OpKind) []form {
	one := func(op table.Op) planner { return func(*draft) []scenario.Step { return writes(op) } }
	// newRef plans an operation that needs a snapshot, and a name that is still free.
	newRef := func(name string, plan planner) planner {
		return func(d *draft) []scenario.Step {
			if _, taken := d.stored.Refs[name]; taken || d.Snapshot() == 0 {
				return nil
			}
			return plan(d)
		}
	}
	switch kind {
	case table.Replace, table.AddFiles:
		return []form{plain(oneFile, func(d *draft) []scenario.Step { return d.load(kind, d.madeUp(newRows)) })}
	case table.SetSortOrder:
		return []form{common("by-key", func(d *draft) []scenario.Step {
			if len(d.key.fields) == 0 {
				return nil
			}
			return writes(table.Op{Kind: kind, SortBy: d.sortOrder()})
		})}
	case table.SetProperties:
		return []form{
			common(
				"retries",
				one(table.Op{Kind: kind, Properties: map[string]string{"commit.retry.num-retries": "7"}}),
			),
			choice(MergeOnRead, one(table.Op{Kind: kind, Properties: state.MergeOnRead})),
			choice(
				vocab.CopyOnWrite,
				one(table.Op{Kind: kind, Properties: scenario.ModeProperties(vocab.CopyOnWrite)}),
			),
		}
	case table.Branch, table.Tag:
		name := "icetrial_new_" + string(kind)
		return []form{common("at-the-head", newRef(name, one(table.Op{Kind: kind, Name: name})))}
	case table.FastForward, table.CherryPick:
		return []form{
			plain("an-insert", newRef(scratchBranch, func(d *draft) []scenario.Step { return d.publish(kind) })),
		}
	case table.Rollback:
		to := func(pick func([]mark) mark) planner {
			return func(d *draft) []scenario.Step {
				earlier := slices.DeleteFunc(d.ancestors(), func(m mark) bool { return m.snapshot == d.Snapshot() })
				if len(earlier) == 0 {
					return nil
				}
				return writes(table.Op{Kind: kind, Name: pick(earlier).name})
			}
		}
		return []form{plain("last-commit", to(latest)), common("across-the-upgrade", to(earliest))}
	}
	return []form{plain("whole-table", one(table.Op{Kind: kind}))}
}

func earliest(marks []mark) mark { return marks[0] }

func latest(marks []mark) mark { return marks[len(marks)-1] }

// publish stages an insert on a branch, and brings it to main. A cherry-pick finds that main has moved on.
func (d *draft) publish(kind table.OpKind) []scenario.Step {
	staged := d.insert(d.madeUp(2))
	if staged == nil {
		return nil
	}
	staged[0].Op.Branch = scratchBranch
	if kind == table.CherryPick {
		staged = append(staged, d.insert(d.madeUp(2))...)
	}
	branch, publish := table.Op{Kind: table.Branch, Name: scratchBranch}, table.Op{Kind: kind, Name: scratchBranch}
	return slices.Concat(writes(branch), staged, writes(publish))
}
