package lake

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/column"
	"github.com/icetrial/icetrial/internal/lake/decode"
)

// ScanOptions choose what Scan reads. The zero value is the current snapshot.
type ScanOptions struct {
	// Snapshot is read with the schema that it was written with.
	Snapshot int64
	// Ref names a branch, read with the current schema, or a tag, read like a snapshot.
	Ref string
	// Lineage appends _row_id and _last_updated_sequence_number.
	Lineage bool
	// Columns, if set, are read in place of all the table's. One without a name has its Default in every row.
	Columns []table.Column
	// Where, if set, chooses a few rows.
	Where Picker
}

// Scan visits the table's rows, which visit may keep, and returns their columns.
// The columns are there even when it fails while reading.
func (t *Table) Scan(ctx context.Context, opts ScanOptions, visit func(table.Row) error) ([]table.Column, error) {
	return t.eachTask(ctx, opts, func(r *Reader, task Task, view View) error {
		show := func(record *Record) error {
			if record.Hidden != Visible {
				return nil
			}
			row := append(make(table.Row, 0, len(view.Fields)+len(lineageFields)), record.Values...)
			if opts.Lineage {
				row = append(row, longValue(record.ID), longValue(record.Updated))
			}
			return visit(row)
		}
		if opts.Where == nil {
			return r.Rows(ctx, task, view.Fields, show)
		}
		positions, err := opts.Where(ctx, r, task, view)
		if err != nil {
			return err
		}
		return r.RowsAt(ctx, task, view.Fields, positions, show)
	})
}

func (t *Table) eachTask(
	ctx context.Context, opts ScanOptions, do func(*Reader, Task, View) error,
) ([]table.Column, error) {
	snapshot, schema, err := t.resolve(opts)
	if err != nil {
		return nil, err
	}
	view := View{Fields: schema.Fields, Lineage: opts.Lineage}
	if opts.Columns != nil {
		if view.Fields, err = schema.choose(opts.Columns); err != nil {
			return nil, err
		}
	}
	columns := Columns(view.Fields)
	if opts.Lineage {
		columns = append(columns, table.LineageColumns()...)
	}
	r := t.Reader()
	return columns, r.EachTask(ctx, snapshot, func(task Task) error { return do(r, task, view) })
}

// EachTask visits a snapshot's data files with their deletes. It fails if their rows have no single meaning.
func (r *Reader) EachTask(ctx context.Context, s *Snapshot, visit func(Task) error) error {
	return r.eachTaskOf(ctx, s, slices.Values, visit)
}

func (r *Reader) eachTaskOf(
	ctx context.Context, s *Snapshot, files func([]Tracked) iter.Seq[Tracked], visit func(Task) error,
) error {
	plan, err := r.plan(ctx, s)
	if err == nil {
		err = plan.readable()
	}
	if err != nil {
		return err
	}
	for f := range files(plan.Data) {
		task, err := r.Task(ctx, plan, f)
		if err == nil {
			err = visit(task)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noFieldID is in no file.
const noFieldID = -2

func (s *Schema) choose(columns []table.Column) ([]Field, error) {
	fields := make([]Field, len(columns))
	for c, column := range columns {
		i := slices.IndexFunc(s.Fields, func(f Field) bool { return f.Name == column.Name })
		switch {
		case column.Name == "" && column.Default.IsNull():
			fields[c] = Field{ID: noFieldID, Type: column.Type}
		case column.Name == "":
			fields[c] = Field{ID: noFieldID, Type: column.Type, InitialDefault: column.Default}
		case i < 0:
			return nil, fmt.Errorf("the table has no column %q", column.Name)
		default:
			fields[c] = s.Fields[i]
		}
	}
	return fields, nil
}

func longValue(o Optional) table.Value {
	if !o.Set {
		return table.Value{}
	}
	return table.Text(o.String())
}

func (t *Table) resolve(opts ScanOptions) (*Snapshot, *Schema, error) {
	switch {
	case opts.Snapshot != 0:
		if s := t.Snapshot(opts.Snapshot); s != nil {
			return s, t.SchemaOf(s), nil
		}
		return nil, nil, fmt.Errorf("the table has no snapshot %d", opts.Snapshot)
	case opts.Ref == "" || opts.Ref == "main":
		s, err := t.Current()
		return s, t.CurrentSchema(), err
	}
	ref, ok := t.Refs[opts.Ref]
	if !ok {
		return nil, nil, fmt.Errorf("the table has no branch or tag %q", opts.Ref)
	}
	s, err := t.referenced("ref "+opts.Ref, ref.SnapshotID)
	if err == nil && ref.Type == "tag" {
		return s, t.SchemaOf(s), nil
	}
	return s, t.CurrentSchema(), err
}

func (r *Reader) plan(ctx context.Context, s *Snapshot) (*Plan, error) {
	contents, err := r.Contents(ctx, s)
	if err != nil {
		return nil, err
	}
	return r.table.Plan(contents), contents.Err()
}

// Hidden says what, if anything, deletes a row.
type Hidden int8

// The ways in which a row can be hidden.
const (
	Visible Hidden = iota
	ByPosition
	ByEquality
)

// Record is one row of a data file, deleted or not.
type Record struct {
	Position int64
	// Rows gives Values, and Sums gives Sums.
	Values table.Row
	Sums   []int64
	Hidden Hidden
	// The lineage columns as the file stores them, and as a reader gives them.
	StoredID, StoredUpdated Optional
	ID, Updated             Optional
}

// Rows visits every row of a data file, with the given fields, which may be
// nested in structs. The Record is reused from one call to the next.
func (r *Reader) Rows(ctx context.Context, task Task, fields []Field, visit func(*Record) error) error {
	return r.Records(ctx, task, fields, func(records []Record, batches []*column.Batch) error {
		for i := range records {
			records[i].Values = column.Row(batches, i)
			if err := visit(&records[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// Records is Rows by batches. It leaves the values in those.
func (r *Reader) Records(
	ctx context.Context, task Task, fields []Field, visit func([]Record, []*column.Batch) error,
) error {
	hidden, err := r.hidden(ctx, task)
	if err != nil {
		return err
	}
	var records []Record
	wanted := slices.Concat(fields, lineageFields)
	return r.Batches(ctx, task.Tracked, wanted, func(first int64, rows int, batches []*column.Batch) error {
		records = records[:0]
		for i := range rows {
			records = append(records, recordOf(first, i, batches[len(fields):]))
			records[i].inherit(&task.Tracked)
		}
		hidden.mark(records)
		return visit(records, batches[:len(fields)])
	})
}

// recordOf returns the i-th row of a batch, given its lineage columns.
func recordOf(first int64, i int, lineage []*column.Batch) Record {
	stored := func(b *column.Batch) Optional { return Optional{Value: b.Words[i], Set: !b.Null[i]} }
	return Record{Position: first + int64(i), StoredID: stored(lineage[0]), StoredUpdated: stored(lineage[1])}
}

var lineageFields = []Field{
	{ID: decode.RowIDID, Name: table.RowID, Type: table.Type{Kind: table.Long}},
	{ID: decode.LastUpdatedID, Name: table.LastUpdated, Type: table.Type{Kind: table.Long}},
}

func (r *Record) inherit(file *Tracked) {
	if !file.FirstRowID.Set {
		return
	}
	r.ID, r.Updated = r.StoredID, r.StoredUpdated
	if !r.ID.Set {
		r.ID = Some(file.FirstRowID.Value + r.Position)
	}
	if !r.Updated.Set {
		r.Updated = Some(file.Sequence)
	}
}
