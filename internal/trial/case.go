package trial

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/plan"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Case runs and records one case, with a v2 control for each failure and a
// second try for each new one. An error means that the run must end.
func (r *Runner) Case(ctx context.Context, c plan.Case) (*history.Case, error) {
	main := r.walk(ctx, c.Scenario, c.Roles, &r.shared, nil)
	if r.Retry {
		main = r.retry(ctx, c, main)
	}
	return r.conclude(ctx, c, main, func(taken) bool { return true })
}

// conclude records a walk, with the control and the second try of each failure that wanted accepts.
// A conflict gets a control too, since the two commits may both land on v2.
func (r *Runner) conclude(
	ctx context.Context, c plan.Case, main *walk, wanted func(taken) bool,
) (*history.Case, error) {
	record := &history.Case{Scenario: c.Scenario.Name, Roles: c.Roles, Replanned: c.Replanned}
	failing, toRerun := map[place]bool{}, map[place]bool{}
	for _, slot := range main.slots {
		if slot.done == nil || !wanted(slot) {
			continue
		}
		failing[slot.place()] = slot.done.failed != nil ||
			slot.done.Conflicted && mayRecur(c.Scenario.Steps[slot.Step-1])
		if slot.done.failed == nil {
			continue
		}
		isNew := !r.Judge.IsKnown(record, slot.Slot, slot.done.failed)
		if slot.done.Ambiguous || (isNew && !r.NoRerun) {
			toRerun[slot.place()] = true
		}
	}
	err := main.err
	if err == nil && !r.NoControl {
		err = r.control(ctx, c, main, failing)
	}
	if err == nil && len(toRerun) > 0 {
		again := r.walk(ctx, c.Scenario, c.Roles, &r.again, toRerun)
		err = main.attach(again, toRerun, func(slot *history.Slot, replay *history.Replay) { slot.Rerun = replay })
	}
	for _, slot := range main.slots {
		record.Slots = append(record.Slots, slot.Slot)
	}
	record.Interrupted, record.Reached = err != nil, main.reached
	if len(record.Slots) > 0 {
		err = cmp.Or(r.Recorder.Case(record), err)
	}
	return record, err
}

// mayRecur reports whether a step is a race that can happen on any day, as one with the upgrade cannot.
func mayRecur(step scenario.Step) bool {
	return step.Operation == scenario.Race &&
		!slices.ContainsFunc(step.Parts, func(part scenario.Step) bool { return part.Op.Kind == table.Upgrade })
}

// retry walks a case again if an engine died or a step could not be judged, since either may have a passing cause.
// It keeps the first walk if that has a failure which the second lacks.
func (r *Runner) retry(ctx context.Context, c plan.Case, first *walk) *walk {
	unsettled := func(t taken) bool {
		return t.Step > first.from && t.done != nil && (t.done.Crashed || t.done.Inconclusive)
	}
	if first.err != nil || !slices.ContainsFunc(first.slots, unsettled) {
		return first
	}
	second := r.walk(ctx, c.Scenario, c.Roles, &r.retries, nil)
	for _, slot := range first.slots {
		if slot.done == nil || !slot.done.Failed || slot.done.Ambiguous {
			continue
		}
		i := second.find(slot.place())
		switch {
		case i >= 0 && slot.done.Crashed:
			second.slots[i].FirstTry = slot.Event
		case i < 0 || !second.slots[i].done.Failed:
			first.err = second.err
			return first
		}
	}
	return second
}

