package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/diff"
)

// Section is the changes under one heading.
type Section struct {
	Title   string
	Changes []Change
	// Uncompared is set if one side did not put these cells to the test, so that nothing is known to have changed.
	Uncompared bool
}

// Heading is the title with the number of changes under it.
func (s Section) Heading() string { return fmt.Sprintf("%s (%d)", s.Title, len(s.Changes)) }

// Change is a change with the facts of its example.
type Change struct {
	diff.Change
	Facts []Fact
}

// Sections sorts a comparison's changes under headings, worst first.
func Sections(d *diff.Diff) []Section {
	titles := map[diff.Kind]string{
		diff.Broke: "Broke", diff.Appeared: "Fails, and was not tested before", diff.Changed: "Changed symptom",
		diff.Fixed: "Fixed", diff.NotRun: "Not run this time",
	}
	var sections []Section
	for _, c := range d.Changes {
		title := titles[c.Kind]
		switch {
		case c.Mix != "":
			title = "With both versions on one table"
		case c.Regression && c.Kind != diff.Broke:
			title = "Got worse"
		case c.Kind == diff.Changed && c.After != nil && c.After.Outcome == results.Unsupported:
			title, c.Kind = titles[diff.NotRun], diff.NotRun
		}
		at := slices.IndexFunc(sections, func(s Section) bool { return s.Title == title })
		if at < 0 {
			at = len(sections)
			sections = append(
				sections,
				Section{Title: title, Uncompared: title == titles[diff.NotRun] || title == titles[diff.Appeared]},
			)
		}
		sections[at].Changes = append(sections[at].Changes, Change{c, changeFacts(d, c)})
	}
	return sections
}

// MixWords says who does what in a mix.
func MixWords(d *diff.Diff, mix diff.Mix) string {
	older, newer := d.Before, d.After
	if len(d.Versions) > 0 {
		older, newer = "the older of two neighbours", "the newer of two neighbours"
	}
	switch mix {
	case diff.OldThenNew:
		return older + " writes, then " + newer + " reads or writes"
	case diff.NewThenOld:
		return newer + " writes, then " + older + " reads or writes"
	case diff.BothThenOther:
		return "both write, then another engine reads or writes"
	}
	return ""
}

// FaultLines says where each fault of a series of versions starts and ends.
func FaultLines(d *diff.Diff) (lines []string) {
	for _, span := range d.Faults {
		var turns []string
		was := ""
		for _, id := range d.Versions {
			is := "not tested"
			if slices.Contains(span.Shows, id) {
				is = "shows"
			} else if slices.Contains(span.Passes, id) {
				is = "passes"
			}
			if _, version, _ := strings.Cut(id, "@"); is != was {
				turns, was = append(turns, is+" from "+version), is
			}
		}
		c := span.Example
		what := cmp.Or(c.Known, judge.Summary(c))
		lines = append(lines, fmt.Sprintf("%s (%s in %s): %s", what, c.Outcome, c.Scenario, strings.Join(turns, ", ")))
	}
	return lines
}

// FaultsTitle heads FaultLines.
const FaultsTitle = "Where each fault starts and ends"

// PairWords says what became of an engine.
func PairWords(p diff.Pair) string {
	switch {
	case p.Before == "":
		return p.After + " was added"
	case p.After == "":
		return p.Before + " was dropped"
	}
	return p.Before + " → " + p.After
}

// EngineLines says what became of each engine, other than one whose two versions are what is compared.
func EngineLines(d *diff.Diff) (lines []string) {
	for _, pair := range d.Engines {
		if pair.Before != d.Before {
			lines = append(lines, PairWords(pair))
		}
	}
	if len(d.Unchanged) > 0 {
		lines = append(lines, "On both sides: "+strings.Join(d.Unchanged, ", "))
	}
	return lines
}

// Outcomes gives a change's outcomes: "ok → refused".
func (c Change) Outcomes() string {
	word := func(cell *results.Cell) string {
		if cell == nil {
			return "absent"
		}
		return string(cell.Outcome)
	}
	return word(c.Before) + " → " + word(c.After)
}

func changeFacts(d *diff.Diff, c diff.Change) []Fact {
	cell := c.Shown()
	where := fmt.Sprintf("%s, step %d", cell.Scenario, cell.Step)
	if len(cell.Roles) > 0 {
		where += ", with " + strings.ReplaceAll(cell.Roles.String(), ",", ", ")
	}
	facts := []Fact{{"mix", MixWords(d, c.Mix)}, {"where", where}}
	if c.Kind == diff.Changed && c.Before != nil && c.Before.Outcome.Fails() {
		facts = append(facts, Fact{"before", judge.Summary(c.Before)},
			Fact{"old error", prose.FirstLine(c.Before.Error, 300)})
	}
	facts = append(facts, cellFacts(cell)...)
	if c.Cause != nil {
		cause := fmt.Sprintf("%s's %s is %s", c.Cause.Engine, c.Cause.Operation, c.Cause.Outcome)
		if c.Cause.Outcome.Fails() {
			cause = judge.Summary(c.Cause)
		}
		facts = append(facts, Fact{"follows", fmt.Sprintf("step %d, where %s", c.Cause.Step, cause)})
	}
	facts = append(facts, Fact{"known as", cell.Known},
		Fact{"seen in", extent(results.Finding{Cells: c.Cells, Scenarios: c.Scenarios, Flaky: c.Flaky})})
	return withText(facts)
}

// DiffConclusion is a comparison's last line.
func DiffConclusion(d *diff.Diff) string {
	// The counts are those of the lists, so that a reader can check one against the other.
	counts, others := map[string]int{}, ""
	for _, s := range Sections(d) {
		counts[s.Title] = len(s.Changes)
		if s.Title != "Fixed" && s.Title != "Changed symptom" {
			others += fmt.Sprintf("; %s: %d", strings.ToLower(s.Title), len(s.Changes))
		}
	}
	headline := cmp.Or(map[int]string{
		results.StatusFindings:  "REGRESSED: " + prose.Count(d.Regressions(), "regression"),
		results.StatusCannotSay: "COULD NOT TELL: " + prose.Count(len(d.Gaps), "gap") + " in the comparison",
	}[d.Status], "NO REGRESSION")
	return fmt.Sprintf("%s. %d fixed, %d changed symptom%s. Of %s tested on both sides, %d fail as before.",
		headline, counts["Fixed"], counts["Changed symptom"], others, prose.Count(d.Compared, "cell"), d.FailingOnBoth)
}

// Sides names the two sides of a comparison, each with its run's date and the version of icetrial that made it.
func Sides(d *diff.Diff) (before, after string) {
	describe := func(name string, started time.Time, version string) string {
		made := "no date recorded"
		if !started.IsZero() {
			made = started.UTC().Format("2006-01-02 15:04 UTC")
		}
		if version != "" {
			made += ", icetrial " + version
		}
		return name + " (" + made + ")"
	}
	// Versions of an engine are compared within one run.
	if len(d.Mixed) > 0 {
		return d.Before, describe(d.After, d.AfterStarted, d.AfterIcetrial)
	}
	return describe(d.Before, d.BeforeStarted, d.BeforeIcetrial), describe(d.After, d.AfterStarted, d.AfterIcetrial)
}
