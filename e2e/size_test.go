//go:build integration

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/verdict"
)

func mergeOnRead(tb testing.TB, columns int) *laketest.Table {
	table, properties := laketest.New(tb, 2, laketest.MixedColumns(columns)...), laketest.Object{}
	for key, value := range scenario.ModeProperties("merge-on-read") {
		properties[key] = value
	}
	table.Meta["properties"], table.ForEngines = properties, true
	return table
}

func everyHundredth(table *laketest.Table, file *laketest.File, rows int64) *laketest.File {
	var positions []uint64
	for position := uint64(50); position < uint64(rows); position += 100 {
		positions = append(positions, position)
	}
	// Equal bounds on the path tie it to one data file.
	bounds := []laketest.Object{{"key": decode.FilePathID, "value": []byte(file.Path())}}
	return table.PositionDeletes(file.At(positions...)).With("lower_bounds", bounds).With("upper_bounds", bounds)
}

// largeTable has mixed columns, ten row groups in each file, and position deletes in its first.
func largeTable(tb testing.TB, columns int, files, rows int64) *laketest.Table {
	table := mergeOnRead(tb, columns)
	var all []*laketest.File
	for i := range files {
		all = append(all, table.Generated(i*rows, rows, rows/10))
	}
	table.Append(all...)
	table.Delete(everyHundredth(table, all[0], rows))
	return table
}

func TestRehearseALargeTableInTwoPasses(t *testing.T) {
	work := filepath.Join(t.TempDir(), "work")
	r := rehearse(
		t,
		0,
		strings.Replace(serve(t, largeTable(t, 20, 2, 10_000)), "needs: [deletion-vectors]", "", 1)+`consumers:
  - {name: loader, engine: iceberg-go, does: [insert]}
  - {name: notebooks, engine: duckdb, does: [read]}
`,
		"--work",
		work,
	)
	atFullSize := slices.ContainsFunc(r.Tables[0].Claims, func(c verdict.Claim) bool {
		return c.ID == "notebooks:read" && c.Status == verdict.Shown && c.Size == string(record.Full)
	})
	if kept, _ := os.ReadDir(work); !atFullSize || len(kept) < 3 || !strings.Contains(r.stderr, "in miniature") {
		t.Errorf("kept %d files:\n%s%s", len(kept), r.stdout, r.stderr)
	}
	if !strings.Contains(r.stdout, "iceberg-go's insert  ") {
		t.Errorf("no costs:\n%s", r.stdout)
	}
	r.lacks(t, "item 1", sourceSecret)
}