// control runs the failing steps of a case on a table that stays at v2.
func (r *Runner) control(ctx context.Context, c plan.Case, main *walk, failing map[place]bool) error {
	control := c.Scenario.Control()
	wanted := map[place]bool{}
	for i := range main.slots {
		slot := &main.slots[i]
		switch step := control.Steps[slot.Step-1]; {
		case !failing[slot.place()]:
		// A job has been held against its twin on v2 already.
		case step.Operation == "",
			step.Job != nil,
			c.Scenario.Steps[slot.Step-1].Lineage() && !mayFailWithoutLineage(slot.done),
			step.Operation == scenario.Race && !step.Parts[slot.Part].IsWrite():
			slot.Control = &history.Replay{NeedsV3: true}
		case staysV2(c.Scenario, slot.Step):
			// The step is its own control, and a second run of it might differ by chance.
			slot.Control = &history.Replay{Event: slot.Event, Tainted: slot.tainted}
		default:
			wanted[slot.place()] = true
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	onV2 := r.walk(ctx, control, c.Roles, &r.shared, wanted)
	return main.attach(onV2, wanted, func(slot *history.Slot, replay *history.Replay) {
		slot.Control, replay.NeedsV3 = replay, c.Scenario.Steps[slot.Step-1].Lineage()
	})
}

// mayFailWithoutLineage reports whether the plain read on v2 could fail as a read of lineage did.
// It could not give an error that begins by naming a lineage column.
func mayFailWithoutLineage(d *done) bool {
	line, _, _ := strings.Cut(d.Error, "\n")
	named := func(c table.Column) bool { return strings.Contains(line, c.Name) }
	return d.Refused && !slices.ContainsFunc(table.LineageColumns(), named)
}

// staysV2 reports whether the table is at v2 from the start up to and including step n.
func staysV2(s *scenario.Scenario, n int) bool {
	if s.Origin != nil && s.Origin.Model.Version != 2 {
		return false
	}
	return !slices.ContainsFunc(s.Steps[:n], func(step scenario.Step) bool {
		return slices.ContainsFunc(step.Writes(), func(w scenario.Step) bool {
			return (w.Op.Kind == table.Upgrade || w.Op.Kind == table.Create) && w.Op.FormatVersion != 2
		})
	})
}

// attach notes, in each wanted slot, how the same cell went in another walk.
func (w *walk) attach(other *walk, wanted map[place]bool, set func(*history.Slot, *history.Replay)) error {
	for i := range w.slots {
		if at := w.slots[i].place(); wanted[at] && other.err == nil {
			replay := &history.Replay{}
			if j := slices.IndexFunc(other.slots, func(t taken) bool { return t.place() == at }); j >= 0 {
				replay.Event, replay.Idle, replay.Tainted = other.slots[j].Event, other.slots[j].idle, other.slots[j].tainted
			}
			set(&w.slots[i].Slot, replay)
		}
	}
	return other.err
}

// walk runs a scenario in a tree of shared states where it may, and otherwise on a table of its own.
func (r *Runner) walk(
	ctx context.Context, s *scenario.Scenario, roles vocab.Roles, tree *memo, only map[place]bool,
) *walk {
	if r.NoShare || s.Cached || s.DeletesFiles() || s.Streams() {
		tree = nil
	}
	return r.walkOnce(ctx, s, roles, tree, only).undisturbed(ctx, s)
}

// undisturbed returns the walk, or repeats it on a table of its own if another case disturbed it.
func (w *walk) undisturbed(ctx context.Context, s *scenario.Scenario) *walk {
	if !w.redo || w.err != nil {
		return w
	}
	again := w.walkOnce(ctx, s, w.roles, nil, w.only)
	for _, slot := range w.slots {
		if i := again.find(slot.place()); i >= 0 && slot.done != nil && slot.done.Crashed {
			again.slots[i].FirstTry = slot.Event
		}
	}
	return again
}

// find returns the index of the slot whose step ran in a cell, or -1.
func (w *walk) find(at place) int {
	return slices.IndexFunc(w.slots, func(t taken) bool { return t.place() == at && t.done != nil })
}

func (r *Runner) walkOnce(
	ctx context.Context, s *scenario.Scenario, roles vocab.Roles, tree *memo, only map[place]bool,
) *walk {
	w := &walk{Runner: r, roles: roles, only: only}
	switch {
	case s.Origin != nil && s.DeletesFiles():
		// An origin cannot be built again from a create, so this case runs alone on its files.
		r.origins.Lock()
		defer r.origins.Unlock()
		defer func() { w.err = cmp.Or(w.err, r.Restore(ctx)) }()
	case s.Origin != nil:
		r.origins.RLock()
		defer r.origins.RUnlock()
	}
	if w.at, w.err = r.root(ctx, s, tree); w.err == nil {
		w.run(ctx, s)
	}
	return w
}
