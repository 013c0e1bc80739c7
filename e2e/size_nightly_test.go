//go:build integration && nightly

package e2e

import (
	"slices"
	"testing"

	"github.com/icetrial/icetrial/internal/verdict"
)

func TestRealFaultsAreFoundInFilesOfAMillionRows(t *testing.T) {
	r := rehearse(t, 1, serve(t, largeTable(t, 20, 2, 1_000_000))+`consumers:
  - {name: cleanup, engine: trino, does: [delete, expire-snapshots, remove-orphans]}
  - {name: eraser, engine: duckdb, does: [read, delete]}
`, "--no-built-in", "--timeout=20m")
	for _, fault := range []string{"sibling-vector", "expiry-loses-puffin"} {
		if !slices.ContainsFunc(
			r.Tables[0].Items,
			func(item verdict.Item) bool { return item.Known == fault && item.OnCopy },
		) {
			t.Errorf("%s was not found on the copy", fault)
		}
	}
	t.Log(r.stdout)
}
