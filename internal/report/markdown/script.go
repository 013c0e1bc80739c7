package markdown

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

var (
	runNamespace = regexp.MustCompile(`icetrial_[a-z0-9]{10}`)
	// forkName matches a run's namespace and the fork's name after it, however a dialect or a path joins them.
	forkName = regexp.MustCompile(runNamespace.String() + `(\W{1,6})t\d+\b`)
)

// oneTable makes every fork the table repro.t. A run forks the table at each step, so that cases can share their
// beginnings.
func oneTable(text string) string { return forkName.ReplaceAllString(text, "repro${1}t") }

type script struct {
	strings.Builder
	// snapshots holds the step that made each snapshot.
	snapshots map[int64]int
}

func (s *script) say(format string, args ...any) { fmt.Fprintf(s, format+"\n\n", args...) }

func (s *script) quote(text string) {
	s.say("%s", prose.Block(strings.TrimSpace(oneTable(text))))
}

// Script tells a finding's example as the statements that ran, on one table, for a bug report.
// It is Markdown, since one case mixes engines and languages. It is empty if the history lacks the example.
func Script(r *results.Results, h *history.History, f results.Finding) string {
	example := r.Cell(f.Example)
	if example == nil || h.Events[example.Event] == nil {
		return ""
	}
	s := &script{snapshots: map[int64]int{}}
	s.say("# %s", prose.Escape(f.Summary))
	if f.About != "" {
		s.say("%s", prose.Escape(f.About))
	}
	var services []string
	for _, service := range r.Services {
		services = append(services, prose.Code(service.ID))
	}
	s.say(
		"Run each step in its engine, against one Iceberg REST catalog with the namespace `repro` and its S3 store (here: %s). "+
			"The statements are those that ran, with the table named `repro.t` throughout.",
		strings.Join(services, ", "),
	)
	s.say("## Steps")
	last := 0
	// The catalog's cell shares its event with the write that it answered.
	sameEvent := func(a, b *results.Cell) bool { return a.Event != 0 && a.Event == b.Event }
	for _, cell := range slices.CompactFunc(r.LeadingTo(example), sameEvent) {
		if cell.Step > last+1 {
			s.say(
				"Before step %d, the scenario %s has a step that no engine runs: it marks a snapshot, or has the catalog present other metadata.",
				cell.Step,
				prose.Code(cell.Scenario),
			)
		}
		last = cell.Step
		// Of the reads, only the engine's own can bear on what it does next, through its cache.
		if e := h.Events[cell.Event]; e != nil && (cell.Operation != "read" || cell.Engine == example.Engine) {
			s.step(cell, e)
		}
	}
	s.outcome(example, h.Events[example.Event])
	s.say("## With icetrial")
	s.quote(f.Repeat)
	return strings.TrimRight(s.String(), "\n") + "\n"
}

