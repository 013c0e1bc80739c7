//go:build integration && nightly

package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/results"
)

// Spark makes most of the tables that the opt-in engines read in other tests, and each writer's files differ.
func TestOptInEnginesReadWhatTrinoAndDuckDBWrite(t *testing.T) {
	writers, readers := []string{"trino", "duckdb"}, []string{"flink", "clickhouse", "polars", "daft", "iceberg-rust"}
	args := []string{"--runtime=process", "--engine=spark"}
	for _, engine := range slices.Concat(writers, readers) {
		args = append(args, "--engine="+engine)
	}
	for _, name := range []string{"first-commit-insert", "deletes-survive-upgrade", "shared-puffin-delete", "update-and-merge"} {
		args = append(args, "--scenario="+name)
	}
	r := run(t, 0, args...)
	t.Log(r.stdout)
	for _, writer := range writers {
		wrote := func(engine string) bool { return strings.HasPrefix(engine, writer) }
		for _, reader := range readers {
			met := func(c results.Cell) bool {
				return c.Operation == "read" && c.FormatVersion == 3 && c.Outcome.Judged() &&
					strings.HasPrefix(
						c.Engine,
						reader,
					) && slices.ContainsFunc(slices.Collect(maps.Values(c.Roles)), wrote)
			}
			if !slices.ContainsFunc(r.Cells, met) {
				t.Errorf("%s read nothing after %s", reader, writer)
			}
		}
	}
}
