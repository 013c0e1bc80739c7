//go:build integration && nightly

package e2e

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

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

// inCorpus returns an inventory of testdata/corpus, without its source.
func inCorpus(tb testing.TB, name string) string {
	dir, err := filepath.Abs("testdata/corpus")
	must(tb, err)
	data, err := os.ReadFile(filepath.Join(dir, name+".yaml"))
	must(tb, err)
	return strings.ReplaceAll(string(data), "sql: [", "sql: ["+dir+"/")
}

// withoutDuckDBsCache returns the flag for the setting that DuckDB 1.5.5 needs to read Spark's and Trino's vectors.
func withoutDuckDBsCache(tb testing.TB) string {
	return "--config=" + saved(tb, "config.yaml", "engines: {duckdb: {settings: {enable_external_file_cache: false}}}")
}

func TestTheCorpusGetsItsRightVerdicts(t *testing.T) {
	source, _ := teamLake(t, os.DirFS("testdata/tables"), "spark", "trino")
	for name, c := range map[string]struct {
		answer verdict.Answer
		says   string
	}{
		"overwrite-by-filter":    {verdict.NoGo, "overwrite brings deleted rows back"},
		"date-default":           {verdict.NoGo, "Known as date-default-filter"},
		"no-commit-yet":          {verdict.Go, "One writer makes the first commit on v3 alone"},
		"changelog":              {verdict.NoGo, "read of the changelog stops working"},
		"replaces-another":       {verdict.Go, "Every listed consumer"},
		"lone-writer":            {verdict.Go, "Every listed consumer"},
		"stopped-stream":         {verdict.Go, "Every listed consumer"},
		"running-stream":         {verdict.NoGo, "Known as stale-v2-delete"},
		"stream-on-trino":        {verdict.Incomplete, "start-stream"},
		"no-vectors":             {verdict.Go, "Every listed consumer"},
		"risks-of-today":         {verdict.Go, "Known as uuid-filter"},
		"nothing-to-rewrite":     {verdict.Go, "1 not applicable"},
		"overwrite-with-lineage": {verdict.Go, "stands in the way of v3"},
		"delete-and-overwrite":   {verdict.Go, "stands in the way of v3"},
		"shared-puffin":          {verdict.NoGo, "Known as expiry-loses-puffin"},
		"filtered-lineage":       {verdict.NoGo, "Known as filtered-row-ids"},
		"date-default-in-go":     {verdict.NoGo, "Known as date-defaults"},
		"running-compaction":     {verdict.NoGo, "compact damages the table's row ids"},
		"numbered":               {verdict.Go, "Every listed consumer"},
		"spark-and-trino":        {verdict.Go, "Every listed consumer"},
		"two-deleters":           {verdict.Go, "delete lands first. Today both commit"},
		"first-commit":           {verdict.NoGo, "{name: remedy-other-engine-commits-first, by: etl}"},
		"first-commit-remedied":  {verdict.Go, "2 conditions"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rehearse(t, c.answer.Status(), source+inCorpus(t, name), withoutDuckDBsCache(t))
			if !strings.Contains(r.stdout, c.says) {
				t.Errorf("want %q:\n%s", c.says, r.stdout)
			}
		})
	}
}

// DuckDB's fault hangs on the vectors' lengths and on the order of random names, so only some rehearsals meet it.
func TestAFaultThatShowsByChanceNeverGetsGo(t *testing.T) {
	source, _ := teamLake(t, copiesOf(t, map[string]int{"two_files": 1}), "spark")
	inventory := saved(t, "inventory.yaml", source+`tables: [sales.*]
consumers: [{name: etl, engine: spark, does: [delete]}, {name: notebooks, engine: duckdb, does: [read]}]
`)
	r := start(t, command(t, "rehearse", inventory, "--runtime=process"))()
	if r.status == 0 || !strings.Contains(r.stdout, "Set enable_external_file_cache = false in notebooks") {
		t.Errorf("status %d:\n%s", r.status, r.stdout)
	}
	if r = start(t, command(t, "rehearse", inventory, "--runtime=process", withoutDuckDBsCache(t)))(); r.status != 0 {
		t.Errorf("with the setting, status %d:\n%s", r.status, r.stdout)
	}
}
