package known

import "github.com/icetrial/icetrial/internal/results"

// Name returns the entry whose symptom and trigger a failure of a search has, or nil. It excuses nothing, so it does
// without the scenarios and rows that an entry pins. Of several, it takes the one that says the most.
func Name(entries []Entry, cell *results.Cell, s Situation) (best *Entry) {
	// A deleted row that the source had is new to the model when it comes back, and other values may turn a broken rule
	// into an unreadable table.
	milder := *cell
	milder.Symptom = map[results.Symptom]results.Symptom{
		results.RowsAdded: results.RowsReturned, results.Unreadable: results.BrokenRule,
	}[cell.Symptom]
	for _, e := range entries {
		if cell.Symptom == results.Unreadable && len(e.Trigger.States) > 0 {
			milder.Rules = e.Rules
		}
		e.Scenarios, e.Steps, e.Roles, e.Rows = nil, nil, nil, nil
		if e.inScope(cell) && (e.shows(cell) || e.shows(&milder)) && e.Holds(s) &&
			(best == nil || e.details() > best.details()) {
			best = &e
		}
	}
	return best
}

func (e *Entry) details() int {
	t := e.Trigger
	count := len(t.States)
	for _, size := range []int{len(e.Error), len(e.Rules), len(t.Operations), len(t.Types), len(t.Within), len(t.WrittenBy)} {
		count += min(size, 1)
	}
	return count
}
