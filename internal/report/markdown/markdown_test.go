package markdown

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/report/reporttest"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/diff"
	"github.com/icetrial/icetrial/internal/vocab"
)

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, text)
		}
	}
}

func TestAScriptTellsTheCaseOnOneTable(t *testing.T) {
	r, h := reporttest.Run(t)
	names := map[string]bool{}
	for _, f := range r.Findings {
		script := Script(r, h, f)
		if fork := regexp.MustCompile(`icetrial_\w+|\bt\d+\b`).
			FindString(script); fork != "" || script == "" ||
			names[report.ScriptName(f)] {
			t.Errorf("%s is empty, shares its name, or still names %q", report.ScriptName(f), fork)
		}
		names[report.ScriptName(f)] = true
	}
	inOrder(
		t,
		Script(r, h, results.Finding{Example: reporttest.SiblingVector}),
		"1. create, in `spark@4.1.2+1.12.0`",
		"CREATE TABLE `iceberg`.`repro`.`t`",
		"s3://icetrial/repro/t'",
		"4. upgrade",
		"5. delete, in `trino@483`",
		`DELETE FROM "iceberg"."repro"."t" WHERE "id" IN (1, 11)`,
		"7. delete, in `duckdb@1.5.5`",
		"## Expected",
		"5 rows",
		"## Seen",
		"6 rows",
		`["11","Oslo"]`,
		"dv-kept",
	)
	name := report.ScriptName(results.Finding{Engine: "e@1", ID: "e:../../x"})
	if filepath.Dir(name) != report.ScriptFolder {
		t.Errorf("%s leaves its folder", name)
	}
}

func TestAScriptExplainsRacesAndSnapshots(t *testing.T) {
	r, h := reporttest.Run(t)
	example := r.Cell(reporttest.SiblingVector)
	example.Capability = vocab.Race
	h.Events[example.Event].Write.Call = history.Call{Statement: "ROLLBACK TO 3725399525325924821"}
	inOrder(t, Script(r, h, results.Finding{Example: example.ID}),
		"Hold this statement's commit", "is the one that step 3 made")
}

func TestMarkupStaysText(t *testing.T) {
	r, h := reporttest.MarkedUp(t)
	healthy, _ := reporttest.MarkedUp(t)
	for i := range healthy.Cells {
		healthy.Cells[i].Outcome = results.OK
	}
	d := diff.Runs(reporttest.Markup, healthy, "b", r)
	var terminal bytes.Buffer
	if err := text.NewTerminal(&terminal).
		Run(r, "out"); err != nil || text.NewTerminal(&terminal).Diff(d) != nil ||
		strings.Contains(terminal.String(), "\x1b") {
		t.Errorf("an escape reached the terminal, or it failed: %v", err)
	}
	pages := []string{Run(r), Diff(d)}
	for _, f := range r.Findings {
		pages = append(pages, Script(r, h, f))
	}
	for _, page := range pages {
		live := outsideCode(page)
		if strings.ContainsAny(live, "<`") || strings.Contains(live, "](") ||
			!strings.Contains(page, "window.ran") {
			t.Errorf("markup is live, or lost:\n%s", live)
		}
	}
}

// outsideCode returns the Markdown without its escaped characters, code spans and fenced blocks.
func outsideCode(text string) string {
	var out strings.Builder
	for text != "" {
		fence := text[:len(text)-len(strings.TrimLeft(text, "`"))]
		runs := regexp.MustCompile("`+").FindAllStringIndex(text, -1)
		end := slices.IndexFunc(runs, func(run []int) bool { return run[0] > 0 && run[1]-run[0] == len(fence) })
		switch {
		case text[0] == '\\':
			text = text[2:]
		case end >= 0:
			text = text[runs[end][1]:]
		default:
			out.WriteByte(text[0])
			text = text[1:]
		}
	}
	return out.String()
}

func TestMarkdownKeepsItsAnswerWithinTheLimit(t *testing.T) {
	r, _ := reporttest.Run(t)
	fresh := r.Findings[len(r.Findings)-1]
	r.Findings[0].Known = "old"
	r.Findings = append(slices.Repeat(r.Findings[:1], 500), fresh)
	text := Run(r)
	if len(text) > 65_536 {
		t.Errorf("it has %d bytes", len(text))
	}
	inOrder(
		t,
		text,
		"FAILED: 1 new finding",
		"| delete |",
		"### New findings",
		prose.Escape(fresh.Summary),
		"### Known faults",
		"left out to fit",
	)
}

func TestTheCompatibilityTableReplacesOnlyItself(t *testing.T) {
	r, _ := reporttest.Run(t)
	path := filepath.Join(t.TempDir(), "README.md")
	renew := func(text string) (string, error) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		renewed, err := WithCompatibility(path, r)
		return string(renewed), err
	}
	once, _ := renew("head\n" + tableStart + "\nstale\n" + tableEnd + "\ntail\n")
	inOrder(t, once, "head\n", "| trino 483 | safe | safe | safe | **unsafe (worse on v3)**", "| duckdb ", "\ntail\n")
	if twice, _ := renew(once); twice != once || strings.Contains(once, "stale") {
		t.Errorf("it keeps changing:\n%s", twice)
	}
	if _, err := renew("no markers"); err == nil {
		t.Error("a file with no markers was accepted")
	}
}
