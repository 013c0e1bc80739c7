package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	ice "github.com/apache/iceberg-go/table"
	"github.com/apache/iceberg-go/table/compaction"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
)

// staged holds the operations that are made in a transaction.
var staged = map[table.OpKind]func(*session, table.Op){
	table.Insert:         (*session).insert,
	table.EqualityDelete: (*session).equalityDelete,
	table.AddColumn:      (*session).changeSchema,
	table.DropColumn:     (*session).changeSchema,
	table.RenameColumn:   (*session).changeSchema,
	table.WidenColumn:    (*session).changeSchema,
	table.SetDefault:     (*session).changeSchema,
	table.Repartition:    (*session).repartition,
	table.Compact:        (*session).compact,
	table.Overwrite:      (*session).overwrite,
	table.SetSortOrder:   (*session).setSortOrder,
	table.AddFiles: func(s *session, op table.Op) {
		s.call(fmt.Sprintf("check(tx.AddFiles(ctx, []string{%q}, nil, false))", op.Path), func() error {
			return s.tx.AddFiles(s.ctx, []string{op.Path}, nil, false)
		})
	},
	table.Delete: func(s *session, op table.Op) {
		filter, source := s.filter(op.Where)
		s.call("check(tx.Delete(ctx, "+source+", nil))", func() error { return s.tx.Delete(s.ctx, filter, nil) })
	},
	table.SetProperties: func(s *session, op table.Op) {
		s.call(
			fmt.Sprintf("check(tx.SetProperties(%#v))", op.Properties),
			func() error { return s.tx.SetProperties(op.Properties) },
		)
	},
	table.Upgrade: func(s *session, op table.Op) {
		s.call(fmt.Sprintf("check(tx.UpgradeFormatVersion(%d))", op.FormatVersion), func() error {
			return s.tx.UpgradeFormatVersion(op.FormatVersion)
		})
	},
	table.RewriteManifests: func(s *session, _ table.Op) { s.rewriteManifests() },
	table.ExpireSnapshots: func(s *session, _ table.Op) {
		s.call("check(tx.ExpireSnapshots(table.WithOlderThan(0), table.WithRetainLast(1)))", func() error {
			return s.tx.ExpireSnapshots(ice.WithOlderThan(0), ice.WithRetainLast(1))
		})
	},
	table.Rollback: func(s *session, op table.Op) {
		s.call(
			fmt.Sprintf("check(tx.RollbackToSnapshot(%d))", op.Snapshot),
			func() error { return s.tx.RollbackToSnapshot(op.Snapshot) },
		)
	},
}

func (s *session) write(op table.Op) {
	switch stage := staged[op.Kind]; {
	case op.Kind == table.Create:
		s.create(op)
	case op.Kind == table.Branch, op.Kind == table.Tag:
		s.createRef(op)
	case op.Kind == table.RemoveOrphans:
		s.load()
		s.call("must(tbl.DeleteOrphanFiles(ctx, table.WithFilesOlderThan(0)))", func() error {
			_, err := s.loaded.DeleteOrphanFiles(s.ctx, ice.WithFilesOlderThan(0))
			return err
		})
	case stage == nil:
		s.fail(adapter.Unsupportedf("the adapter has no call for %s", op.Kind))
	case s.load():
		if op.Branch == "" {
			s.call("tx := tbl.NewTransaction()", func() error { s.tx = s.loaded.NewTransaction(); return nil })
		} else {
			s.call(fmt.Sprintf("tx := tbl.NewTransactionOnBranch(%q)", op.Branch), func() error {
				s.tx = s.loaded.NewTransactionOnBranch(op.Branch)
				return nil
			})
		}
		stage(s, op)
		s.call("tbl = must(tx.Commit(ctx))", func() (err error) {
			s.loaded, err = s.tx.Commit(s.ctx)
			return err
		})
		s.keep()
	}
}

