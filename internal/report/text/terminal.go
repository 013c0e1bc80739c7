// Package text renders reports for a terminal or a pipe.
package text

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/results"
)

// Terminal writes text for a terminal or a pipe. Colour only ever repeats what the words say.
type Terminal struct {
	out    io.Writer
	colour bool
	err    error
}

// NewTerminal uses colour only on a terminal, and not if NO_COLOR is set.
func NewTerminal(out io.Writer) *Terminal {
	file, ok := out.(*os.File)
	colour := ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &Terminal{out: out, colour: colour}
}

// line writes one line from parts that prose.Plain or paint has made safe.
func (t *Terminal) line(parts ...string) {
	if t.err == nil {
		_, t.err = fmt.Fprintln(t.out, strings.TrimRight(strings.Join(parts, ""), " "))
	}
}

func (t *Terminal) heading(title string) {
	t.line()
	t.line(t.paint("", title))
}

// paint makes text plain and gives it an outcome's colour: bold for the empty one, and no colour for n/a.
func (t *Terminal) paint(outcome results.Outcome, text string) string {
	text = prose.Plain(text)
	if !t.colour || outcome == results.NotApplicable {
		return text
	}
	code := "2"
	switch {
	case outcome == "":
		code = "1"
	case outcome.Silent():
		code = "1;31"
	case outcome.Fails():
		code = "33"
	case outcome == results.Inconclusive:
		code = "35"
	case outcome == results.OK:
		code = "32"
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Run writes the matrix, then the findings, worst first, then the conclusion.
func (t *Terminal) Run(r *results.Results, folder string) error {
	t.matrix(report.NewMatrix(r))
	if len(r.Findings) > 0 {
		t.heading("Findings, worst first")
	}
	for i, f := range r.Findings {
		t.finding(r, i+1, f)
	}
	for _, line := range report.StaleLines(r) {
		t.line()
		t.line(t.paint(results.Refused, "fixed?"), " ", prose.Plain(line))
	}
	t.cards(report.Cards(r))
	t.list("What gets worse on v3", r.GetsWorse)
	t.list("What this run could not tell", r.Gaps)
	t.line()
	t.line(
		prose.Plain(
			fmt.Sprintf("%s in %.0f s: %s. Results and report.html are in %s",
				prose.Count(len(r.Cells), "cell"), r.Run.Seconds, report.OutcomeCounts(r), folder),
		),
	)
	t.line(t.paint("", report.Conclusion(r)))
	return t.err
}

// cards come near the end, which is what stays on the screen.
func (t *Terminal) cards(cards []report.Card) {
	var lines []string
	for _, card := range cards {
		var ratings []string
		for _, work := range card.Work {
			ratings = append(ratings, work.Kind+": "+work.Brief())
		}
		lines = append(lines, fmt.Sprintf("%s (%s). %s", card.ID, card.Count(), strings.Join(ratings, "; ")))
	}
	t.list("Work on v3; report.html has the faults", lines)
}

// finding writes one numbered finding.
func (t *Terminal) finding(r *results.Results, number int, f results.Finding) {
	label := "new"
	if f.Known != "" {
		label = "known: " + f.Known
	}
	t.line()
	t.line(
		fmt.Sprintf("%2d. ", number),
		t.paint(f.Outcome, string(f.Outcome)),
		" ",
		t.paint("", report.Title(r, f)),
		" ",
		prose.Plain("["+label+"]"),
	)
	t.facts(report.Facts(r, f))
}

func (t *Terminal) facts(facts []report.Fact) {
	for _, fact := range facts {
		t.line("    ", t.paint(results.Blocked, fmt.Sprintf("%-11s", fact.Label)), prose.Plain(fact.Text))
	}
}

func (t *Terminal) list(title string, lines []string) {
	if len(lines) > 0 {
		t.heading(title)
	}
	for _, line := range lines {
		t.line("  ", prose.Plain(line))
	}
}

// matrix writes engines against capabilities. It shows v2 only where that fails too, to stay narrow.
func (t *Terminal) matrix(m *report.Matrix) {
	type entry struct {
		text    string
		outcome results.Outcome
	}
	grid := [][]entry{{{text: "On v3"}}, {{}}}
	for _, engine := range m.Engines {
		grid[0] = append(grid[0], entry{text: engine.Name})
		grid[1] = append(grid[1], entry{engine.Version, results.Blocked})
	}
	var somePassed, failsOnV2 bool
	for _, capability := range m.Shown() {
		row := []entry{{capability, results.NotApplicable}}
		for _, engine := range m.Engines {
			pair := m.At(capability, engine.ID)
			text := cmp.Or(string(pair.V3.Outcome), "-")
			if pair.V3.Failed > 0 && pair.V3.Passed > 0 {
				text, somePassed = text+"~", true
			}
			if pair.V2.Failed > 0 {
				text, failsOnV2 = text+"*", true
			}
			row = append(row, entry{text, cmp.Or(pair.V3.Outcome, results.Blocked)})
		}
		grid = append(grid, row)
	}
	widths := make([]int, len(grid[0]))
	for _, row := range grid {
		for c, e := range row {
			widths[c] = max(widths[c], utf8.RuneCountInString(e.text))
		}
	}
	for _, row := range grid {
		var parts []string
		for c, e := range row {
			padding := strings.Repeat(" ", widths[c]+2-utf8.RuneCountInString(e.text))
			parts = append(parts, t.paint(e.outcome, e.text), padding)
		}
		t.line(parts...)
	}
	if somePassed {
		t.line(t.paint(results.Blocked, "~ in some cases; in others it passed"))
	}
	if failsOnV2 {
		t.line(t.paint(results.Blocked, "* it has failures on v2"))
	}
}
