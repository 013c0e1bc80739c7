//go:build integration && nightly

package e2e

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/icetrial/icetrial/internal/history"
)

// Teams report that executors run out of memory under a stream of upserts into a bucketed table, on v3 only
// (apache/iceberg#17209 and #17241). Each merge here replaces the vector of every live file.
func TestMemoryDoesNotGrowOverALongRunOfMerges(t *testing.T) {
	const rows, merges, every = 400_000, 40, 5
	for _, engine := range []string{"spark", "spark@4.1.2+1.11.0"} {
		t.Run(engine, func(t *testing.T) {
			_, running := teamLake(t, fstest.MapFS{}, engine)
			spark, held := sparkSQL(t, running), map[int][]history.Usage{}
			for _, version := range []int{2, 3} {
				must(t, running.Participants[0].Restart(t.Context()))
				name := fmt.Sprint("iceberg.sales.accounts_", version)
				spark(fmt.Sprintf(`CREATE TABLE %s USING iceberg PARTITIONED BY (bucket(2, id))
					TBLPROPERTIES ('format-version' = '%d', 'write.merge.mode' = 'merge-on-read')
					AS SELECT id, 0 AS batch FROM range(%d)`, name, version, rows))
				for batch := 1; batch <= merges; batch++ {
					spark(fmt.Sprintf(`MERGE INTO %s t
						USING (SELECT id, %d AS batch FROM range(%d) WHERE pmod(xxhash64(id, %[2]d), 20) = 0) s ON t.id = s.id
						WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`, name, batch, rows))
					if batch%every == 0 {
						held[version] = append(held[version], history.Usage{MB: running.Resident(running.Engines[0]) >> 20})
					}
				}
				t.Logf("v%d, after each %d merges: %v", version, every, held[version])
			}
			last := merges/every - 1
			for _, change := range (history.Turns{V2: held[2][last:], V3: held[3][last:]}).Apart() {
				if change.Grows {
					t.Errorf("it ends at %s on v2, and at %s on v3", change.V2, change.V3)
				}
			}
			if held[3][last].MB == 0 {
				t.Error("no memory was measured")
			}
		})
	}
}