func (s *session) create(op table.Op) {
	schema := s.schema(s.table.Columns)
	if s.err != nil {
		return
	}
	var fields []iceberg.PartitionField
	source := ""
	for i, p := range s.table.PartitionBy {
		column, ok := schema.FindFieldByName(p.Column)
		if !ok {
			s.fail(fmt.Errorf("no column %q to partition by", p.Column))
		}
		transform, spelling := s.transform(p)
		fields = append(
			fields,
			iceberg.PartitionField{
				SourceIDs: []int{column.ID},
				FieldID:   1000 + i,
				Name:      partitionName(p),
				Transform: transform,
			},
		)
		source += fmt.Sprintf(
			"\n\ticeberg.PartitionField{SourceIDs: []int{%d}, FieldID: %d, Name: %q, Transform: %s},",
			column.ID,
			1000+i,
			partitionName(p),
			spelling,
		)
	}
	spec := iceberg.NewPartitionSpec(fields...)
	s.note("spec := iceberg.NewPartitionSpec(%s\n)", source)
	properties := map[string]string{"format-version": strconv.Itoa(op.FormatVersion)}
	maps.Copy(properties, op.Properties)
	id, name := s.identifier()
	s.call(
		fmt.Sprintf(
			"must(cat.CreateTable(ctx, %s, schema, catalog.WithPartitionSpec(&spec), catalog.WithLocation(%q), catalog.WithProperties(%#v)))",
			name,
			s.table.Location,
			properties,
		),
		func() error {
			_, err := s.catalog.CreateTable(
				s.ctx,
				id,
				schema,
				catalog.WithPartitionSpec(
					&spec,
				),
				catalog.WithLocation(s.table.Location),
				catalog.WithProperties(properties),
			)
			return err
		},
	)
}

func (s *session) insert(op table.Op) {
	record := s.insertRecord(op)
	if s.err != nil {
		return
	}
	defer record.Release()
	rows := record.NumRows()
	files := min(int64(op.Files), rows)
	if files <= 1 {
		reader, err := array.NewRecordReader(record.Schema(), []arrow.RecordBatch{record})
		s.fail(err)
		s.call(
			"check(tx.Append(ctx, must(array.NewRecordReader(fields, []arrow.RecordBatch{record})), nil))",
			func() error {
				return s.tx.Append(s.ctx, reader, nil)
			},
		)
		return
	}
	var written []iceberg.DataFile
	s.note("var files []iceberg.DataFile")
	for i := range files {
		from, to := rows*i/files, rows*(i+1)/files
		part := record.NewSlice(from, to)
		s.call(
			fmt.Sprintf(
				"for file, err := range table.WriteRecords(ctx, tbl, fields, %s) {\n\tfiles = append(files, must(file, err))\n}",
				onlySource(fmt.Sprintf("record.NewSlice(%d, %d)", from, to)),
			),
			func() error {
				for file, err := range ice.WriteRecords(s.ctx, s.loaded, record.Schema(), only(part)) {
					if err != nil {
						return err
					}
					written = append(written, file)
				}
				return nil
			},
		)
	}
	// On v3, AddDataFiles wants its caller to assign the row ids.
	if s.loaded.Metadata().Version() >= 3 {
		s.call("check(tx.NewRowDelta(nil).AddRows(files...).Commit(ctx))", func() error {
			return s.tx.NewRowDelta(nil).AddRows(written...).Commit(s.ctx)
		})
		return
	}
	s.call("check(tx.AddDataFiles(ctx, files, nil))", func() error { return s.tx.AddDataFiles(s.ctx, written, nil) })
}

func (s *session) overwrite(op table.Op) {
	record := s.insertRecord(op)
	filter, source := s.filter(op.Where)
	if s.err != nil {
		return
	}
	defer record.Release()
	reader, err := array.NewRecordReader(record.Schema(), []arrow.RecordBatch{record})
	s.fail(err)
	s.call(
		"check(tx.Overwrite(ctx, must(array.NewRecordReader(fields, []arrow.RecordBatch{record})), nil, table.WithOverwriteFilter("+source+")))",
		func() error { return s.tx.Overwrite(s.ctx, reader, nil, ice.WithOverwriteFilter(filter)) },
	)
}

