//go:build integration

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/report/browsertest"
	"github.com/icetrial/icetrial/internal/results"
)

// printsItsDecisionOnOnePage looks at the page that an approver signs.
func (r rehearsed) printsItsDecisionOnOnePage(t *testing.T) {
	t.Run("its decision prints on one page", func(t *testing.T) {
		b := browsertest.Start(t)
		b.VisitFile(filepath.Join(r.dir, evidence.ReportFile))
		b.Until(`document.querySelector("h1").textContent.startsWith(arguments[0])`, r.Verdict.Verdict.Label())
		for _, text := range []string{"What was tested", "What was not", "Signature"} {
			b.Sees("#decision", text)
		}
		for _, c := range r.Tables[0].Conditions {
			b.Sees("#decision", c.Text)
		}
		if r.status == 1 {
			b.Sees("#decision", "Who must act")
		}
		b.Eval(`document.getElementById("details").remove()`)
		if pages := b.PrintedPages(); pages != 1 {
			t.Errorf("it takes %d", pages)
		}
	})
}

// The two runs differ only in the engine that writes, so the second has a finding that the first lacks.
func TestPagesOfRealRuns(t *testing.T) {
	b, nights := browsertest.Start(t), t.TempDir()
	night := func(name string, flags ...string) ran {
		args := slices.Concat([]string{"run", "--out", filepath.Join(nights, name)}, light, flags)
		return finish(t, command(t, args...), 0)
	}
	first := night("first", "--scenario=first-commit-insert", "--role=first=iceberg-go")
	second := night("second", "--scenario=first-commit-insert")

	b.Run("the command in a timeline repeats its finding", func(b *browsertest.Browser) {
		b.VisitFile(filepath.Join(second.dir, "report.html"))
		b.Press("/repeated-row-ids")
		b.Until(`all(".finding").filter(f => f.checkVisibility()).length === 1`)
		b.Click(".finding:not([hidden]) summary")
		b.Click(".finding:not([hidden]) .button")
		b.Sees("#repeat", "icetrial run")
		id := b.Eval(`new URLSearchParams(location.hash.slice(1)).get("cell")`).(string)
		line, out := b.Eval(`byId("repeat").textContent`).(string), t.TempDir()
		shell := command(t)
		shell.Path = "/bin/sh"
		shell.Args = []string{
			"sh",
			"-c",
			`"$0"` + strings.TrimPrefix(line, "icetrial") + ` "$@"`,
			binary,
			"--runtime=process",
			"--out",
			out,
		}
		again := finish(b.T, shell, 0)
		same := func(c results.Cell) bool {
			return c.ID == id && c.Outcome == results.Corrupt && c.Known == "repeated-row-ids"
		}
		if !slices.ContainsFunc(again.Cells, same) {
			b.T.Errorf("%s did not repeat %s:\n%s", line, id, again.stdout)
		}
	})

	b.Run("a comparison tells what was not run from what changed", func(b *browsertest.Browser) {
		out := t.TempDir()
		if compared := start(t, command(t, "diff", second.dir, first.dir, "--out", out))(); compared.status != 3 {
			b.T.Errorf("status %d:\n%s%s", compared.status, compared.stdout, compared.stderr)
		}
		b.VisitFile(filepath.Join(out, "diff.html"))
		b.Sees("header", second.Run.Started.UTC().Format("2006-01-02"))
		b.Sees("#findings > p", "No cell changed.")
		b.Sees("#findings h2", "What could not be compared")
		b.Click(".finding summary")
		b.Click(".finding .actions a")
		b.Sees("#case", "duckdb")
	})

	b.Run("the history says when a finding was first seen", func(b *browsertest.Browser) {
		if reported := start(t, command(t, "report", nights))(); reported.status != 0 {
			b.T.Fatal(reported.stderr)
		}
		b.VisitFile(filepath.Join(nights, "history.html"))
		b.Sees(".trend tr:has(.appeared) th", "repeated-row-ids")
		b.Sees(".trend tr:has(.appeared) th", "first seen "+second.Run.Started.UTC().Format("2006-01-02 15:04"))
		b.Click(".run h3 a")
		b.Sees(".card", "duckdb")
	})
}
