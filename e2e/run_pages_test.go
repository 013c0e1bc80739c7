//go:build integration

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/report/browsertest"
	"github.com/icetrial/icetrial/internal/results"
)

// On the second night a setting breaks DuckDB's insert, and two known faults are tested for the first time.
// On the third the setting is gone.
func TestPagesOfRealRuns(t *testing.T) {
	b, nights := browsertest.Start(t), t.TempDir()
	rowGroups, err := filepath.Abs("testdata/row-groups.yaml")
	must(t, err)
	config := filepath.Join(t.TempDir(), "team.yaml")
	must(t, os.WriteFile(config, []byte("engines: {duckdb: {settings: {preserve_insertion_order: true}}}\n"), 0o600))
	night := func(name string, status int, flags ...string) ran {
		args := slices.Concat([]string{"run", "--out", filepath.Join(nights, name), "--scenario", rowGroups},
			light, flags)
		return finish(t, command(t, args...), status)
	}
	first := night("first", 0)
	second := night("second", 1, "--config", config,
		"--scenario=first-commit-insert", "--scenario=drop-former-partition-source")
	third := night("third", 0)
	page := filepath.Join(second.dir, "report.html")

	b.Run("a run's page", func(b *browsertest.Browser) { readsTheRunsPage(b, page) })
	b.Run("the command in a timeline repeats its finding", func(b *browsertest.Browser) { repeatsAFinding(b, page) })

	compare := func(b *browsertest.Browser, before, after string, status int) {
		out := t.TempDir()
		succeeds(b.T, status, "diff", before, after, "--out", out)
		b.VisitFile(filepath.Join(out, "diff.html"))
	}
	b.Run("a regression since the baseline", func(b *browsertest.Browser) {
		baseline := t.TempDir()
		succeeds(b.T, 0, "baseline", first.dir, "--out", baseline)
		compare(b, baseline, second.dir, 1)
		b.Sees("h1", "REGRESSED: 1 regression")
		b.Sees("header", first.Run.Started.UTC().Format("(2006-01-02 15:04 UTC, icetrial ")+first.Run.Icetrial)
		b.Sees(".lead", "On both sides: iceberg-go@")
		b.Sees(".finding[open]", "preserve_insertion_order")
		b.FitsAPhone()
		b.Click(".finding[open] .button")
		b.Sees(".chosen .statement", "INSERT INTO")
	})
	b.Run("a fixed fault, apart from what was not run", func(b *browsertest.Browser) {
		compare(b, second.dir, third.dir, 3)
		b.Sees(".group h3", "Fixed (1)")
		b.Sees("#findings h2", "What could not be compared")
		b.Click(".finding summary")
		b.Click(".finding .actions a:last-child")
		b.Sees(".chosen", "refused")
	})
	b.Run("the history tells what appeared from what was first tested", func(b *browsertest.Browser) {
		succeeds(b.T, 0, "report", nights)
		b.VisitFile(filepath.Join(nights, "history.html"))
		b.Until(`document.querySelectorAll(".trend .appeared").length === 1`)
		b.Sees(".trend tr:has(.appeared):has(.gone) th", "row-groups, step 2")
		b.Sees(".trend tr:has(.first-tested) th", "repeated-row-ids")
		b.Sees(".trend tr:has(.first-tested) th", "first seen "+second.Run.Started.UTC().Format("2006-01-02 15:04"))
		b.FitsAPhone()
		b.Click(".trend tr:has(.appeared) th a")
		b.Sees(".chosen", "preserve_insertion_order")
	})
}

func succeeds(t testing.TB, status int, args ...string) {
	t.Helper()
	if r := start(t, command(t, args...))(); r.status != status {
		t.Fatalf("%q ended with status %d, not %d:\n%s%s", args, r.status, status, r.stdout, r.stderr)
	}
}

func openFinding(b *browsertest.Browser, page, words string) {
	b.VisitFile(page)
	b.Press("/" + words)
	b.Until(`all(".finding").filter(f => f.checkVisibility()).length === 1`)
	b.Click(".finding:not([hidden]) summary")
}

func readsTheRunsPage(b *browsertest.Browser, page string) {
	b.VisitFile(page)
	b.OnScreen(".finding .tag.strong")
	b.AsPrinted(func() {
		b.Sees(".finding dd", "preserve_insertion_order")
		b.Until(
			`!document.querySelector("nav").checkVisibility() && document.documentElement.scrollWidth <= innerWidth`,
		)
	})

	// The run tried no remedy, and did not hit sibling-vector.
	openFinding(b, page, "repeated-row-ids")
	b.Sees(".finding dd", "Let another engine make the first commit")
	b.Sees(".card li", "sibling-vector damages the table")
	b.OnAPhone(func() {
		b.Click(".card a[href$=sibling-vector]")
		b.OnScreen(":focus [data-label=Harm]")
		b.OnScreen(":focus [data-label=Remedy]")
		b.Sees(":focus [data-label=Remedy]", "Compact the table")
		b.Until(`all("nav a").every(a => a.offsetHeight < 30)`)
		b.Sees("#matrix .swipe", "sideways")
	})

	openFinding(b, page, "crashed duckdb dies")
	b.Click(".finding:not([hidden]) .button")
	b.Sees(".chosen .statement", "SELECT ")
	b.OnScreen("#case button")
}

func repeatsAFinding(b *browsertest.Browser, page string) {
	openFinding(b, page, "repeated-row-ids")
	b.Click(".finding:not([hidden]) .button")
	b.Sees("#repeat", "icetrial run")
	id := b.Eval(`new URLSearchParams(location.hash.slice(1)).get("cell")`).(string)
	line, out := b.Eval(`byId("repeat").textContent`).(string), b.T.TempDir()
	shell := command(b.T)
	shell.Path = "/bin/sh"
	script := `"$0"` + strings.TrimPrefix(line, "icetrial") + ` "$@"`
	shell.Args = []string{"sh", "-c", script, binary, "--runtime=process", "--out", out}
	again := finish(b.T, shell, 0)
	same := func(c results.Cell) bool {
		return c.ID == id && c.Outcome == results.Corrupt && c.Known == "repeated-row-ids"
	}
	if !slices.ContainsFunc(again.Cells, same) {
		b.T.Errorf("%s did not repeat %s:\n%s", line, id, again.stdout)
	}
}
