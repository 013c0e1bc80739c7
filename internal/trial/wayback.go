package trial

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/scenario"
)

// goBack registers the table anew from its last metadata before the upgrade.
func (r *Runner) goBack(ctx context.Context, s facts) (facts, error) {
	if s.beforeUpgrade == nil {
		return s, errors.New("cannot return to v2 from a table that was not upgraded")
	}
	return r.fork(ctx, *s.beforeUpgrade, nil)
}

// countWayBack counts 1 if all the files that the table had just before its upgrade are still there.
func countWayBack(ctx context.Context, s facts) (map[string]int, error) {
	if s.beforeUpgrade == nil {
		return nil, nil
	}
	t := s.beforeUpgrade.files
	reader, files := t.Reader(), map[string]bool{}
	contents, err := reader.Contents(ctx, t.Snapshot(t.CurrentSnapshotID))
	if err == nil {
		err = contents.Err()
	}
	if errors.Is(err, lake.ErrUnreadable) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for f := range contents.Live() {
		files[f.Path] = true
	}
	sizes, err := reader.Sizes(ctx, slices.Sorted(maps.Keys(files)), lake.ListNearby)
	if err != nil || slices.Contains(sizes, lake.Missing) {
		return nil, err
	}
	return map[string]int{scenario.WayBack: 1}, nil
}
