package observe

import (
	"slices"

	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Trial is a recorded trial with its history and its cells.
type Trial struct {
	record.Trial
	// Earlier is the trial that left its state, or nil.
	Earlier *Trial
	// Own is set if it was made for this table, and not for one that is alike.
	Own bool
	// Steps are the cells of its own move, and All holds those of its whole history.
	Steps, All []results.Cell
}

// link adds the trials, but for those whose history has a form that all its consumers give up.
func (t *Table) link(search record.Search, own bool) {
	t.Alternatives, t.unjudged = append(t.Alternatives, search.Alternatives...), append(t.unjudged, search.Unjudged...)
	byName := map[string]*Trial{}
	for _, recorded := range search.Trials {
		trial := &Trial{Trial: recorded, Earlier: byName[recorded.After], Own: own, All: t.cases[recorded.Name]}
		trial.Move = t.withoutAvoiders(trial.Move)
		givenUp := trial.Move.Avoidable() && len(trial.Move.Consumers) == 0 || trial.After != "" && trial.Earlier == nil
		if givenUp {
			continue
		}
		for _, cell := range trial.All {
			if cell.Step >= trial.First && cell.Operation != scenario.Require {
				trial.Steps = append(trial.Steps, cell)
			}
		}
		byName[trial.Name], t.Trials = trial, append(t.Trials, trial)
	}
}

func (t *Table) withoutAvoiders(m team.Move) team.Move {
	m.Consumers = slices.DeleteFunc(slices.Clone(m.Consumers), func(name string) bool {
		return m.Avoidable() && slices.ContainsFunc(t.Inventory.Everyone(), func(c inventory.Consumer) bool {
			return c.Name == t.TeamName(name) && c.Avoid(m.Form)
		})
	})
	return m
}

// OnCopy reports whether it was made on the table's own copy.
func (t *Trial) OnCopy() bool { return t.Own && t.Size == record.Full }

func (t *Trial) lacksCells() bool { return t.Aside == "" && len(t.Steps) < t.Cells }

// History returns the trials that led to this one, and then itself.
func (t *Trial) History() []*Trial {
	if t == nil {
		return nil
	}
	return append(t.Earlier.History(), t)
}

// Passed reports whether each of its steps left the rows right.
func (t *Trial) Passed() bool {
	return len(t.Steps) >= t.Cells && !slices.ContainsFunc(t.Steps, func(c results.Cell) bool {
		return c.Outcome != results.OK && c.Outcome != results.Nonconforming
	})
}

// FeaturesBefore returns those of the state that a trial met.
func (t *Table) FeaturesBefore(trial *Trial) state.Set {
	for earlier := trial.Earlier; earlier != nil; earlier = earlier.Earlier {
		if earlier.Left != nil {
			return earlier.Left
		}
	}
	return t.Facts.Features
}

// explored returns the features that were searched, in the histories that the conditions allow.
func (t *Table) explored(conditions []verdict.Condition) state.Set {
	all := []state.Set{t.Facts.Features.Lasting()}
	for _, trial := range t.Trials {
		ruledOut := slices.ContainsFunc(trial.History(), func(step *Trial) bool {
			rules := func(c verdict.Condition) bool { return slices.Contains(conditions, c) }
			return step.Unreadable || slices.ContainsFunc(t.unneeded(step.Move), rules)
		})
		if trial.Aside == "" && trial.Size != record.MadeUp && !ruledOut {
			all = append(all, trial.Left.Lasting())
		}
	}
	return state.Union(all...)
}

// unneeded returns the conditions that rule out a move's form, if only v3 has it and the team does not need it.
func (t *Table) unneeded(m team.Move) (conditions []verdict.Condition) {
	for _, name := range t.teamNames(m.Consumers) {
		if m.Unneeded {
			conditions = append(conditions, avoidance(name, m.Form))
		}
	}
	return conditions
}
