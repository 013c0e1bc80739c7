package team

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Remedy is one step that one consumer makes right after the upgrade.
type Remedy struct {
	Name, Advice string
	Op           table.Op
	By           inventory.Consumer
}

// Text says who does what, and when.
func (r Remedy) Text() string {
	return fmt.Sprintf("Right after the upgrade, before any other job commits, %s (%s) makes one %s. %s",
		r.By.Name, r.By.Engine, r.Op.Kind, r.Advice)
}

// MayGainFrom reports whether a remedy could keep the table from a state with such features, and still meet the needs.
func (t *Team) MayGainFrom(r Remedy, features state.Set) bool {
	switch r.Op.Kind {
	case table.SetProperties:
		return features.Has(vocab.DeletionVectors) && !slices.Contains(t.Needs, vocab.DeletionVectors)
	case table.Insert:
		return features.Has(vocab.RowIDsUnassigned)
	}
	return features.Has(vocab.PositionDeletes) || r.Op.Kind == table.Compact && features.Has(vocab.EqualityDeletes)
}

// MergeOnRead is the form of the runbook's step that turns that mode on.
const MergeOnRead = "merge-on-read"

// SwitchesMode reports whether the runbook turns merge-on-read on, without which writers make no vectors.
func (t *Team) SwitchesMode() bool {
	setsMode := func(r Remedy) bool { return r.Op.Kind == table.SetProperties }
	return slices.Contains(t.Needs, vocab.DeletionVectors) && t.Features.Has(vocab.CopyOnWrite) &&
		!slices.ContainsFunc(t.Remedies, setsMode)
}

// Steps returns what the runbook has the team do, in order. The upgrade has no name.
func (t *Team) Steps() (steps []Remedy) {
	if t.Upgrades() {
		steps = append(steps, Remedy{By: t.Upgrader(), Op: table.Op{Kind: table.Upgrade, FormatVersion: vocab.To}})
	}
	if t.SwitchesMode() {
		switchMode := table.Op{Kind: table.SetProperties, Properties: state.MergeOnRead}
		steps = append(steps, Remedy{Name: MergeOnRead, By: t.Upgrader(), Op: switchMode})
	}
	return append(steps, t.Remedies...)
}

// Runbook returns those steps as moves.
func (t *Team) Runbook() (moves []Move) {
	for _, step := range t.Steps() {
		m := t.move(step.By, string(step.Op.Kind), form{name: step.Name, plan: func(d *draft) []scenario.Step {
			if step.Op.Kind == table.Insert {
				return d.insert(d.madeUp(2))
			}
			// The control is today's table, which has none of these steps.
			return []scenario.Step{{Op: step.Op, MayIdle: true, Control: &table.Op{}}}
		}})
		if m.Runbook = true; m.IsUpgrade() {
			m.Leaves = []string{vocab.RowIDsUnassigned}
		}
		moves = append(moves, m)
	}
	return moves
}

// BringAbout returns the moves by which the upgrader gives the table a need that no consumer's work has given it.
// Each list is for when those before it were not enough.
func (t *Team) BringAbout(need string) [][]Move {
	byUpgrader := func(kind table.OpKind, wanted func(form) bool) (moves []Move) {
		for _, f := range formsOf(string(kind), nil, nil) {
			if m := t.move(t.Upgrader(), string(kind), f); wanted(f) && !m.Unneeded {
				m.Runbook, m.Need, m.Breadth = true, need, min(m.Breadth, Common)
				moves = append(moves, m)
			}
		}
		return moves
	}
	insert := byUpgrader(table.Insert, func(f form) bool { return f.Breadth == Plain })
	switch need {
	case vocab.RowLineage:
		return [][]Move{insert}
	case vocab.DeletionVectors:
		return [][]Move{
			byUpgrader(table.Delete, func(f form) bool { return f.name == oneFile || f.name == SeveralFiles }),
			insert,
		}
	}
	return [][]Move{byUpgrader(table.AddColumn, func(f form) bool { return slices.Contains(f.needs, need) })}
}

// Create returns the move by which the upgrader makes a table of made-up rows, on a catalog that cannot hold the copy.
func (t *Team) Create(version int, properties map[string]string) Move {
	long, text := table.Type{Kind: table.Long}, table.Type{Kind: table.String}
	columns := []table.Column{
		{Name: "id", Type: long},
		{Name: "name", Type: text},
		{Name: "units", Type: table.Type{Kind: table.Int}},
	}
	m := t.move(t.Upgrader(), string(table.Create), form{plan: func(*draft) []scenario.Step {
		insert := func(from int64) table.Op {
			return table.Op{Kind: table.Insert, Columns: columns, Generate: &table.Generate{From: from, Count: newRows}}
		}
		create := table.Op{Kind: table.Create, FormatVersion: version, Columns: columns, Properties: properties}
		return writes(create, insert(1), insert(11))
	}})
	m.Runbook = true
	return m
}

// Return is the move that registers the table's last metadata from before its upgrade.
func Return() Move {
	return Move{Operation: scenario.Return, Runbook: true, plan: func(*draft) []scenario.Step {
		return []scenario.Step{{Operation: scenario.Return}}
	}}
}

// ThenCheckWayBack returns the move with a count, after it, of whether the files that a Return needs are still there.
func (m Move) ThenCheckWayBack() Move {
	plan := m.plan
	m.plan = func(d *draft) []scenario.Step {
		return append(plan(d), scenario.Step{Operation: scenario.Require, Require: map[string]int{scenario.WayBack: 1}})
	}
	return m
}