func (s *script) step(cell *results.Cell, e *history.Event) {
	if e.Require != nil {
		var holds []string
		for _, what := range slices.Sorted(maps.Keys(e.Require.Want)) {
			holds = append(holds, fmt.Sprintf("%s: %d", prose.Escape(what), e.Require.Have[what]))
		}
		s.say("The table now has %s.", strings.Join(holds, ", "))
		return
	}
	number := strconv.Itoa(cell.Step)
	if cell.Part > 0 {
		number += "." + strconv.Itoa(cell.Part)
	}
	s.say("### %s. %s, in %s", number, prose.Escape(cell.Operation), prose.Code(cell.Engine))
	switch {
	case cell.Part > 0:
		s.say("This commits while the commit of step %d is held back.", cell.Step)
	case cell.Capability == vocab.Race:
		s.say(
			"Hold this statement's commit request back from the catalog until the steps numbered %d.1 and up have committed.",
			cell.Step,
		)
	}
	var statements []string
	if e.Write != nil {
		statements = []string{report.Sent(e.Write.Call)}
	} else if e.Read != nil {
		statements = []string{report.Sent(e.Read.Rows.Call), report.Sent(e.Read.Count.Call)}
	}
	for _, statement := range slices.Compact(statements) {
		if statement != "" {
			s.quote(statement)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(s.snapshots)) {
		if strings.Contains(strings.Join(statements, " "), strconv.FormatInt(id, 10)) {
			s.say("Snapshot %d is the one that step %d made; put the id from your own table in its place.",
				id, s.snapshots[id])
		}
	}
	if w := e.Write; w != nil && w.Layout != nil && w.Layout.Snapshot > 0 {
		s.snapshots[w.Layout.Snapshot] = cmp.Or(s.snapshots[w.Layout.Snapshot], cell.Step)
	}
}

func (s *script) outcome(cell *results.Cell, e *history.Event) {
	var expected, seen []string
	var findings []history.AuditFinding
	switch w, r := e.Write, e.Read; {
	case e.Forbidden != "":
		expected = append(expected, "The engine refuses, and leaves the table as it is: "+prose.Escape(e.Forbidden)+".")
	case w != nil && len(w.Model) > 0:
		expected = append(
			expected,
			fmt.Sprintf("The write succeeds, and leaves a valid v%d table of %s.", w.VersionWanted,
				prose.Count(int(w.Model[0].Count), "row")),
		)
	case r != nil && r.Files != nil:
		expected = append(
			expected,
			fmt.Sprintf("The read gives the %s that the files hold for it.", prose.Count(int(r.Files.Count), "row")),
		)
	}
	if w := e.Write; w != nil {
		findings = w.Findings
		if w.Files != nil {
			seen = append(
				seen,
				fmt.Sprintf("The table is v%d, and its files hold %s.",
					w.VersionAfter, prose.Count(int(w.Files.Count), "row")),
			)
		}
	} else if r := e.Read; r != nil && r.Rows.Witness != nil {
		seen = append(seen, fmt.Sprintf("It gave %s.", prose.Count(int(r.Rows.Witness.Count), "row")))
	}
	s.say("## Expected\n\n%s", strings.Join(expected, " "))
	s.say("## Seen\n\nStep %d is %s. %s", cell.Step, prose.Code(string(cell.Outcome)), strings.Join(seen, " "))
	s.rows("Missing", cell.Missing, cell.MissingCount)
	s.rows("There, and should not be", cell.Unexpected, cell.UnexpectedCount)
	for _, text := range []string{cell.Error, cell.Detail} {
		if text != "" {
			// A message may name the table and its namespace apart.
			text = regexp.MustCompile(`\b`+regexp.QuoteMeta(cmp.Or(e.Table, "t"))+`\b`).
				ReplaceAllString(oneTable(text), "t")
			s.quote(runNamespace.ReplaceAllString(text, "repro"))
		}
	}
	for _, f := range findings {
		if slices.Contains(cell.Rules, f.Rule) {
			s.say(
				"- %s (%s) in %s: expected %s; found %s",
				prose.Code(f.Rule),
				prose.Escape(f.Level),
				prose.Code(strings.TrimSpace(oneTable(f.File)+" "+f.Field)),
				prose.Code(oneTable(f.Expected)),
				prose.Code(oneTable(f.Found)),
			)
		}
	}
	if len(cell.Readers) > 0 {
		s.say("Afterwards, %s.", prose.Escape(report.Readers(cell.Readers)))
	}
	if cell.OnV2 != "" {
		s.say("The same steps on a table that stays v2: %s.", prose.Escape(report.OnV2(cell)))
	}
	if cell.Flaky {
		s.say("A second try on a fresh table gave another result (%s).", cell.Rerun)
	}
}

func (s *script) rows(title string, rows []table.Row, count int) {
	if count == 0 {
		return
	}
	s.say("%s (%s):", title, prose.Count(count, "row"))
	var lines []string
	for _, row := range rows {
		lines = append(lines, row.String())
	}
	if count > len(rows) {
		lines = append(lines, fmt.Sprintf("(%d not shown)", count-len(rows)))
	}
	s.quote(strings.Join(lines, "\n"))
}
