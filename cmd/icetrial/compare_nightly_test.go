//go:build integration && nightly

package main

import (
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/internal/report/browsertest"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/diff"
)

func TestANewVersionRefusesWhatTheOldOneDeletedFrom(t *testing.T) {
	out, root := t.TempDir(), newRoot()
	root.SetArgs(
		[]string{
			"compare",
			"duckdb",
			"1.5.3",
			"1.5.5",
			"--engine",
			"duckdb",
			"--scenario",
			"created-as-v3",
			"--runtime",
			"process",
			"--out",
			out,
		},
	)
	root.SetOut(io.Discard)
	runErr := root.Execute()
	d, err := diff.Read(filepath.Join(out, diff.FileName))
	if err != nil {
		t.Fatal(runErr, err)
	}
	refused := func(c diff.Change) bool {
		return c.Regression && c.Mix == diff.OldThenNew && c.After.Operation == "read" &&
			c.After.Outcome == results.Refused
	}
	if d.Status != statusFindings || !slices.ContainsFunc(d.Changes, refused) {
		t.Errorf("got %+v", d)
	}
	browsertest.Start(t).Run("its page leads from the regression to the refusal", func(b *browsertest.Browser) {
		b.VisitFile(filepath.Join(out, "diff.html"))
		b.Sees("h1", "REGRESSED")
		b.Until(`all(".finding").length === arguments[0]`, len(d.Changes))
		b.Click(".finding[open] .button")
		b.Sees(".chosen", "duckdb@1.5.5")
		b.Sees(".chosen", "refused")
	})
}
