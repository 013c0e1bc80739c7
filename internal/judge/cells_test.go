package judge

import (
	"testing"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/results"
)

func TestAControlExplainsACellOnlyIfItBreaksAllTheSameRules(t *testing.T) {
	breaking := func(rules ...string) results.Cell {
		return results.Cell{Outcome: results.Nonconforming, Symptom: results.BrokenRule, Rules: rules}
	}
	for _, c := range []struct {
		cell, control results.Cell
		alike         bool
	}{
		{breaking("a"), breaking("a"), true},
		{breaking("a"), breaking("a", "b"), true},
		{breaking("a", "b"), breaking("a"), false},
		{breaking("a"), breaking("b"), false},
	} {
		if got := failsAlike(c.cell, c.control, nil); got != c.alike {
			t.Errorf("%v against a control with %v: got %t", c.cell.Rules, c.control.Rules, got)
		}
	}
}

func TestTwoWordingsOfOneKnownFaultAreAlike(t *testing.T) {
	refused := func(version int, why string) results.Cell {
		return results.Cell{
			Engine: "e@1", Outcome: results.Refused, Symptom: results.Error, Error: why, FormatVersion: version,
		}
	}
	entry := func(pattern string, versions ...int) known.Entry {
		return known.Entry{
			Engine: "e", Outcome: results.Refused, Symptoms: []results.Symptom{results.Error},
			Error: pattern, FormatVersions: versions,
		}
	}
	for name, c := range map[string]struct {
		entries []known.Entry
		alike   bool
	}{
		"one fault":             {[]known.Entry{entry("bad format")}, true},
		"no known fault":        {nil, false},
		"a fault for each":      {[]known.Entry{entry("deletes"), entry("data")}, false},
		"a fault of v3 alone":   {[]known.Entry{entry("bad format", 3)}, false},
		"a fault of any reason": {[]known.Entry{entry("")}, false},
	} {
		got := failsAlike(refused(3, "deletes: bad format"), refused(2, "data: bad format"), c.entries)
		if got != c.alike {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestUnreadableKnownFailuresAreAGap(t *testing.T) {
	r := Run(&history.History{Header: history.Header{Known: []byte(`[{"id": 1}]`)}, Ended: true})
	if r.Status != results.StatusCannotSay || len(r.Gaps) != 1 {
		t.Errorf("status %d, gaps %q", r.Status, r.Gaps)
	}
}

// controlled returns the cell of a read whose control gave another answer.
func controlled(main, control history.Answer, needsV3 bool) results.Cell {
	files := &history.Witness{Count: 3, Digest: "right"}
	read := func(id int, answer history.Answer) *history.Event {
		return &history.Event{ID: id, Operation: "read", Read: &history.Read{Files: files, Rows: answer, Count: answer}}
	}
	slot := history.Slot{Step: 1, Operation: "read", Event: 1, Control: &history.Replay{Event: 2, NeedsV3: needsV3}}
	return Run(&history.History{
		Events: map[int]*history.Event{1: read(1, main), 2: read(2, control)},
		Cases:  []*history.Case{{Slots: []history.Slot{slot}}},
	}).Cells[0]
}

func TestWhatV2Shares(t *testing.T) {
	rows := func(digest string) history.Answer {
		return history.Answer{Witness: &history.Witness{Count: 3, Digest: digest}}
	}
	refused := func(why string) history.Answer {
		return history.Answer{Call: history.Call{Failure: &history.Failure{Kind: history.Refusal, Message: why}}}
	}
	for name, c := range map[string]struct {
		cell    results.Cell
		onV2    results.Outcome
		differs bool
	}{
		"the same wrong rows":                {controlled(rows("a"), rows("a"), false), results.Wrong, false},
		"other wrong rows":                   {controlled(rows("a"), rows("b"), false), results.Wrong, true},
		"lineage, and plain reads fail too":  {controlled(refused("x"), refused("x"), true), results.Refused, false},
		"lineage, and they fail otherwise":   {controlled(refused("x"), refused("y"), true), results.NotApplicable, false},
		"lineage, and plain reads are right": {controlled(refused("x"), rows("right"), true), results.NotApplicable, false},
	} {
		if c.cell.OnV2 != c.onV2 || c.cell.V2Differs != c.differs {
			t.Errorf("%s: on v2 %s, differs %t", name, c.cell.OnV2, c.cell.V2Differs)
		}
	}
}

func TestAnErrorWithAnothersBeginningKeepsItsCause(t *testing.T) {
	refusal := func(reason, cause string) results.Cell {
		const opening = "GENERIC_INTERNAL_ERROR: io.trino.spi.TrinoException: Error processing metadata for table icetrial_a.t1: "
		return results.Cell{Outcome: results.Refused, Symptom: results.Error, Error: opening + reason, CausedBy: cause}
	}
	cells := []results.Cell{
		refusal("Failed to read next record", ""),
		refusal("Failed to read next record", "write"),
		refusal("Failed to decode value as UTF-8", "write"),
	}
	if settleCauses(cells, nil); cells[1].CausedBy != "" || cells[2].CausedBy != "write" {
		t.Errorf("the causes are %q and %q", cells[1].CausedBy, cells[2].CausedBy)
	}
}

func TestAnErrorKeepsItsCauseIfAKnownFaultGivesItElsewhere(t *testing.T) {
	elsewhere := results.Cell{
		Engine: "a@1", Scenario: "orc", Outcome: results.Refused, Symptom: results.Error, Error: "not fixed",
	}
	tripped := elsewhere
	tripped.Scenario, tripped.CausedBy = "parquet", "write"
	entry := known.Entry{
		Engine: "a", Outcome: results.Refused, Symptoms: []results.Symptom{results.Error}, Scenarios: []string{"orc"},
	}
	cells := []results.Cell{elsewhere, tripped}
	if settleCauses(cells, []known.Entry{entry}); cells[1].CausedBy != "write" {
		t.Errorf("the cause is %q", cells[1].CausedBy)
	}
}
