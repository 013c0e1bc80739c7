package rehearsal

import (
	"context"
	"slices"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// FaultsNow returns the known faults whose states hold on a table as it stands, whatever remedies the team has adopted.
// writers holds, by engine, the operations of the commits that result does not cover. It adds the others to it.
func (t *Team) FaultsNow(
	ctx context.Context, name string, loaded *lake.Table, result audit.Result, writers map[string][]string,
) (all []Exposure, _ error) {
	s := &Subject{Facts: &verdict.Facts{Name: name}, table: loaded}
	if err := t.surveyor().describe(ctx, s, result); err != nil {
		return nil, err
	}
	for engine, work := range s.described.Writers {
		writers[engine] = union(writers[engine], work...)
	}
	scope := t.scope(s)
	scope.Conditions, scope.Writers, scope.States = nil, writers, slices.Clone(s.States)
	if !s.MergesOnRead {
		scope.States = append(scope.States, vocab.CopyOnWrite)
	}
	if slices.Contains(s.States, vocab.PositionDeletes) && !positionDeletesApply(ctx, loaded) {
		scope.States = slices.DeleteFunc(
			scope.States,
			func(state string) bool { return state == vocab.PositionDeletes },
		)
	}
	lacks := func(state string) bool { return state != vocab.KeepsRunning && !slices.Contains(scope.States, state) }
	for _, c := range scope.Consumers {
		for _, entry := range scope.Triggered(c) {
			if entry.Outcome != results.Nonconforming && !slices.ContainsFunc(entry.Trigger.States, lacks) {
				all = append(all, t.exposure(c, entry))
			}
		}
	}
	return all, nil
}

// positionDeletesApply looks at each branch, since only those can be written to. What cannot be read may have some.
func positionDeletesApply(ctx context.Context, t *lake.Table) bool {
	heads := []int64{t.CurrentSnapshotID}
	for _, ref := range t.Refs {
		if ref.Type == "branch" {
			heads = union(heads, ref.SnapshotID)
		}
	}
	return slices.ContainsFunc(heads, func(id int64) bool {
		files, err := t.UnderPositionDeletes(ctx, t.Snapshot(id))
		return files > 0 || err != nil
	})
}
