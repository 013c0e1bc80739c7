package judge

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// stepCell returns the cell of a slot whose step ran, before anything that other cells say of it.
func stepCell(c *history.Case, slot history.Slot, e *history.Event) results.Cell {
	return withEvent(blank(c, slot), e)
}

// Control returns the cell that a failing cell's control would have.
func Control(h *history.History, of *results.Cell) results.Cell {
	cell := results.Cell{Scenario: of.Scenario, Roles: of.Roles, Operation: of.Operation, Engine: of.Engine}
	return withEvent(cell, h.Events[of.Control])
}

func withEvent(cell results.Cell, e *history.Event) results.Cell {
	v := Event(e)
	cell.Outcome, cell.Symptom, cell.Rules, cell.Error, cell.Detail = v.Outcome, v.Symptom, v.Rules, v.Error, v.Detail
	cell.Event, cell.Capability, cell.FormatVersion = e.ID, e.Capability, e.FormatVersion
	cell.ErrorDigest, cell.ErrorPatterns = e.ErrorDigest, e.ErrorPatterns
	if d := v.Diff; d != nil {
		cell.Missing, cell.Unexpected, cell.MissingCount, cell.UnexpectedCount = d.Missing, d.Unexpected, d.MissingCount, d.UnexpectedCount
		cell.Kept = d.Kept
		if d.Partial {
			cell.Detail = joinText(cell.Detail, "only a part of the table was compared by row, so more may differ")
		}
	}
	return cell
}

func blank(c *history.Case, slot history.Slot) results.Cell {
	step := strconv.Itoa(slot.Step)
	if slot.Part > 0 {
		step += "." + strconv.Itoa(slot.Part)
	}
	roles := c.Roles
	if roles == nil {
		roles = vocab.Roles{}
	}
	return results.Cell{
		ID: c.ID() + "/" + step + "/" + slot.Engine, Scenario: c.Scenario, Roles: roles, StandIn: c.Replanned,
		Step: slot.Step, Part: slot.Part, Operation: slot.Operation, Role: slot.Role, Engine: slot.Engine,
	}
}

// caseCells judges one case. A cell's CausedBy is provisional: see settleCauses.
func caseCells(h *history.History, c *history.Case, entries []known.Entry) []results.Cell {
	var cells []results.Cell
	byEvent := map[int]int{}
	idleSince, taint := 0, ""
	for _, slot := range c.Slots {
		if slot.Event == 0 {
			cell := blank(c, slot)
			cell.Outcome = results.Blocked
			if at, ok := byEvent[slot.BlockedBy]; ok {
				cell.CausedBy = cells[at].ID
			}
			cells = append(cells, cell)
			continue
		}
		e := h.Events[slot.Event]
		wasRerun := slot.Rerun != nil && slot.Rerun.Event != 0
		erredTwice := catalogErred(e) && wasRerun && catalogErred(h.Events[slot.Rerun.Event])
		if erredTwice {
			e = asRefusal(e)
		}
		cell := stepCell(c, slot, e)
		if cell.Outcome == results.OK && idleSince > 0 {
			cell.Outcome, cell.Detail = results.NotExercised, fmt.Sprintf(
				"it passed, but step %d did not reach the state to be tested",
				idleSince,
			)
		}
		if Event(e).Idle && idleSince == 0 {
			idleSince = slot.Step
		}
		if slot.FirstTry != 0 && cell.Outcome != results.Crashed {
			cell.Flaky, cell.Rerun = true, cell.Outcome
			cell.Detail = cmp.Or(cell.Detail, "the engine died or froze at the first try")
		}
		if cell.Outcome == results.OK && conflictsOnlyOnV3(h, slot) {
			cell.GetsWorse, cell.Control = true, slot.Control.Event
		}
		if cell.Outcome.Fails() {
			cell.CausedBy, cell.Readers = taint, aftermath(h, slot.Aftermath)
			cell.OnV2, cell.V2Differs = onV2(h, c, slot, e, entries)
			if slot.Control != nil {
				cell.Control = slot.Control.Event
			}
			if slot.Control != nil && !slot.Control.Tainted && cell.OnV2 == cell.Outcome {
				// It fails in the same way on a table that broke no rule.
				cell.CausedBy = ""
			}
			if wasRerun && !erredTwice {
				cell.Rerun = replayOutcome(h, slot.Rerun)
				same := cell.Rerun == cell.Outcome && Event(h.Events[slot.Rerun.Event]).Symptom == cell.Symptom
				cell.Flaky = cell.Rerun.Judged() && !same
			}
		}
		byEvent[e.ID] = len(cells)
		cells = append(cells, cell)
		if blamed, ok := catalogCell(h, c, slot, e); ok {
			if cell.Outcome == results.Blocked {
				cells[len(cells)-1].CausedBy = blamed.ID
			}
			byEvent[e.ID] = len(cells)
			cells = append(cells, blamed)
		}
		if last := cells[len(cells)-1]; e.Write != nil && e.Write.Changed && last.Outcome == results.Nonconforming {
			taint = cmp.Or(taint, last.ID)
		}
	}
	return cells
}

// onV2 returns the outcome of a failing step's control, and whether that fails in another way.
func onV2(
	h *history.History, c *history.Case, slot history.Slot, e *history.Event, entries []known.Entry,
) (results.Outcome, bool) {
	outcome := replayOutcome(h, slot.Control)
	if slot.Control == nil || slot.Control.Event == 0 {
		return outcome, false
	}
	control := h.Events[slot.Control.Event]
	cell, controlCell := stepCell(c, slot, e), stepCell(c, slot, control)
	alike := failsAlike(cell, controlCell, entries) && sameRows(e, control)
	if slot.Control.NeedsV3 && alike {
		// The read is refused with or without its lineage columns, so they are not the cause.
		return controlCell.Outcome, false
	}
	return outcome, outcome.Fails() && !alike
}

