package observe

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// situation describes a failing move as the triggers of known faults do.
func (t *Table) situation(trial *Trial, m team.Move, cell *results.Cell) known.Situation {
	features, whole := state.Union(t.FeaturesBefore(trial), trial.Left), trial.Move
	s := known.Situation{
		Does: []string{m.Operation, cell.Operation, m.Stream}, Types: features.Types(), States: features.Names(),
		Writers: map[string][]string{},
	}
	if m.Stream == vocab.Read {
		s.Does = append(s.Does, vocab.ReadIncremental)
	}
	if m.Filters != "" && cell.Outcome.Silent() {
		s.Types = []table.Kind{m.Filters}
	}
	if whole.Cached || len(whole.Meanwhile) > 0 || m.Form == team.Running {
		s.States = slices.Concat(s.States, []string{vocab.KeepsRunning}, t.Facts.Features.Names())
	}
	// A move that failed left nothing to measure, so its form must say what it was to bring.
	s.Types, s.States = append(s.Types, m.Adds...), append(s.States, m.Leaves...)
	for _, landed := range whole.Meanwhile {
		s.States = append(s.States, landed.Leaves...)
	}
	for _, f := range features {
		if f.By != "" {
			s.Writers[f.By] = vocab.Names(vocab.Writes)
		}
	}
	return s
}

// name gives a failure its cause: the known fault whose symptom it has, or else what failed and how.
func (t *Table) name(o *verdict.Observation, history []*Trial, m team.Move, cell *results.Cell) {
	s := t.situation(history[len(history)-1], m, cell)
	entry := known.Name(t.known, cell, s)
	if entry == nil {
		// A fault may take a state that the history has only passed through.
		for _, earlier := range history {
			s.States = append(s.States, earlier.Left.Names()...)
			// A change of the metadata alone leaves no feature that names its engine.
			engine := vocab.EngineName(earlier.Move.Engine)
			s.Writers[engine] = lists.Union(s.Writers[engine], earlier.Move.Operation)
		}
		entry = known.Name(t.known, cell, s)
	}
	if entry != nil {
		o.Known, o.About, o.Cause = entry.ID, entry.About, cell.Engine+":"+entry.ID
		o.UnlessSet = entry.UnlessSet
		return
	}
	o.Cause = fmt.Sprintf("%s:%s:%s", cell.Engine, cmp.Or(m.Job, m.Operation), cell.Outcome)
	// One fault gives wrong rows in many ways. A waiver for a stand-in must cover only the one that was read.
	if cell.Symptom == results.Error && (o.Today || o.Shared) {
		class := t.History.Events[cell.Event].Failure().Class
		o.Cause += fmt.Sprintf("-%.3x", sha256.Sum256([]byte(class)))
	} else if !cell.Outcome.Silent() || t.TeamName(m.Consumers[0]) != m.Consumers[0] {
		o.Cause += fmt.Sprintf("-%.3x", sha256.Sum256([]byte(judge.Signature(cell))))
	}
	failsUnfiltered := slices.ContainsFunc(t.Observations, func(other verdict.Observation) bool {
		return other.Cause == o.Cause && other.Seen == o.Seen
	})
	if cell.Outcome.Silent() && m.Filters != "" && !failsUnfiltered {
		o.Cause += ":" + string(m.Filters)
	}
}
