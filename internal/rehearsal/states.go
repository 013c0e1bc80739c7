package rehearsal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal/design"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// stateSet gathers the states that a table is in.
type stateSet map[string]bool

func (set stateSet) add(state string, holds bool) { set[state] = set[state] || holds }

// statesOf returns the states of a whole table, its branches and tags included.
// A state that the metadata cannot rule out counts, so that its scenarios run.
func statesOf(ctx context.Context, t *lake.Table, result audit.Result) ([]string, error) {
	set := stateSet{vocab.OnV2: t.FormatVersion < 3}
	// The audit's features and hazards have the states' names.
	for _, feature := range result.Profile.Features {
		set.add(feature, true)
	}
	for _, hazard := range result.Hazards {
		set.add(hazard.ID, hazard.ID != vocab.RowIDsUnassigned || t.FormatVersion >= 3)
	}
	set.add(design.FormatState(t.Properties[design.FileFormat]), true)
	set.addHistory(t)
	set.addSchemas(t)
	set.addSpec(t, t.Spec(t.DefaultSpecID))
	reader, heads := t.Reader(), map[int64]bool{t.CurrentSnapshotID: true}
	for _, ref := range t.Refs {
		heads[ref.SnapshotID] = true
	}
	for id := range heads {
		// The audit has reported what cannot be read.
		err := set.addFiles(ctx, t, reader, t.Snapshot(id))
		if err != nil && !errors.Is(err, lake.ErrUnreadable) && !errors.Is(err, lake.ErrRowsNotChecked) {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(vocab.States), func(state string) bool { return !set[state] }), nil
}

func (set stateSet) addHistory(t *lake.Table) {
	onV3 := t.FormatVersion >= 3
	set.add(vocab.V1Snapshot, t.FormatVersion == 1)
	set.add(vocab.V1Files, t.FormatVersion == 1)
	for _, s := range t.Snapshots {
		current, fromV1, withIDs := s.ID == t.CurrentSnapshotID, s.SequenceNumber.Value == 0, s.FirstRowID.Set
		set.add(vocab.V1Snapshot, fromV1 && current)
		set.add(vocab.V1Files, fromV1)
		set.add(vocab.V2Snapshots, onV3 && !withIDs)
		set.add(vocab.RowIDsUnassigned, onV3 && !withIDs && current)
		parentExpired := s.ParentID.Set && t.Snapshot(s.ParentID.Value) == nil
		mayRewrite := s.Operation() != "append" && (s.Operation() != "delete" || s.Summary["added-data-files"] != "")
		set.add(vocab.RewrittenRows, withIDs && (mayRewrite || parentExpired))
	}
	for name, ref := range t.Refs {
		if head := t.Snapshot(ref.SnapshotID); head != nil && name != "main" && ref.Type == "branch" {
			set.add(vocab.Branches, true)
			set.add(vocab.V2Branches, onV3 && !head.FirstRowID.Set)
		}
	}
}

func (set stateSet) addSchemas(t *lake.Table) {
	current := t.CurrentSchema()
	// Maintenance may have removed earlier schemas.
	forgotten := len(t.Schemas) <= current.ID
	for _, state := range []string{vocab.AddedColumns, vocab.DroppedColumns, vocab.RenamedColumns, vocab.WidenedColumns} {
		set.add(state, forgotten)
	}
	fields := map[int]lake.Placed{}
	for f := range current.All() {
		fields[f.ID] = f
		mayHaveBeenDate := f.Type.Kind == table.Timestamp || f.Type.Kind == table.TimestampNs
		set.add(vocab.PromotedDates, forgotten && t.FormatVersion >= 3 && mayHaveBeenDate)
	}
	for _, earlier := range t.Schemas {
		kept := 0
		for was := range earlier.All() {
			is, exists := fields[was.ID]
			set.add(vocab.DroppedColumns, !exists)
			if exists {
				kept++
				set.add(vocab.RenamedColumns, is.Name != was.Name)
				set.add(vocab.WidenedColumns, !is.Type.Nested() && is.Type.String() != was.Type.String())
				set.add(vocab.PromotedDates, was.Type.Kind == table.Date && is.Type.Kind != table.Date)
			}
		}
		set.add(vocab.AddedColumns, kept < len(fields))
	}
}

func (set stateSet) addSpec(t *lake.Table, spec *lake.Spec) {
	if spec == nil {
		return
	}
	for _, field := range spec.Fields {
		if transform, _, _ := field.Parse(); transform != "void" {
			set.add(vocab.Partitioned, true)
			set.add(vocab.PartitionState(transform), true)
			for _, schema := range t.Schemas {
				for f := range schema.All() {
					set.add(vocab.PartitionedBy(f.Type.Kind), f.ID == field.Source())
				}
			}
		}
	}
}

// maxPuffinFooters bounds the footers that are read to rule out a shared Puffin file.
const maxPuffinFooters = 200

func (set stateSet) addFiles(ctx context.Context, t *lake.Table, reader *lake.Reader, head *lake.Snapshot) error {
	contents, err := reader.Contents(ctx, head)
	if err != nil {
		return err
	}
	specs, puffins := map[int]bool{}, map[string]bool{}
	for f := range contents.Live() {
		specs[f.In.SpecID], set[design.FormatState(f.Format)] = true, true
		set.add(vocab.V1Files, f.Sequence == 0)
		set.add(vocab.PositionDeletes, f.IsPositionFile())
		set.add(vocab.EqualityDeletes, f.Content == lake.EqualityDeletes)
		set.add(vocab.NullPartitions, f.Content == lake.Data && t.InNullPartition(f))
		if f.IsVector() {
			set[vocab.DeletionVectors], puffins[f.Path] = true, true
		}
	}
	for id := range specs {
		set.addSpec(t, t.Spec(id))
		set.add(vocab.MixedPartitionSpecs, id != t.DefaultSpecID)
	}
	// A live vector is at risk from a sibling that has been replaced too, and only the footer shows that one.
	set.add(vocab.SharedPuffins, len(puffins) > maxPuffinFooters)
	for path := range puffins {
		if set[vocab.SharedPuffins] {
			break
		}
		footer, err := reader.Puffin(ctx, path)
		if err != nil && !errors.Is(err, lake.ErrUnreadable) {
			return err
		}
		set.add(vocab.SharedPuffins, err != nil || len(footer.Blobs) > 1)
	}
	return nil
}

// carriedProperties returns the properties that change how engines write and read, and that suit any table.
func carriedProperties(t *lake.Table) map[string]string {
	carried := maps.Clone(t.Properties)
	maps.DeleteFunc(carried, func(key, value string) bool {
		group, _, _ := strings.Cut(key, ".")
		return !slices.Contains([]string{"write", "read", "commit", "history", "gc"}, group) ||
			strings.Contains(key, ".column.") || scenario.IsPathProperty(key) || source.Connects(key, value)
	})
	return carried
}
