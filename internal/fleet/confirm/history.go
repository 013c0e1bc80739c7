package confirm

import (
	"context"
	"errors"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
)

// step is one metadata file since the upgrade, and what it changed.
type step struct {
	// file has only the location and the properties, since a long history of whole files would not fit in memory.
	file      *lake.Table
	snapshots []int64
	// changes holds, for each change that makes no snapshot, the operations that can make it, the likeliest first.
	changes [][]table.OpKind
}

// findUpgrade goes back through the metadata files. It leaves before nil if they end too soon.
func (c *tableCheck) findUpgrade(ctx context.Context) error {
	start := func(t *lake.Table) bool {
		return t.FormatVersion < 3 || c.approved.formatVersion >= 3 && t.MetadataLocation == c.approved.metadata
	}
	at, seen := c.now, map[string]bool{}
	for !start(at) {
		if len(at.MetadataLog) == 0 || seen[at.MetadataLocation] {
			return nil
		}
		earlier, err := at.LoadOther(ctx, at.MetadataLog[len(at.MetadataLog)-1].File)
		if errors.Is(err, lake.ErrUnreadable) {
			return nil
		} else if err != nil {
			return err
		}
		c.steps = append(c.steps, stepBetween(earlier, at))
		seen[at.MetadataLocation], c.after, at = true, at, earlier
	}
	slices.Reverse(c.steps)
	c.before, c.complete, c.stepOf = at, true, map[int64]int{}
	for i, step := range c.steps {
		for _, id := range step.snapshots {
			c.stepOf[id], c.complete = i, c.complete && c.now.Snapshot(id) != nil
		}
	}
	for _, s := range c.now.InCommitOrder() {
		if c.before.Snapshot(s.ID) == nil {
			c.commits = append(c.commits, s)
		}
	}
	return nil
}

func stepBetween(before, after *lake.Table) step {
	s := step{file: &lake.Table{MetadataLocation: after.MetadataLocation, Properties: after.Properties}}
	for _, snapshot := range after.Snapshots {
		if before.Snapshot(snapshot.ID) == nil {
			s.snapshots = append(s.snapshots, snapshot.ID)
		}
	}
	note := func(happened bool, operations ...table.OpKind) {
		if happened {
			s.changes = append(s.changes, operations)
		}
	}
	for was := range before.CurrentSchema().All() {
		is, kept := after.CurrentSchema().Find(was.ID)
		note(!kept, table.DropColumn, table.Replace)
		note(kept && is.Name != was.Name, table.RenameColumn, table.Replace)
		note(kept && !is.Type.Nested() && is.Type.String() != was.Type.String(), table.WidenColumn, table.Replace)
	}
	for is := range after.CurrentSchema().All() {
		_, had := before.CurrentSchema().Find(is.ID)
		note(!had, table.AddColumn, table.Replace)
	}
	for name, ref := range after.Refs {
		_, had := before.Refs[name]
		note(!had && ref.Type == "branch" && name != "main", table.Branch, table.FastForward, table.CherryPick)
	}
	moved := after.CurrentSnapshotID != before.CurrentSnapshotID && before.Snapshot(after.CurrentSnapshotID) != nil
	note(moved, table.Rollback, table.FastForward, table.CherryPick)
	note(after.DefaultSpecID != before.DefaultSpecID, table.Repartition, table.Replace)
	note(len(after.Snapshots)-len(s.snapshots) < len(before.Snapshots), table.ExpireSnapshots)
	return s
}
