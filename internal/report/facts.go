package report

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Fact is one labelled line about a finding.
type Fact struct{ Label, Text string }

// Facts tells a finding through its example: who did what, the rows, v2, and the way to repeat it.
func Facts(r *results.Results, f results.Finding) []Fact {
	cell := r.Cell(f.Example)
	if cell == nil {
		return nil
	}
	facts, s := []Fact{{"about", f.About}}, spreadOf(r, f)
	all := extent(f)
	if s.cells > 1 {
		facts, all = append(facts, Fact{"example", f.Summary}), all+"; "+s.onV2()
	}
	if len(s.rules) > len(cell.Rules) {
		all += "; they break " + strings.Join(s.rules, ", ")
	}
	facts = append(facts, Fact{"where", fmt.Sprintf("%s, step %d%s", cell.Scenario, cell.Step, after(r, cell))})
	facts = append(append(facts, cellFacts(cell)...), Fact{"seen in", all})
	if cause := r.Cell(cell.CausedBy); cause != nil {
		facts = append(
			facts,
			Fact{
				"follows",
				fmt.Sprintf("step %d, where %s broke %s", cause.Step, cause.Engine, strings.Join(cause.Rules, ", ")),
			},
		)
	}
	for _, remedy := range f.Remedies {
		label := "remedy"
		if !remedy.Helps {
			label = "no remedy"
		}
		facts = append(facts, Fact{label, fmt.Sprintf("%s (measured by %s)", remedy.Advice, remedy.Scenario)})
	}
	listed := slices.IndexFunc(r.Faults, func(k results.Fault) bool { return k.Engine == f.Engine && k.ID == f.Known })
	if listed >= 0 {
		fault := r.Faults[listed]
		if len(f.Remedies) == 0 {
			facts = append(facts, Fact{"remedy", fault.Remedy})
		}
		facts = append(facts, Fact{"fixed in", fault.FixedIn})
	}
	facts = append(facts, Fact{"repeat", f.Repeat})
	return withText(facts)
}

func withText(facts []Fact) []Fact {
	return slices.DeleteFunc(facts, func(fact Fact) bool { return fact.Text == "" })
}

func cellFacts(cell *results.Cell) []Fact {
	unexpected := "unexpected"
	if cell.Symptom == results.RowsReturned && !cell.Kept {
		unexpected = "returned"
	}
	return []Fact{
		{"missing", rowList(cell.Missing, cell.MissingCount)},
		{unexpected, rowList(cell.Unexpected, cell.UnexpectedCount)},
		{"error", prose.FirstLine(cell.Error, 300)},
		{"detail", prose.FirstLine(cell.Detail, 300)},
		{"rules", strings.Join(cell.Rules, ", ")},
		{"readers", Readers(cell.Readers)},
		{"on v2", OnV2(cell)},
	}
}

// StaleLines words the known faults that no longer happen.
func StaleLines(r *results.Results) []string {
	var lines []string
	for _, stale := range r.Stale {
		lines = append(
			lines,
			fmt.Sprintf("%s no longer shows the known fault %s in %s; update its known.yaml.",
				stale.Engine, stale.Known, stale.Cell),
		)
	}
	return lines
}

// after lists what the other roles did before the cell.
func after(r *results.Results, cell *results.Cell) string {
	var steps []string
	for _, c := range r.LeadingTo(cell) {
		ranInRole := c.Role != "" && c.Outcome != results.Blocked
		if ranInRole && c.ID != cell.ID {
			steps = append(steps, c.Operation+" by "+c.Engine)
		}
	}
	if len(steps) == 0 {
		return ""
	}
	return ", after " + strings.Join(steps, ", ")
}

func rowList(rows []table.Row, count int) string {
	const shown = 4
	var parts []string
	for _, row := range rows[:min(len(rows), shown)] {
		parts = append(parts, prose.FirstLine(row.String(), 200))
	}
	if more := count - len(parts); more > 0 && len(parts) > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, " ")
}

