package team

import (
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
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

// toEachEnd returns the forms of work that names a mark: the latest of those that it can name, and the earliest.
func toEachEnd(marks func(*draft) []mark, plan func(*draft, mark) []scenario.Step) []form {
	to := func(latest bool) planner {
		return func(d *draft) []scenario.Step {
			switch all := marks(d); {
			case len(all) == 0:
				return nil
			case latest:
				return plan(d, all[len(all)-1])
			default:
				return plan(d, all[0])
			}
		}
	}
	return []form{plain("last-commit", to(true)), common("across-the-upgrade", to(false))}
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
		forms = schemaForms(kind)
		forms[0].Also = vocab.RevertedSchema
		return forms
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
	// An engine writes a file alike whichever statement asks for it, so one operation of each consumer has these forms.
	isFirstOf := func(kinds ...table.OpKind) bool {
		at := slices.IndexFunc(kinds, func(k table.OpKind) bool { return slices.Contains(does, string(k)) })
		return at >= 0 && kinds[at] == kind
	}
	switch {
	case isFirstOf(table.Insert, table.Merge, table.Overwrite):
		load := func(d *draft) []scenario.Step { return d.load(kind, d.madeUp(2*newRows)) }
		forms = append(forms, rare(state.SeveralRowGroups, aged(smallRowGroups, load)))
		forms = append(forms, valueForms(kind, columns)...)
	case isFirstOf(table.Insert, table.Merge, table.Overwrite, table.Compact, table.Update, table.Delete):
		// A file that is written anew can outgrow one row group too.
		rewrite := forms[0]
		rewrite.name, rewrite.Breadth, rewrite.plan = state.SeveralRowGroups, Rare, aged(smallRowGroups, rewrite.plan)
		forms = append(forms, rewrite)
	}
	if slices.Contains(does, string(table.Branch)) && (kind == table.Insert || vocab.Is(kind, vocab.RowLevel)) {
		forms = append(forms, onBranch(forms[0]))
		if kind == table.Delete || kind == table.Update {
			forms = append(forms, onOlderBranch(forms[0]))
		}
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
		steps := aged(map[string]string{
			"read.split.target-size": d.split(), "read.split.open-file-cost": "1",
			// Spark gives a file's rows to one writing task only while they fit in this size.
			"write.spark.advisory-partition-size-bytes": "1",
		}, plan)(d)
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

// onOlderBranch makes a change on main, and then on a branch from before it, there by a column that the branch's
// snapshot lacks.
func onOlderBranch(f form) form {
	f = onBranch(f)
	plan := f.plan
	f.name, f.Breadth, f.Also = "on-an-older-branch", Rare, vocab.AddedColumns
	f.plan = func(d *draft) []scenario.Step {
		steps, added := plan(d), d.model.Columns[len(d.model.Columns)-1]
		hasValue := func(row table.Row) bool { return !row[len(row)-1].IsNull() }
		if len(steps) == 0 || slices.ContainsFunc(d.model.Rows, hasValue) ||
			d.stored.SchemaOf(d.stored.Snapshot(d.Snapshot())).ID == d.stored.CurrentSchemaID {
			return nil
		}
		onMain, last := steps[len(steps)-1], &steps[len(steps)-1]
		onMain.Op.Branch = ""
		last.Op.Where = append(slices.Clip(last.Op.Where), table.Condition{Field: fieldOf(added), Is: table.IsNull})
		return slices.Insert(steps, len(steps)-1, onMain)
	}
	return f
}
