//go:build integration

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/stack/stacktest"
)

func TestMainJob(t *testing.T) {
	r := run(t, 0, "--runtime=process")
	t.Log(r.stdout)
	r.check(
		t,
		want{
			scenario:   "shared-puffin-delete",
			step:       7,
			engine:     "duckdb",
			outcomes:   "corrupt",
			known:      "sibling-vector",
			unexpected: `[["11","Oslo"]]`,
			onV2:       results.OK,
		},
		want{scenario: "shared-puffin-delete", step: 7, engine: "spark", outcomes: "ok"},
		want{scenario: "shared-puffin-delete", step: 7, engine: "trino", outcomes: "ok"},
		want{
			scenario: "shared-puffin-expiry",
			step:     9,
			engine:   "trino",
			outcomes: "corrupt",
			known:    "expiry-loses-puffin",
			rule:     "file-exists",
			onV2:     results.OK,
		},
		want{scenario: "shared-puffin-expiry", step: 9, engine: "spark", outcomes: "ok"},
		want{
			scenario: "deletes-survive-upgrade",
			step:     6,
			engine:   "iceberg-go",
			outcomes: "corrupt",
			known:    "forgotten-position-deletes",
			rule:     "dv-merges-position-deletes",
		},
		want{
			scenario: "first-commit-insert",
			step:     4,
			engine:   "duckdb",
			outcomes: "corrupt",
			known:    "repeated-row-ids",
			rule:     "next-row-id-above-all",
		},
		want{scenario: "first-commit-insert", step: 4, engine: "pyiceberg", outcomes: "refused", onV2: results.OK},
		want{scenario: "downgrade-refused", step: 6, outcomes: "ok"},
	)
	for _, c := range r.Cells {
		if strings.HasPrefix(c.Scenario, "shared-puffin") && c.Operation == "read" && c.Blamed() {
			t.Errorf("a reader is blamed: %+v", c)
		}
		if strings.HasPrefix(c.Engine, "spark") && c.Outcome.Fails() {
			t.Errorf("Spark is accused: %+v", c)
		}
	}
	lines := strings.Split(strings.TrimSpace(r.stdout), "\n")
	if strings.Contains(r.stdout+r.stderr, "\x1b") || !strings.Contains(lines[len(lines)-1], "known silent faults") {
		t.Error("piped output must be plain, and end by counting the known silent faults")
	}

	t.Run("the same in containers", func(t *testing.T) {
		stacktest.NeedDocker(t)
		if prepared := start(t, command(t, "prepare", "--runtime=docker"))(); prepared.status != 0 {
			t.Fatal(prepared.stderr)
		}
		contained := finish(
			t,
			stacktest.DockerCommand(t, binary, "run", "--runtime=docker", "--out", filepath.Join(t.TempDir(), "out")),
			0,
		)
		if contained.Run.Runtime != "docker" {
			t.Errorf("it ran in %s", contained.Run.Runtime)
		}
		sameOutcomes(t, r, contained)
	})
}

func TestRacesInBothRuntimes(t *testing.T) {
	args := []string{
		"run",
		"--engine=iceberg-go",
		"--engine=duckdb",
		"--scenario=delete-against-delete",
		"--role=held=iceberg-go",
		"--role=other=iceberg-go",
	}
	r := finish(t, command(t, append(args, "--runtime=process", "--out", t.TempDir())...), 0)
	r.check(t, want{scenario: "delete-against-delete", step: 5, outcomes: "ok"},
		want{scenario: "delete-against-delete", step: 7, outcomes: "ok"})
	t.Run("the same in containers", func(t *testing.T) {
		sameOutcomes(
			t,
			r,
			finish(t, stacktest.DockerCommand(t, binary, append(args, "--runtime=docker", "--out", t.TempDir())...), 0),
		)
	})
}
