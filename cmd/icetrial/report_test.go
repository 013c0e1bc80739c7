package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/report/reporttest"
	"github.com/icetrial/icetrial/internal/results"
)

// storeRecordedRun puts the recorded run in dir, after edit has had its way with the results.
func storeRecordedRun(t *testing.T, dir string, edit func(*results.Results), replacements ...string) {
	t.Helper()
	r, h := reporttest.Run(t, replacements...)
	edit(r)
	if err := errors.Join(os.MkdirAll(dir, 0o777), r.Write(dir)); err != nil {
		t.Fatal(err)
	}
	file, err := os.Create(filepath.Join(dir, history.FileName))
	if err != nil || h.Encode(file) != nil {
		t.Fatal("cannot store the history", err)
	}
}

func TestCommandsOnStoredRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	storeRecordedRun(t, "results/monday", func(r *results.Results) {
		r.Cell(reporttest.SiblingVector).Outcome, r.Findings = results.OK, r.Findings[:0]
	})
	storeRecordedRun(t, "results/tuesday", func(*results.Results) {}, "1.5.5", "1.5.6", "2026-12-25T", "2026-12-26T")
	storeRecordedRun(t, "shard", func(r *results.Results) { r.Run.Shard = "1/2" })
	storeRecordedRun(t, "cut", func(r *results.Results) { r.Gaps = []string{"The run was cut short."} })
	storeRecordedRun(t, "killed", func(*results.Results) {})
	storeRecordedRun(t, "evidence", func(*results.Results) {})
	if err := errors.Join(
		os.Remove("killed/results.json"),
		os.Mkdir("empty", 0o777),
		os.WriteFile("evidence/verdict.json", []byte(`{"format": 1, "verdict": "no-go"}`), 0o666),
		os.WriteFile("README.md", []byte("<!-- compatibility: start --><!-- compatibility: end -->"), 0o666),
	); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		command     string
		status      int
		says, makes string
	}{
		{"baseline shard", 2, "join the shards", ""},
		{"baseline cut", 2, "an incomplete run", ""},
		{"baseline results/monday --out cut", 2, "holds a run", ""},
		{"baseline results/monday --readme README.md", 0, "545 cells", "results/baseline/results.json.gz"},
		{"diff results/baseline results/monday", 0, "NO REGRESSION", ""},
		{"diff results/baseline results/tuesday --out out", 1, "ok → corrupt duckdb@1.5.6's delete on v3 brought back", "out/diff.html"},
		{"diff results/tuesday results/monday/results.json --markdown", 0, "### Fixed", ""},
		{"diff results/tuesday cut --json", 3, `"status": 3`, ""},
		{"diff results/tuesday empty", 2, "does not exist", ""},
		{"diff README.md cut", 2, "not a results file", ""},
		{"report results/tuesday", 0, "FAILED", "results/tuesday/junit.xml"},
		{"report results/baseline --out site", 0, "On v3", "site/report.html"},
		{"report killed", 0, "FAILED", "killed/findings"},
		{"report evidence", 2, "sealed", ""},
		{"report evidence --out copy", 0, "FAILED", "copy/rehearsal.html"},
		{"report results", 0, "history of 2 runs", "results/history.html"},
		{"report empty", 2, "neither", ""},
		{"compare duckdb 1.5.5 1.5.5", 2, "given twice", ""},
		{"compare duckbd 1 2", 2, `did you mean "duckdb"`, ""},
		{"compare duckdb 1.5.3 1.5.5 --role writer=duckdb@1.5.3", 2, "one version", ""},
		{"version", 0, "icetrial ", ""},
	} {
		var out bytes.Buffer
		root := newRoot()
		root.SetArgs(strings.Fields(c.command))
		root.SetOut(&out)
		err := root.Execute()
		said := fmt.Sprint(&out, err)
		if statusOf(err) != c.status || !strings.Contains(said, c.says) ||
			!publish.Has(".", c.makes) {
			t.Errorf("%s: want status %d, %q and the file %q; got %d and:\n%s",
				c.command, c.status, c.says, c.makes, statusOf(err), said)
		}
	}
}
