package known

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/icetrial/icetrial/internal/results"
)

func TestARangeHasBothItsEnds(t *testing.T) {
	e := Entry{Engine: "e", Versions: []string{"*+1.9.2..1.10.1", "7..9"}}
	for version, want := range map[string]bool{
		"3.5+1.9.2": true, "4.0+1.10.0": true, "3.5+1.10.1": true, "8": true,
		"3.5+1.9.1": false, "3.5+1.10.2": false, "1.10.0": false, "3.5+1.10.0-vendor": false, "80": false,
	} {
		if e.Covers("e@"+version) != want {
			t.Errorf("%s: want %v", version, want)
		}
	}
	for _, bad := range []string{"2..1", "1..", "1.x..2"} {
		if _, err := load(strings.Replace(format1, `"2.*"`, `"`+bad+`"`, 1)); err == nil {
			t.Errorf("%s is accepted", bad)
		}
	}
}

func TestOnlyAStepThatRanAndPassedCountsAsAPass(t *testing.T) {
	entries, err := load(format1)
	if err != nil {
		t.Fatal(err)
	}
	entries = entries[:1]
	cell := func(version, earlier string, outcome results.Outcome) results.Cell {
		c := results.Cell{
			Scenario: "shared-delete", Step: 7, Operation: "delete", FormatVersion: 3, Engine: "e@" + version,
			Roles: map[string]string{"earlier": earlier}, Outcome: outcome,
		}
		if outcome == results.Corrupt {
			c.Symptom, c.Rules = results.RowsReturned, []string{"dv-kept"}
		}
		return c
	}
	elsewhere := cell("3", "a@1", results.Corrupt)
	elsewhere.Scenario = "shared-merge"
	passed, spoiler := cell("3", "a@1", results.OK), cell("3", "a@1", results.Nonconforming)
	spoiler.Step, spoiler.Engine = 3, "a@1"
	listed, otherCase := spoiler, spoiler
	listed.Known, otherCase.Roles = "listed", map[string]string{"earlier": "a@2"}
	for name, c := range map[string]struct {
		cells         []results.Cell
		shows, passes int
	}{
		"a listed version":     {[]results.Cell{cell("2.1", "a@1", results.Corrupt)}, 1, 0},
		"a later one":          {[]results.Cell{cell("3", "a@1", results.OK)}, 0, 1},
		"another partner":      {[]results.Cell{cell("3", "c@1", results.OK)}, 0, 0},
		"blocked":              {[]results.Cell{cell("3", "a@1", results.Blocked)}, 0, 0},
		"not exercised":        {[]results.Cell{cell("3", "a@1", results.NotExercised)}, 0, 0},
		"another failure":      {[]results.Cell{cell("3", "a@1", results.OK), cell("3", "a@2", results.Refused)}, 0, 0},
		"the fault, elsewhere": {[]results.Cell{cell("3", "a@1", results.OK), elsewhere}, 0, 0},
		"after a broken rule":  {[]results.Cell{passed, spoiler}, 0, 0},
		"after a listed one":   {[]results.Cell{passed, listed}, 0, 1},
		"one in another case":  {[]results.Cell{passed, otherCase}, 0, 1},
	} {
		if m := Measure(entries, c.cells, c.cells[0].Engine); len(m.Shows) != c.shows || len(m.Passes) != c.passes {
			t.Errorf("%s: %+v", name, m)
		}
	}
}

func TestTheLowestVersionPassesEveryFaultAndIsNoDowngrade(t *testing.T) {
	var all Measured
	for version, passes := range map[string]string{
		"3.5.5+1.9.2": "a b", "3.5.5+1.10.1": "", "3.5.5+1.10.2": "a", "3.5.5+1.11.0": "a b c", "4.0.2+1.10.1": "d", "4.1.2+1.12.0": "a b",
	} {
		all = all.With(Measurement{Version: version, Passes: sorted(strings.Fields(passes))})
	}
	all = all.With(Measurement{Version: "3.5.5+1.11.0", Shows: []string{"c"}})
	stored, err := LoadMeasured("e", fstest.MapFS{MeasuredFile: {Data: all.Encode()}})
	if err != nil || !reflect.DeepEqual(stored.Encode(), all.Encode()) {
		t.Fatal(stored, err)
	}
	for ask, want := range map[string]string{
		"3.5.6+1.10.0 a": "3.5.5+1.10.2", "3.5.5+1.10.1 a b": "3.5.5+1.11.0", "4.0.2+1.10.1 a": "4.1.2+1.12.0",
		"3.5.5+1.10.1 c": "", "3.5.5+1.10.2 d": "", "4.1.2+1.12.0 a": "", "3.5.5+1.10.1": "",
	} {
		if words := strings.Fields(ask); stored.Lowest(words[0], words[1:]...) != want {
			t.Errorf("%s: got %q, want %q", ask, stored.Lowest(words[0], words[1:]...), want)
		}
	}
}
