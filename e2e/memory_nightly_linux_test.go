//go:build integration && nightly

package e2e

import (
	"fmt"
	"testing"
	"testing/fstest"
)

// Teams report that this version runs out of memory under a stream of upserts into a bucketed table, on v3 only
// (apache/iceberg#17209 and #17241). Each merge here replaces the vector of every live file.
func TestMemoryDoesNotGrowOverALongRunOfMerges(t *testing.T) {
	const rows, merges, every = 400_000, 40, 5
	_, running := teamLake(t, fstest.MapFS{}, "spark@4.1.2+1.11.0")
	spark, megabytes := sparkSQL(t, running), map[int][]int64{}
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
				megabytes[version] = append(megabytes[version], running.Resident(running.Engines[0])>>20)
			}
		}
	}
	t.Logf("MB after each %d merges, by version: %v", every, megabytes)
	// A rehearsal also takes a quarter more as beyond the noise.
	if onV2, onV3 := megabytes[2][merges/every-1], megabytes[3][merges/every-1]; onV2 == 0 || onV3 > onV2+onV2/4 {
		t.Errorf("it ends at %d MB on v2, and at %d MB on v3", onV2, onV3)
	}
}
