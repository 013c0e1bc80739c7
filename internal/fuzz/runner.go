package fuzz

import (
	"cmp"
	"context"
	"sync"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/plan"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/trial"
)

// runner runs the variants of one history. They share their beginnings, which makes shrinking cheap.
type runner struct {
	judge.Online
	trial *trial.Runner

	mu     sync.Mutex
	events map[int]*history.Event
}

func newRunner(options trial.Options, entries []known.Entry, controls bool) *runner {
	r := &runner{Online: judge.Online{Known: entries}, events: map[int]*history.Event{}}
	options.Judge, options.Recorder, options.NoControl, options.NoRerun = r, history.Discard(), !controls, true
	r.trial = trial.New(options)
	return r
}

// Effect keeps each event, since the search records no history to judge afterwards.
func (r *runner) Effect(e *history.Event) history.Effect {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events[e.ID] = e
	return r.Online.Effect(e)
}

// run returns the cells of the steps that ran, each judged alone. OnV2 is set only if the control fails alike.
func (r *runner) run(ctx context.Context, c plan.Case) ([]results.Cell, error) {
	record, err := r.trial.Case(ctx, c)
	if err != nil {
		return nil, err
	}
	var cells []results.Cell
	for _, slot := range record.Slots {
		if slot.Event == 0 {
			continue
		}
		cell := r.Cell(record, slot, r.events[slot.Event])
		if cell.Event, cell.OnV2 = slot.Event, ""; slot.Control != nil {
			cell.Control = slot.Control.Event
		}
		if judge.FailsToday(&history.History{Events: r.events}, &cell) {
			cell.OnV2 = cell.Outcome
		}
		cell.Known = cmp.Or(cell.Known, trippedBy(r.Known, cells, &cell))
		cells = append(cells, cell)
	}
	return cells, nil
}

// trippedBy returns the id of the known fault of an earlier writer that explains a refusal, as a run would.
func trippedBy(entries []known.Entry, earlier []results.Cell, cell *results.Cell) string {
	for _, cause := range earlier {
		if cell.Outcome == results.Refused && known.Trips(entries, &cause, cell) {
			return cause.Known
		}
	}
	return ""
}
