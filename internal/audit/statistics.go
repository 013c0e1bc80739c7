package audit

import (
	"path"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/column"
	"github.com/icetrial/icetrial/internal/lake"
)

// partitionCounts are the fields of a partition statistics file that every writer must fill.
var partitionCounts = []lake.Field{
	{ID: 3, Name: "data_record_count", Type: table.Type{Kind: table.Long}},
	{ID: 4, Name: "data_file_count", Type: table.Type{Kind: table.Int}},
}

// checkPartitionStatistics holds the current snapshot's to its data files.
func (a *auditor) checkPartitionStatistics() {
	current, _ := a.table.Current() // main-ref-current reports a dangling id
	for _, s := range a.table.PartitionStatistics {
		if !a.deep || current == nil || s.SnapshotID != current.ID {
			continue
		}
		contents, err := a.reader.Contents(a.ctx, current)
		if !a.ok(err) {
			return
		}
		var actual, recorded [2]int64
		for f := range contents.Live() {
			if f.Content == lake.Data {
				actual[0], actual[1] = actual[0]+f.Rows, actual[1]+1
			}
		}
		at := a.in(s.Path)
		file := lake.Tracked{
			Entry: &lake.Entry{
				Path: s.Path, Size: s.Size, Format: strings.TrimPrefix(path.Ext(s.Path), "."),
				DeleteFields: &lake.DeleteFields{},
			},
			In: &lake.Listed{},
		}
		err = a.reader.Batches(a.ctx, file, partitionCounts, func(_ int64, rows int, batches []*column.Batch) error {
			for i := range rows {
				for c, value := range column.Row(batches, i) {
					n, _ := strconv.ParseInt(value.String(), 10, 64) // a null counts as none
					if recorded[c] += n; n < 0 {
						at.report("partition-statistics-match", partitionCounts[c].Name, "no count below 0", n)
					}
				}
			}
			return nil
		})
		if !a.ok(err) {
			return
		}
		for c, field := range partitionCounts {
			expect(at, "partition-statistics-match", "sum of "+field.Name, actual[c], recorded[c])
		}
	}
}