// Readers says what each engine read after a corrupt write.
func Readers(saw map[string]string) string {
	var parts []string
	for _, kind := range [][2]string{
		{results.SeesDamage, "the damage shows in"}, {results.SeesError, "reading fails in"},
		{results.SeesOther, "different wrong rows show in"}, {results.SeesIntended, "it stays hidden in"},
	} {
		engines := slices.DeleteFunc(
			slices.Sorted(maps.Keys(saw)),
			func(engine string) bool { return saw[engine] != kind[0] },
		)
		if len(engines) > 0 {
			parts = append(parts, kind[1]+" "+strings.Join(engines, ", "))
		}
	}
	return strings.Join(parts, "; ")
}

// OnV2 words the outcome of a v2 control.
func OnV2(cell *results.Cell) string {
	switch outcome := cell.OnV2; {
	case outcome == "":
		return ""
	case outcome == results.OK:
		return "works, so the upgrade breaks it"
	case outcome == results.NotApplicable:
		return "n/a, as the step needs v3"
	case outcome.Fails() && outcome != cell.Outcome:
		return fmt.Sprintf("%s, so the upgrade changes what goes wrong", outcome)
	case cell.V2Differs:
		return fmt.Sprintf("%s too, though the error, symptom or rules differ", outcome)
	case outcome.Fails():
		return fmt.Sprintf("%s too, so it was already broken", outcome)
	}
	return fmt.Sprintf("not known (the control is %s)", cell.OnV2)
}

func extent(f results.Finding) string {
	text := prose.Count(f.Cells, "cell") + " in " + prose.Count(len(f.Scenarios), "scenario")
	if f.Followers > 0 {
		text += ", causing " + prose.Count(f.Followers, "more failure")
	}
	if f.Flaky {
		text += "; flaky: a second try gave another result"
	}
	return text
}

// Conclusion is a run's last line. It always counts the known silent faults, because status 0 does not mean safe.
func Conclusion(r *results.Results) string {
	unknown, silent, loud := 0, 0, 0
	for _, f := range r.Findings {
		switch {
		case f.Known == "":
			unknown++
		case f.Outcome.Silent():
			silent++
		default:
			loud++
		}
	}
	var headline string
	switch {
	// A rehearsal has its verdict's status, which no count of findings explains.
	case r.Run.Profile == results.RehearsalProfile:
		headline = "These are the steps of a rehearsal, and not its verdict"
	case unknown > 0:
		headline = "FAILED: " + prose.Count(unknown, "new finding")
	case len(r.Stale) > 0:
		headline = "FAILED: " + prose.Count(len(r.Stale), "known fault") + " no longer seen"
	case r.Status == results.StatusFindings:
		headline = "FAILED: --strict counts known faults too"
	case r.Status == results.StatusCannotSay:
		headline = "COULD NOT TELL: " + prose.Count(len(r.Gaps), "gap") + " in the run"
	default:
		headline = "PASSED: nothing new"
	}
	text := fmt.Sprintf("%s. The run hit %s and %s.", headline, prose.Count(silent, "known silent fault"),
		prose.Count(loud, "other known fault"))
	if silent > 0 && r.Status == results.StatusOK && r.Run.Profile != results.RehearsalProfile {
		text += " A pass does not mean that the upgrade is safe."
	}
	return text
}

// ScriptFolder holds a run's scripts.
const ScriptFolder = "findings"

var unsafeInName = regexp.MustCompile(`[^\pL\pN.]+`)

// ScriptName returns the path of a finding's script within the run's folder.
func ScriptName(f results.Finding) string {
	id := strings.TrimPrefix(f.ID, vocab.EngineName(f.Engine)+":")
	return ScriptFolder + "/" + strings.Trim(unsafeInName.ReplaceAllString(f.Engine+"-"+id, "-"), ".-") + ".md"
}

// OutcomeCounts says how many cells had each outcome.
func OutcomeCounts(r *results.Results) string {
	counts := r.Counts()
	var parts []string
	for _, outcome := range results.Outcomes {
		if counts[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
		}
	}
	if parts == nil {
		return "none ran"
	}
	return strings.Join(parts, ", ")
}

// Sent returns what an engine was asked in one call: its statement, or the request that it died on.
func Sent(call history.Call) string {
	if call.Request == "" {
		return call.Statement
	}
	return "-- The engine ended before it reported its statement. This is the request that it was given:\n" + call.Request
}
