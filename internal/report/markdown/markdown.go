// Package markdown renders reports for pull requests, job summaries and bug reports.
package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/diff"
)

// sizeLimit leaves room under GitHub's 65,536 characters for a comment. A job summary may be longer.
const sizeLimit = 60_000

// document gathers blocks, and drops those that would pass the limit.
type document struct {
	strings.Builder
	dropped int
}

func (m *document) block(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if m.dropped > 0 || m.Len()+len(text) > sizeLimit {
		m.dropped++
		return
	}
	m.WriteString(strings.TrimRight(text, "\n") + "\n\n")
}

func (m *document) list(title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	const shown = 20
	var items strings.Builder
	for _, line := range lines[:min(len(lines), shown)] {
		items.WriteString("- " + prose.Code(prose.FirstLine(line, 400)) + "\n")
	}
	if len(lines) > shown {
		fmt.Fprintf(&items, "- and %d more\n", len(lines)-shown)
	}
	m.block("### %s\n\n%s", title, items.String())
}

func (m *document) facts(heading string, facts []report.Fact) {
	var items strings.Builder
	for _, fact := range facts {
		text := prose.Code(fact.Text)
		if slices.Contains([]string{"on v2", "seen in", "mix", "readers", "about"}, fact.Label) {
			text = prose.Escape(fact.Text)
		}
		fmt.Fprintf(&items, "- %s: %s\n", fact.Label, text)
	}
	m.block("%s\n\n%s", heading, items.String())
}

func (m *document) finish(page string) string {
	if m.dropped > 0 {
		fmt.Fprintf(m, "%s left out to fit GitHub's size limit; %s has them all.\n",
			prose.Count(m.dropped, "more section"), page)
	}
	return strings.TrimRight(m.String(), "\n") + "\n"
}

// Run renders a run for a pull request or a job summary.
func Run(r *results.Results) string {
	var m document
	headline, rest, _ := strings.Cut(report.Conclusion(r), ". ")
	m.block(
		"## icetrial: %s\n\n%s %s: %s.",
		prose.Escape(headline), prose.Escape(rest), prose.Count(len(r.Cells), "cell"), report.OutcomeCounts(r),
	)
	m.list("What this run could not tell", r.Gaps)
	m.list("What gets worse on v3", r.GetsWorse)
	m.list("Known faults that no longer happen", report.StaleLines(r))
	cards := report.Cards(r)
	m.block("### Is my engine safe on v3?\n\n%s\n%s", cardTable(cards), ordinaryHarm(cards))
	m.block("### Cells on v3\n\n%s", matrixTable(report.NewMatrix(r)))
	// A new finding comes first here, since it is the reason that a job failed.
	for _, known := range []bool{false, true} {
		title := map[bool]string{false: "### New findings\n\n", true: "### Known faults\n\n"}[known]
		for _, f := range r.Findings {
			if (f.Known != "") == known {
				m.facts(
					fmt.Sprintf("%s**%s**: %s", title, f.Outcome, prose.Escape(report.Title(r, f))),
					append(report.Facts(r, f), report.Fact{Label: "id", Text: f.ID}),
				)
				title = ""
			}
		}
	}
	return m.finish("report.html")
}

// ordinaryHarm lists the faults that make an engine unsafe on an ordinary table.
func ordinaryHarm(cards []report.Card) (items string) {
	for _, card := range cards {
		for _, f := range card.Faults {
			if f.Outcome.Silent() && !f.Special {
				items += fmt.Sprintf("- %s, %s: %s\n", prose.Escape(card.Name), prose.Code(f.ID), prose.Escape(f.About))
			}
		}
	}
	return items
}

// matrixTable renders the matrix as a Markdown table, with its legend.
func matrixTable(m *report.Matrix) string {
	var out strings.Builder
	out.WriteString("| capability |")
	for _, engine := range m.Engines {
		fmt.Fprintf(&out, " %s %s |", prose.Escape(engine.Name), prose.Escape(engine.Version))
	}
	out.WriteString("\n|---|" + strings.Repeat("---|", len(m.Engines)) + "\n")
	for _, capability := range m.Shown() {
		out.WriteString("| " + capability + " |")
		for _, engine := range m.Engines {
			pair := m.At(capability, engine.ID)
			text := string(pair.V3.Outcome)
			switch {
			case text == "":
				text = "–"
			case pair.V3.Outcome.Silent():
				text = "**" + text + "**"
			}
			if pair.V3.Partly() {
				text += fmt.Sprintf(" %d/%d", pair.V3.Worst, pair.V3.Judged())
			}
			if pair.V2.Failed > 0 {
				text += " †"
			}
			out.WriteString(" " + text + " |")
		}
		out.WriteString("\n")
	}
	out.WriteString(
		"\nEach entry is the worst outcome on v3. Bold marks silent harm, 2/9 means that 2 of the 9 cells that passed or failed had that outcome, and † marks failures on v2.\n",
	)
	return out.String()
}

// Diff renders a comparison for a pull request or a job summary.
func Diff(d *diff.Diff) string {
	var m document
	headline, rest, _ := strings.Cut(report.DiffConclusion(d), ". ")
	before, after := report.Sides(d)
	m.block("## icetrial: %s\n\nFrom %s to %s. %s", headline, prose.Code(before), prose.Code(after), rest)
	var mixed []string
	for _, tally := range d.Mixed {
		mixed = append(
			mixed,
			fmt.Sprintf("%s: %d passed, %d failed", report.MixWords(d, tally.Mix), tally.Passed, tally.Failed),
		)
	}
	m.list("Engines", report.EngineLines(d))
	m.list("What this comparison could not tell", d.Gaps)
	m.list(report.FaultsTitle, report.FaultLines(d))
	m.list("Mixed-version cells", mixed)
	m.list("Notes", d.Notes)
	for _, section := range report.Sections(d) {
		title := "### " + section.Heading() + "\n\n"
		for _, c := range section.Changes {
			label := ""
			if c.Regression {
				label = " (regression)"
			}
			m.facts(title+"**"+prose.Escape(c.Outcomes())+"**: "+prose.Escape(c.Summary)+label, c.Facts)
			title = ""
		}
	}
	return m.finish("diff.html")
}
