package engines

import (
	"slices"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/results"
)

// showing returns the indexes of the entries that a cell of the baseline shows. The baseline keeps no rows and only
// the gist of an error, so the error tells the entries of one fault apart only where it still matches.
func showing(entries []known.Entry, cell results.Cell) []int {
	var byPlace, byError []int
	for i, e := range entries {
		if e.ID != cell.Known {
			continue
		}
		// Rules that another fault broke in the same step are not this entry's to explain.
		own := cell
		own.Rules = slices.DeleteFunc(
			slices.Clone(cell.Rules),
			func(r string) bool { return !slices.Contains(e.Rules, r) },
		)
		e.Rows = nil
		if known.Match([]known.Entry{e}, &own) != nil {
			byError = append(byError, i)
		}
		e.Error = ""
		if known.Match([]known.Entry{e}, &own) != nil {
			byPlace = append(byPlace, i)
		}
	}
	if len(byError) > 0 {
		return byError
	}
	return byPlace
}

// A wrong mark lets a survey pass a table that the upgrade harms. A missing one blocks a table for nothing.
func TestOnV2MarksAgreeWithTheBaseline(t *testing.T) {
	baseline, err := results.Read("../results/baseline")
	if err != nil {
		t.Fatal(err)
	}
	entries, _ := knownFailures(t)
	alike, unlike := make([]int, len(entries)), make([]int, len(entries))
	needsV3 := func(kind table.Kind) bool { return table.Type{Kind: kind}.NeedsV3() }
	for _, cell := range baseline.Cells {
		if cell.Known == "" || !cell.Blamed() {
			continue
		}
		shown := showing(entries, cell)
		if len(shown) == 0 {
			t.Errorf("no entry of %s matches %s", cell.Known, cell.ID)
		}
		for _, i := range shown {
			// A step on a v2 table is its own control, unless it asks for something of v3's, such as the upgrade.
			// A step that needs v3 has no control, and speaks against the mark only if the trigger names a v3 type.
			switch {
			case cell.OnV2 == cell.Outcome && !cell.V2Differs:
				alike[i]++
			case cell.OnV2 != results.NotApplicable, slices.ContainsFunc(entries[i].Trigger.Types, needsV3):
				unlike[i]++
			}
		}
	}
	for i, e := range entries {
		if want := alike[i] > 0 && unlike[i] == 0; e.OnV2 != want {
			t.Errorf("%s's %s, seen at step %d of %s, needs on-v2: %t, as %d of its %d cells fail alike on v2",
				e.Engine, e.ID, e.Seen.Step, e.Seen.Scenario, want, alike[i], alike[i]+unlike[i])
		}
	}
}

// A run that does not try a remedy reports the listed one, so that must have been measured to help.
func TestListedRemediesAreThoseThatHelpInTheBaseline(t *testing.T) {
	baseline, err := results.Read("../results/baseline")
	if err != nil {
		t.Fatal(err)
	}
	entries, _ := knownFailures(t)
	for _, f := range baseline.Findings {
		var listed, helping []string
		for _, e := range entries {
			if e.ID == f.Known && e.Covers(f.Engine) {
				listed = lists.Union(listed, e.Remedies...)
			}
		}
		for _, remedy := range f.Remedies {
			if remedy.Helps {
				helping = append(helping, remedy.Scenario)
			}
		}
		if !slices.Equal(listed, helping) {
			t.Errorf("%s of %s needs remedies: %v", f.Known, f.Engine, helping)
		}
	}
}
