package lake

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/vocab"
)

// maxChangedRows bounds the rows that Answer holds in memory.
const maxChangedRows = 200_000

// Answer returns the rows for a query that has Of. Changes come as an engine's changelog gives them, so a row that
// was only carried over to a new file is both deleted and inserted.
func (t *Table) Answer(ctx context.Context, q table.Query) ([]table.Row, error) {
	last, schema, err := t.resolve(ScanOptions{Snapshot: q.Snapshot})
	if err != nil {
		return nil, err
	}
	r := t.Reader()
	if vocab.MetadataTables[q.Of] != nil {
		return r.metadataTable(ctx, q.Of, last)
	}
	commits, err := t.between(q.Since, last)
	if err != nil {
		return nil, err
	}
	if q.Of == vocab.Changes {
		q.Columns = q.Columns[:len(q.Columns)-1]
	}
	fields, err := schema.choose(q.Columns)
	if err != nil {
		return nil, err
	}
	if q.Of == vocab.Changes {
		return r.changes(ctx, t.Snapshot(q.Since), last, fields)
	}
	return r.appends(ctx, commits, fields)
}

// between returns the snapshots that lead from first, which is left out, to last.
func (t *Table) between(first int64, last *Snapshot) (commits []*Snapshot, _ error) {
	for s := last; s != nil && len(commits) < len(t.Snapshots); s = t.Snapshot(s.ParentID.Value) {
		if s.ID == first {
			return commits, nil
		}
		commits = append(commits, s)
	}
	return nil, fmt.Errorf("snapshot %d is not an ancestor of the one to read", first)
}

// appends returns the rows that append commits added, as they added them. Later deletes do not apply.
func (r *Reader) appends(ctx context.Context, commits []*Snapshot, fields []Field) ([]table.Row, error) {
	var added []Task
	for _, s := range commits {
		if s.Operation() != "append" {
			continue
		}
		_, tasks, err := r.differing(ctx, r.table.Snapshot(s.ParentID.Value), s)
		if err != nil {
			return nil, err
		}
		added = append(added, tasks...)
	}
	return r.visible(ctx, added, fields)
}

func (r *Reader) changes(ctx context.Context, first, last *Snapshot, fields []Field) ([]table.Row, error) {
	before, after, err := r.differing(ctx, first, last)
	if err != nil {
		return nil, err
	}
	deleted, err := r.visible(ctx, before, fields, table.Text(vocab.Deleted))
	if err != nil {
		return nil, err
	}
	inserted, err := r.visible(ctx, after, fields, table.Text(vocab.Inserted))
	return append(deleted, inserted...), err
}

// differing returns each snapshot's data files, except those that both have with the same delete files.
func (r *Reader) differing(ctx context.Context, first, last *Snapshot) (before, after []Task, err error) {
	var tasks [2][]Task
	seen := map[string]int{}
	for i, s := range []*Snapshot{first, last} {
		err := r.EachTask(ctx, s, func(task Task) error {
			tasks[i] = append(tasks[i], task)
			seen[task.key()]++
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
	}
	inBoth := func(task Task) bool { return seen[task.key()] == 2 }
	return slices.DeleteFunc(tasks[0], inBoth), slices.DeleteFunc(tasks[1], inBoth), nil
}

// key is equal for two tasks that read the same file with the same deletes.
func (task Task) key() string {
	var deletes []string
	for _, f := range slices.Concat(task.Vectors, task.PositionFiles, task.EqualityFiles) {
		deletes = append(deletes, fmt.Sprint(f.Key()))
	}
	slices.Sort(deletes)
	return fmt.Sprint(task.Path, deletes)
}

// visible returns the rows that no delete hides, each followed by the given values.
func (r *Reader) visible(
	ctx context.Context, tasks []Task, fields []Field, more ...table.Value,
) (rows []table.Row, _ error) {
	for _, task := range tasks {
		if int64(len(rows))+task.Rows > maxChangedRows {
			return nil, decode.OverLimit("the number of rows in changed files", maxChangedRows)
		}
		err := r.Rows(ctx, task, fields, func(record *Record) error {
			if record.Hidden == Visible {
				rows = append(rows, slices.Concat(record.Values, more))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// metadataTable returns the columns that vocab.MetadataTables lists.
func (r *Reader) metadataTable(ctx context.Context, name string, s *Snapshot) (rows []table.Row, _ error) {
	number := func(n int64) table.Value { return table.Text(strconv.FormatInt(n, 10)) }
	if name == vocab.Snapshots {
		for _, s := range r.table.Snapshots {
			rows = append(rows, table.Row{number(s.ID), table.Text(s.ManifestList)})
		}
		return rows, nil
	}
	plan, err := r.plan(ctx, s)
	if err != nil {
		return nil, err
	}
	if name == vocab.Files {
		for _, f := range slices.Concat(plan.Data, plan.Deletes) {
			rows = append(rows, table.Row{number(int64(f.Content)), table.Text(f.Path), number(f.Rows)})
		}
		return rows, nil
	}
	records, files := map[scope]int64{}, map[scope]int64{}
	for _, f := range plan.Data {
		records[f.scope()] += f.Rows
		files[f.scope()]++
	}
	for partition := range files {
		rows = append(rows, table.Row{number(records[partition]), number(files[partition])})
	}
	return rows, nil
}
