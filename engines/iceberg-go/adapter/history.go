//go:build !before07

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	ice "github.com/apache/iceberg-go/table"

	"github.com/icetrial/icetrial/harness/table"
)

// readOf reads a metadata table, or what a range of snapshots did.
func (s *session) readOf(q table.Query) []table.Row {
	s.load()
	ends := fmt.Sprintf(".FromSnapshotExclusive(%d).ToSnapshot(%d).PlanFiles(ctx))", q.Since, q.Snapshot)
	switch q.Of {
	case "appends":
		var tasks []ice.FileScanTask
		s.call("tasks := must(tbl.NewIncrementalAppendScan()"+ends, func() (err error) {
			scan := s.loaded.NewIncrementalAppendScan()
			tasks, err = scan.FromSnapshotExclusive(q.Since).ToSnapshot(q.Snapshot).PlanFiles(s.ctx)
			return err
		})
		return s.readTasks("tasks", tasks, q.Columns)
	case "changes":
		var changes []ice.ChangelogScanTask
		s.call("changes := must(tbl.NewIncrementalChangelogScan()"+ends, func() (err error) {
			scan := s.loaded.NewIncrementalChangelogScan()
			changes, err = scan.FromSnapshotExclusive(q.Since).ToSnapshot(q.Snapshot).PlanFiles(s.ctx)
			return err
		})
		var rows []table.Row
		for i, change := range changes {
			source := fmt.Sprintf("[]table.FileScanTask{changes[%d].ScanTask()}", i)
			kind := table.Text(strings.ToLower(string(change.Operation())))
			for _, row := range s.readTasks(source, []ice.FileScanTask{change.ScanTask()}, q.Columns[:len(q.Columns)-1]) {
				rows = append(rows, append(row, kind))
			}
		}
		return rows
	}
	return s.inspect(q)
}

func (s *session) readTasks(source string, tasks []ice.FileScanTask, columns []table.Column) []table.Row {
	var batches []arrow.RecordBatch
	s.call(
		"if _, batches, err := tbl.Scan().ReadTasks(ctx, "+source+"); must(true, err) {\n"+
			"\tfor batch, err := range batches {\n\t\tfmt.Println(must(batch, err))\n\t}\n}",
		func() error {
			_, read, err := s.loaded.Scan().ReadTasks(s.ctx, tasks)
			if err != nil {
				return err
			}
			for batch, err := range read {
				if err != nil {
					return err
				}
				batches = append(batches, batch)
			}
			return nil
		},
	)
	return rowsOfBatches(batches, columns)
}

var metadataTables = map[string]struct {
	method string
	open   func(ice.InspectTable, context.Context) (array.RecordReader, error)
}{
	"files":      {"Files", ice.InspectTable.Files},
	"partitions": {"Partitions", ice.InspectTable.Partitions},
	"snapshots":  {"Snapshots", ice.InspectTable.Snapshots},
}

func (s *session) inspect(q table.Query) []table.Row {
	var batches []arrow.RecordBatch
	wanted := metadataTables[q.Of]
	s.call(
		"for reader := must(tbl.Inspect()."+wanted.method+"(ctx)); reader.Next(); {\n\tfmt.Println(reader.RecordBatch())\n}",
		func() error {
			reader, err := wanted.open(s.loaded.Inspect(), s.ctx)
			if err != nil {
				return err
			}
			defer reader.Release()
			for reader.Next() {
				reader.RecordBatch().Retain()
				batches = append(batches, reader.RecordBatch())
			}
			return reader.Err()
		},
	)
	// The library also lists partitions that have only delete files.
	return slices.DeleteFunc(rowsOfBatches(batches, q.Columns), func(row table.Row) bool {
		return q.Of == "partitions" && row[1].String() == "0"
	})
}

// rowsOfBatches releases the batches.
func rowsOfBatches(batches []arrow.RecordBatch, columns []table.Column) (rows []table.Row) {
	for _, batch := range batches {
		whole := array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch})
		rows = append(rows, rowsOf(whole, columns)...)
		whole.Release()
		batch.Release()
	}
	return rows
}
