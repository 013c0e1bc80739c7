package fuzz

import (
	"errors"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// situation follows a history on the model, as far as the triggers of known faults ask about it.
type situation struct {
	*model.Table
	states map[string]bool
	// writers holds the operations of each engine so far. Set-up counts as any engine.
	writers map[string][]string
}

// situationAfter plays the first n steps of a draft. A step that the format forbids is an error.
func situationAfter(d Draft, n int) (situation, error) {
	s := situation{&model.Table{}, map[string]bool{}, map[string][]string{}}
	c, err := d.Case()
	if err != nil {
		return s, err
	}
	var previous table.Op
	for _, step := range c.Scenario.Steps[:n] {
		// A mark is read with the schema of its snapshot, so that must be a new one.
		marks := step.Operation == scenario.Mark || step.Op.Kind == table.Tag
		if marks && (previous.Kind != table.Insert || previous.Branch != "") {
			return s, errors.New("a mark does not follow an insert on main")
		}
		if step.Op.Kind == table.PartitionStats && len(s.PartitionBy) == 0 {
			return s, errors.New("the table has no partition to describe")
		}
		previous = step.Op
		if step.Operation == scenario.Mark {
			s.Table = s.Mark(step.Name)
		}
		for _, write := range slices.Backward(step.Writes()) {
			if s.Table, err = s.Apply(write.Op); err != nil {
				return s, errors.Join(errors.New("a step cannot be made"), err)
			}
			name := vocab.EngineName(c.Roles[write.Role])
			s.writers[name] = append(s.writers[name], write.Operation)
			s.note(write.Op)
		}
	}
	return s, nil
}

// then returns the draft with one more step, and the situation after it. A step that makes no sense is an error.
func (d Draft) then(step Step) (Draft, situation, error) {
	longer := d.with(len(d.Steps), len(d.Steps), step)
	now, err := situationAfter(longer, len(longer.Steps))
	return longer, now, err
}

// sensible returns the draft without the steps that rested on one which has gone.
func (d Draft) sensible() Draft {
	kept := d.with(1, len(d.Steps))
	for _, step := range d.Steps[1:] {
		if longer, _, err := kept.then(step); err == nil {
			kept = longer
		}
	}
	return kept
}

var lasting = map[table.OpKind]string{
	table.EqualityDelete: vocab.EqualityDeletes,
	table.AddColumn:      vocab.AddedColumns,
	table.DropColumn:     vocab.DroppedColumns,
	table.SetSortOrder:   vocab.SortOrder,
	table.RenameColumn:   vocab.RenamedColumns,
	table.WidenColumn:    vocab.WidenedColumns,
	table.Repartition:    vocab.MixedPartitionSpecs,
	table.Branch:         vocab.Branches,
	table.Update:         vocab.RewrittenRows,
	table.Merge:          vocab.RewrittenRows,
	table.Compact:        vocab.RewrittenRows,
}

func (s situation) note(op table.Op) {
	copies, rowLevel := s.Properties["write.delete.mode"] != "merge-on-read", vocab.Is(op.Kind, vocab.RowLevel)
	for state, comes := range map[string]bool{
		lasting[op.Kind]:      true,
		vocab.PositionDeletes: rowLevel && s.Version < 3,
		vocab.DeletionVectors: rowLevel && s.Version >= 3,
		vocab.SharedPuffins:   rowLevel && s.Version >= 3,
		vocab.PromotedDates:   op.Kind == table.WidenColumn && op.Column.Type.Has(table.Timestamp, table.TimestampNs),
		vocab.RevertedSchema:  op.Kind == table.DropColumn || op.Kind == table.RenameColumn,
		vocab.DefaultValues:   !op.Column.Default.IsNull(),
		vocab.ORCFiles:        s.Properties["write.format.default"] == "orc",
		vocab.AvroFiles:       s.Properties["write.format.default"] == "avro",
	} {
		s.states[state] = s.states[state] || comes
	}
	for _, field := range s.PartitionBy {
		s.states[vocab.Partitioned], s.states[vocab.PartitionState(field.Transform)] = true, true
		source := table.Index(s.Columns, field.Column)
		s.states[vocab.PartitionedBy(s.Columns[source].Type.Kind)] = true
		if slices.ContainsFunc(s.Rows, func(row table.Row) bool { return row[source].IsNull() }) {
			s.states[vocab.NullPartitions] = true
		}
	}
	s.states[vocab.OnV2], s.states[vocab.CopyOnWrite] = s.Version < 3, copies
	if op.Kind == table.Upgrade || op.Kind == table.Rollback || vocab.Is(op.Kind, vocab.ChangesRows) {
		s.states[vocab.RowIDsUnassigned] = s.Version >= 3 && !vocab.Is(op.Kind, vocab.ChangesRows)
	}
}

// triggered returns the engine's known failures whose triggers hold for a piece of work.
func (s situation) triggered(entries []known.Entry, engine string, work ...string) []known.Entry {
	now := known.Situation{Does: work, Writers: s.writers}
	now.Types = slices.DeleteFunc(
		table.Kinds(),
		func(k table.Kind) bool { return !table.Type{Fields: s.Columns}.Has(k) },
	)
	now.States = slices.DeleteFunc(slices.Clone(vocab.States), func(state string) bool { return !s.states[state] })
	return slices.DeleteFunc(slices.Clone(entries), func(e known.Entry) bool {
		otherVersion := len(e.FormatVersions) > 0 && !slices.Contains(e.FormatVersions, s.Version)
		return !e.Covers(engine) || otherVersion || !e.Holds(now)
	})
}

// lookalike returns the id of a fault that is known only by its scenario, if its trigger holds and a cell fails as it
// does.
func lookalike(entries []known.Entry, d Draft, cell results.Cell) string {
	s, err := situationAfter(d, cell.Step)
	before, _ := situationAfter(d, cell.Step-1) // the longer history has been played
	if err != nil {
		return ""
	}
	// A trigger can name a state that the step ends, and a race is between jobs that are running.
	for state, held := range before.states {
		s.states[state] = s.states[state] || held
	}
	s.states[vocab.KeepsRunning] = d.Steps[cell.Step-1].Operation == scenario.Race
	var alike []known.Entry
	for _, e := range s.triggered(entries, cell.Engine, cell.Operation, cell.Capability) {
		if len(e.Trigger.Types)+len(e.Trigger.States)+len(e.Trigger.Operations) > 0 {
			e.Scenarios, e.Steps, e.Roles, e.Rows = nil, nil, nil, nil
			alike = append(alike, e)
		}
	}
	// One step can show several faults, each of which explains some of the rules that it broke.
	if e := known.Match(append(alike, entries...), &cell); e != nil {
		return e.ID
	}
	return ""
}