// failsAlike reports whether the v2 control shows all that is wrong with the cell.
func failsAlike(cell, control results.Cell, entries []known.Entry) bool {
	// A fault that several files trip is worded by the file that the engine happens to open first.
	entry := known.Match(entries, &cell)
	oneFault := entry != nil && entry.Error != "" && entry == known.Match(entries, &control)
	otherError := cell.Symptom == results.Error && Signature(&cell) != Signature(&control) && !oneFault
	furtherRule := breaksMore(cell.Rules, control.Rules)
	return cell.Outcome == control.Outcome && cell.Symptom == control.Symptom && !otherError && !furtherRule
}

// sameRows reports whether two events of one step left, or gave, the same rows.
func sameRows(a, b *history.Event) bool {
	rows := func(e *history.Event) []*history.Witness {
		switch {
		case e.Write != nil:
			return []*history.Witness{e.Write.Files}
		case e.Read != nil:
			return []*history.Witness{e.Read.Rows.Witness, e.Read.Count.Witness}
		}
		return nil
	}
	return reflect.DeepEqual(rows(a), rows(b))
}

func replayOutcome(h *history.History, replay *history.Replay) results.Outcome {
	switch {
	case replay == nil:
		return ""
	case replay.NeedsV3:
		return results.NotApplicable
	case replay.Event == 0:
		return results.Blocked
	}
	outcome := Event(h.Events[replay.Event]).Outcome
	if outcome == results.OK && replay.Idle {
		return results.NotExercised
	}
	return outcome
}

// catalogCell blames the catalog for the rules broken where its metadata departs from the request.
func catalogCell(h *history.History, c *history.Case, slot history.Slot, e *history.Event) (results.Cell, bool) {
	if e.Write == nil {
		return results.Cell{}, false
	}
	rules, harmed := brokenRules(e.Write.Findings, true)
	if len(rules) == 0 {
		return results.Cell{}, false
	}
	slot.Engine, slot.Role = "catalog", ""
	if i := slices.IndexFunc(h.Header.Services, func(s history.Engine) bool { return s.Name == "catalog" }); i >= 0 {
		slot.Engine = h.Header.Services[i].ID
	}
	cell := blank(c, slot)
	cell.Outcome, cell.Symptom, cell.Rules = results.Nonconforming, results.BrokenRule, rules
	cell.Event, cell.FormatVersion, cell.Detail = e.ID, e.FormatVersion, "its metadata differs from the request of "+e.Engine
	if harmed {
		cell.Outcome = results.Corrupt
	}
	return cell, true
}

// aftermath says what each reader saw after a corrupt write.
func aftermath(h *history.History, reads []int) map[string]string {
	var saw map[string]string
	for _, id := range reads {
		e := h.Events[id]
		if e.Read == nil || e.Trouble != "" {
			continue
		}
		sees := results.SeesOther
		switch r := e.Read; {
		case r.Rows.Failure != nil && r.Rows.Failure.Kind != history.Refusal && r.Rows.Failure.Kind != history.Died:
			continue
		case r.Rows.Witness == nil:
			sees = results.SeesError
		case r.Model != nil && *r.Rows.Witness == *r.Model:
			sees = results.SeesIntended
		case r.Files != nil && *r.Rows.Witness == *r.Files:
			sees = results.SeesDamage
		}
		if saw == nil {
			saw = map[string]string{}
		}
		saw[e.Engine] = sees
	}
	return saw
}

// settleCauses decides which failures follow from an earlier violation. One
// does not if the same engine fails in the same way on a table that broke no rule,
// unless a known fault explains that failure.
func settleCauses(cells []results.Cell, entries []known.Entry) {
	// Some engines begin the messages of different faults with the same long words.
	way := func(cell *results.Cell) string { return cell.Engine + signature(cell, 200) }
	clean := map[string]bool{}
	for i := range cells {
		if cells[i].Blamed() && known.Match(entries, &cells[i]) == nil {
			clean[way(&cells[i])] = true
		}
	}
	for i := range cells {
		cell := &cells[i]
		// The audit reports only what a commit broke first, so a broken rule is that commit's own.
		if cell.Outcome.Fails() && (len(cell.Rules) > 0 || clean[way(cell)]) {
			cell.CausedBy = ""
		}
	}
}

// markKnown excuses the cells that a known failure matches, and the refusals that
// one is known to cause. A silent failure needs an entry of its own, whatever caused it.
func markKnown(cells []results.Cell, entries []known.Entry) {
	for _, cells := range Cases(cells) {
		for i := range cells {
			cell := &cells[i]
			if !cell.Outcome.Fails() {
				continue
			}
			if entry := known.Match(entries, cell); entry != nil {
				// An entry is a confirmed fault of this engine, so no earlier cell is to blame.
				cell.Known, cell.CausedBy = entry.ID, ""
			} else if cell.CausedBy != "" {
				findCause(cell, cells[:i], entries)
			}
		}
	}
}

// findCause passes over the known violations that trip no engine. One that
// comes with every write would otherwise hide each failure after it.
func findCause(cell *results.Cell, earlier []results.Cell, entries []known.Entry) {
	cell.CausedBy = ""
	for i := range earlier {
		cause := &earlier[i]
		if cause.Outcome != results.Nonconforming || cause.Operation == "read" {
			continue
		}
		if cause.Known == "" {
			cell.CausedBy = cause.ID
			return
		}
		if known.Trips(entries, cause, cell) {
			cell.CausedBy = cause.ID
			if cell.Outcome == results.Refused {
				cell.Known = cause.Known
			}
			return
		}
	}
}
