package lake

import "context"

// Count returns the number of rows in the current snapshot that no delete hides. It trusts no recorded count.
func (t *Table) Count(ctx context.Context) (rows int64, _ error) {
	snapshot, err := t.Current()
	if err != nil {
		return 0, err
	}
	r := t.Reader()
	err = r.EachTask(ctx, snapshot, func(task Task) error {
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
