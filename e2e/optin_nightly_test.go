//go:build integration && nightly

package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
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
		for _, reader := range readers {
			met := func(read results.Cell) bool {
				wroteBefore := func(c results.Cell) bool {
					sameCase := c.Scenario == read.Scenario && maps.Equal(c.Roles, read.Roles)
					changesRows := vocab.Is(c.Operation, vocab.ChangesRows)
					landed := c.Outcome == results.OK || c.Outcome == results.Nonconforming
					return sameCase && c.Step < read.Step && changesRows && landed &&
						strings.HasPrefix(c.Engine, writer)
				}
				judged := read.Operation == "read" && read.FormatVersion == 3 && read.Outcome.Judged()
				return judged && strings.HasPrefix(read.Engine, reader) && slices.ContainsFunc(r.Cells, wroteBefore)
			}
			if !slices.ContainsFunc(r.Cells, met) {
				t.Errorf("%s read nothing after %s", reader, writer)
			}
		}
	}
}
