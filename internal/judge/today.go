package judge

import (
	"slices"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/results"
)

// FailsToday reports whether a failing cell's control fails in the same way. It goes by no known fault.
//
// Two errors count as the same whatever their words, since the step works in neither and does no harm in either.
// Silent harm must have the same symptom, leave the same rows, and break no further rule of harm.
func FailsToday(h *history.History, cell *results.Cell) bool {
	e, control := h.Events[cell.Event], h.Events[cell.Control]
	if e == nil || control == nil {
		return false
	}
	if catalogErred(control) {
		control = asRefusal(control)
	}
	today := Event(control)
	if !cell.Outcome.Silent() {
		return today.Outcome == results.Refused || today.Outcome == results.Crashed
	}
	further := slices.ContainsFunc(
		harmfulRules(e),
		func(rule string) bool { return !slices.Contains(harmfulRules(control), rule) },
	)
	return today.Outcome == cell.Outcome && today.Symptom == cell.Symptom && sameRows(e, control) && !further
}

func harmfulRules(e *history.Event) (rules []string) {
	if e.Write == nil {
		return nil
	}
	for _, f := range e.Write.Findings {
		if f.Severity == history.Harm {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}
