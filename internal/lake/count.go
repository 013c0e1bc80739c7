package lake

import (
	"context"
	"iter"
)

// Count returns the number of rows in the current snapshot that no delete hides. It trusts no recorded count.
func (r *Reader) Count(ctx context.Context) (rows int64, _ error) {
	snapshot, err := r.table.Current()
	if err != nil {
		return 0, err
	}
	// Other passes may find what they need of a file in the cache, and this one opens them all.
	files := func(all []Tracked) iter.Seq[Tracked] { return r.Ahead(ctx, all) }
	err = r.eachTaskOf(ctx, snapshot, files, func(task Task) error {
		return r.Rows(ctx, task, nil, func(record *Record) error {
			if record.Hidden == Visible {
				rows++
			}
			return nil
		})
	})
	return rows, err
}

// UnderPositionDeletes counts the data files of a snapshot from which position delete files still hide rows. Such a
// file can stay live after a vector or a compaction has taken its place.
func (t *Table) UnderPositionDeletes(ctx context.Context, s *Snapshot) (files int, _ error) {
	r := t.Reader()
	plan, err := r.plan(ctx, s)
	if err != nil {
		return 0, err
	}
	for _, f := range plan.Data {
		task, err := r.Task(ctx, plan, f)
		if err != nil {
			return 0, err
		}
		if len(task.Vectors) == 0 && len(task.PositionFiles) > 0 {
			files++
		}
	}
	return files, nil
}
