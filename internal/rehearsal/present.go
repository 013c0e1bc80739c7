package rehearsal

import (
	"context"
	"slices"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/vocab"
)

// FaultsNow returns a table's features, and the known faults whose states hold, whatever remedies the team has adopted.
// writers holds, by engine, the operations of the commits that result does not cover. It adds the others to it.
func (t *Team) FaultsNow(
	ctx context.Context, name string, loaded *lake.Table, result audit.Result, writers map[string][]string,
) (_ state.Set, all []Exposure, _ error) {
	s := &Subject{Facts: &record.Facts{Name: name}, table: loaded}
	if err := t.surveyor().describe(ctx, s, result); err != nil {
		return nil, nil, err
	}
	for engine, work := range s.past {
		writers[engine] = lists.Union(writers[engine], work...)
	}
	on, has := t.on(s), s.Features
	if has.Has(vocab.PositionDeletes) && !positionDeletesApply(ctx, loaded) {
		has = slices.DeleteFunc(
			slices.Clone(has),
			func(f state.Feature) bool { return f.Name == vocab.PositionDeletes },
		)
	}
	for _, c := range on.Consumers {
		for _, entry := range t.triggered(on, c, writers, has) {
			if entry.Outcome != results.Nonconforming {
				all = append(all, t.exposure(c, entry))
			}
		}
	}
	return s.Features, all, nil
}

// positionDeletesApply looks at each branch, since only those can be written to. What cannot be read may have some.
func positionDeletesApply(ctx context.Context, t *lake.Table) bool {
	heads := []int64{t.CurrentSnapshotID}
	for _, ref := range t.Refs {
		if ref.Type == "branch" {
			heads = lists.Union(heads, ref.SnapshotID)
		}
	}
	return slices.ContainsFunc(heads, func(id int64) bool {
		files, err := t.UnderPositionDeletes(ctx, t.Snapshot(id))
		return files > 0 || err != nil
	})
}