func (s *session) equalityDelete(op table.Op) {
	record := s.keyRecord(op)
	if s.err != nil {
		return
	}
	ids := make([]int, len(op.Key))
	for i, key := range op.Key {
		field, _ := s.loaded.Schema().FindFieldByName(key.String()) // keyRecord has selected it
		ids[i] = field.ID
	}
	var files []iceberg.DataFile
	s.call(
		fmt.Sprintf("files := must(tx.WriteEqualityDeletes(ctx, %#v, %s))", ids, onlySource("record")),
		func() (err error) {
			files, err = s.tx.WriteEqualityDeletes(s.ctx, ids, only(record))
			return err
		},
	)
	s.call("check(tx.NewRowDelta(nil).AddDeletes(files...).Commit(ctx))", func() error {
		return s.tx.NewRowDelta(nil).AddDeletes(files...).Commit(s.ctx)
	})
}

func (s *session) compact(op table.Op) {
	config := compaction.DefaultConfig()
	s.note("config := compaction.DefaultConfig()")
	if !op.Defaults {
		config.MinInputFiles, config.DeleteFileThreshold = 1, 1
		s.note("config.MinInputFiles, config.DeleteFileThreshold = 1, 1")
	}
	var plan compaction.Plan
	tasks := s.tasksToCompact(op.Where)
	s.call("plan := must(config.PlanCompaction(tasks))", func() (err error) {
		plan, err = config.PlanCompaction(tasks)
		return err
	})
	var groups []ice.CompactionTaskGroup
	for _, g := range plan.Groups {
		groups = append(
			groups,
			ice.CompactionTaskGroup{PartitionKey: g.PartitionKey, Tasks: g.Tasks, TotalSizeBytes: g.TotalSizeBytes},
		)
	}
	s.note(`var groups []table.CompactionTaskGroup
for _, g := range plan.Groups {
	groups = append(groups, table.CompactionTaskGroup{PartitionKey: g.PartitionKey, Tasks: g.Tasks, TotalSizeBytes: g.TotalSizeBytes})
}`)
	s.call("must(tx.RewriteDataFiles(ctx, groups, table.RewriteDataFilesOptions{}))", func() error {
		_, err := s.tx.RewriteDataFiles(s.ctx, groups, ice.RewriteDataFilesOptions{})
		return err
	})
}

// tasksToCompact uses a filter only to choose files. A filtered scan's own tasks may leave rows out when they are read.
func (s *session) tasksToCompact(where table.Predicate) (tasks []ice.FileScanTask) {
	s.call("tasks := must(tbl.Scan().PlanFiles(ctx))", func() (err error) {
		tasks, err = s.loaded.Scan().PlanFiles(s.ctx)
		return err
	})
	if len(where) == 0 {
		return tasks
	}
	var chosen []ice.FileScanTask
	filter, source := s.filter(where)
	s.call("chosen := must(tbl.Scan(table.WithRowFilter("+source+")).PlanFiles(ctx))", func() (err error) {
		chosen, err = s.loaded.Scan(ice.WithRowFilter(filter)).PlanFiles(s.ctx)
		return err
	})
	s.note(`tasks = slices.DeleteFunc(tasks, func(t table.FileScanTask) bool {
	return !slices.ContainsFunc(chosen, func(c table.FileScanTask) bool { return c.File.FilePath() == t.File.FilePath() })
})`)
	return slices.DeleteFunc(tasks, func(t ice.FileScanTask) bool {
		return !slices.ContainsFunc(
			chosen,
			func(c ice.FileScanTask) bool { return c.File.FilePath() == t.File.FilePath() },
		)
	})
}

// createRef sends the update itself, as the library has no helper for it.
func (s *session) createRef(op table.Op) {
	kind, spelling := ice.BranchRef, "table.BranchRef"
	if op.Kind == table.Tag {
		kind, spelling = ice.TagRef, "table.TagRef"
	}
	id, name := s.identifier()
	s.call(
		fmt.Sprintf("_, _, err := cat.CommitTable(ctx, %s, []table.Requirement{table.AssertRefSnapshotID(%q, nil)},\n"+
			"\t[]table.Update{table.NewSetSnapshotRefUpdate(%[2]q, %d, %s, 0, 0, 0)})\ncheck(err)", name, op.Name, op.Snapshot, spelling),
		func() error {
			_, _, err := s.catalog.CommitTable(s.ctx, id, []ice.Requirement{ice.AssertRefSnapshotID(op.Name, nil)},
				[]ice.Update{ice.NewSetSnapshotRefUpdate(op.Name, op.Snapshot, kind, 0, 0, 0)})
			return err
		},
	)
	s.held.Delete(name)
}
