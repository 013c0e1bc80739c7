//go:build integration && nightly

package e2e

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal/example"
	"github.com/icetrial/icetrial/internal/verdict"
)

// teamLake has engines build tables, as example.Build does. It returns the start of an inventory for them.
func teamLake(tb testing.TB, tables fs.FS, engines ...string) (string, *pipeline.Running) {
	services, err := pipeline.ServiceChoice{Engines: engines, Runtime: "process"}.Resolve()
	must(tb, err)
	running, err := services.Start(tb.Context(), io.Discard, "", nil)
	must(tb, err)
	tb.Cleanup(func() { must(tb, running.Close()) })
	must(tb, example.Build(tb.Context(), running.Stack, running.Participants, tables))
	source, _, _ := strings.Cut(string(example.Inventory(running.Stack)), "\ntables:")
	return source + "\nretired: [" + strings.Join(engines, ", ") + "]\n", running
}

func (r rehearsed) wantClaim(t *testing.T, id string, status verdict.Status) {
	t.Helper()
	claims := r.Tables[0].Claims
	i := slices.IndexFunc(
		claims,
		func(c verdict.Claim) bool { return c.ID == id },
	)
	if i < 0 ||
		claims[i].Status != status {
		t.Errorf("the claim %s is not %s:\n%s", id, status, r.stdout)
	}
	summary, err := os.ReadFile(filepath.Join(r.dir, evidence.SummaryFile))
	must(t, err)
	if !strings.Contains(string(summary), "What was tested") ||
		!strings.Contains(string(summary), "does not apply, and why") {
		t.Errorf("%s", summary)
	}
}

func TestVerdictsOnRealEngines(t *testing.T) {
	source, _ := teamLake(t, os.DirFS("testdata/tables"), "spark", "trino")
	for name, c := range map[string]struct {
		inventory, claim string
		status           verdict.Status
		answer           verdict.Answer
	}{
		"expiry meets a shared Puffin file": {`tables: [sales.shared_puffin]
needs: [row-lineage]
consumers: [{name: job, engine: trino, does: [read, insert, expire-snapshots]}]
`, "job:known:expiry-loses-puffin", verdict.Failed, verdict.NoGo},
		"lineage is read under a filter": {`tables: [sales.plain]
needs: [row-lineage]
consumers: [{name: etl, engine: spark, does: [insert]}, {name: job, engine: duckdb, does: [read-lineage]}]
`, "job:known:filtered-row-ids", verdict.Failed, verdict.NoGo},
		"a date column gets a default": {`tables: [sales.dated]
needs: [default-values]
consumers: [{name: etl, engine: trino, does: [add-column]}, {name: job, engine: iceberg-go, does: [read]}]
`, "job:known:date-defaults", verdict.Failed, verdict.NoGo},
		"a compaction that keeps running loses the race to be first": {`tables: [sales.plain]
needs: [row-lineage]
consumers: [{name: job, engine: spark, does: [compact], keeps-running: true}]
`, "job:compact", verdict.Failed, verdict.NoGo},
		"every row has its id already": {`tables: [sales.numbered]
consumers: [{name: job, engine: duckdb, does: [insert]}]
`, "job:known:repeated-row-ids", verdict.NotApplicable, verdict.Go},
		"Spark writes and Trino reads": {`tables: [sales.plain]
needs: [deletion-vectors]
consumers: [{name: etl, engine: spark, does: [read, insert, merge]}, {name: job, engine: trino, does: [read]}]
`, "etl:merge", verdict.Shown, verdict.Go},
	} {
		t.Run(
			name,
			func(t *testing.T) { rehearse(t, c.answer.Status(), source+c.inventory).wantClaim(t, c.claim, c.status) },
		)
	}

	t.Run("a condition lifts a NO-GO", func(t *testing.T) {
		const remedy = "remedies: [remedy-other-engine-commits-first]"
		without := source + `tables: [sales.plain]
needs: [row-lineage]
consumers: [{name: etl, engine: spark, does: [read, insert]}, {name: loader, engine: duckdb, does: [insert]}]
`
		if r := rehearse(t, 1, without); !strings.Contains(r.Summary, remedy) {
			t.Error(r.Summary)
		}
		r := rehearse(t, 0, without+remedy)
		r.wantClaim(t, "loader:known:repeated-row-ids", verdict.Shown)
		for today, status := range map[string]int{without + remedy: 0, without: 1} {
			checked := start(t, command(t, "verify", r.dir, "--inventory", saved(t, "today.yaml", today)))()
			if checked.status != status || strings.Contains(checked.stdout, "The conditions changed") != (status == 1) {
				t.Errorf("status %d, not %d:\n%s%s", checked.status, status, checked.stdout, checked.stderr)
			}
		}
	})
}
