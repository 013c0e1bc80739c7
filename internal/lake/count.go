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
