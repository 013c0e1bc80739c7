package state

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Writers names the engine that made each snapshot, as far as that is known.
type Writers map[int64]string

// Measure returns the features of a whole table, its branches and tags included. It reads no rows.
// It passes over the manifests that cannot be read, which the audit reports.
func Measure(ctx context.Context, t *lake.Table, writers Writers) (Set, error) {
	m := newMeasure(t, writers)
	heads := []int64{t.CurrentSnapshotID}
	for _, ref := range t.Refs {
		if !slices.Contains(heads, ref.SnapshotID) {
			heads = append(heads, ref.SnapshotID)
		}
	}
	all := gathered{}
	for _, head := range heads {
		contents, err := m.open(ctx, t.Snapshot(head))
		if errors.Is(err, lake.ErrUnreadable) || errors.Is(err, lake.ErrRowsNotChecked) {
			continue
		} else if err != nil {
			return nil, err
		}
		specs := map[int]bool{}
		for f := range contents.Live() {
			m.addFile(all, f)
			specs[f.In.SpecID] = true
		}
		for id := range specs {
			all.addSpec(t, t.Spec(id))
		}
	}
	all.addSpec(t, t.Spec(t.DefaultSpecID))
	all.addSettings(t)
	all.addHistory(t)
	all.addSchemas(t)
	return all.set(), nil
}

// measure finds the features of single files.
type measure struct {
	table   *lake.Table
	reader  *lake.Reader
	writers Writers
	// puffins holds, for each Puffin file, its numbers of live vectors and of blobs.
	puffins map[string]struct{ live, blobs int }
	// justReplaced holds the Puffin files from which the last commit removed a vector.
	justReplaced map[string]bool
	// newTypes are those among the table's columns that need v3. Engines differ most in how they store these.
	newTypes []table.Kind
}

func newMeasure(t *lake.Table, writers Writers) *measure {
	m := &measure{table: t, reader: t.Reader(), writers: writers}
	for f := range t.CurrentSchema().All() {
		if !f.Type.Nested() && f.Type.NeedsV3() {
			m.newTypes = append(m.newTypes, f.Type.Kind)
		}
	}
	return m
}

// maxPuffinFooters bounds the footers that are read. A file beyond that counts as partly replaced.
const maxPuffinFooters = 200

// open reads a snapshot's manifests, and the footers of its Puffin files, since only those show a replaced vector.
func (m *measure) open(ctx context.Context, head *lake.Snapshot) (*lake.Contents, error) {
	contents, err := m.reader.Contents(ctx, head)
	if err != nil {
		return nil, err
	}
	m.puffins, m.justReplaced = map[string]struct{ live, blobs int }{}, map[string]bool{}
	for _, manifest := range contents.Manifests {
		for f := range manifest.Entries() {
			if !f.Live() && f.IsVector() && m.addedBy(f) == head {
				m.justReplaced[f.Path] = true
			}
		}
	}
	for f := range contents.Live() {
		if !f.IsVector() {
			continue
		}
		counts, seen := m.puffins[f.Path]
		if !seen && len(m.puffins) < maxPuffinFooters {
			footer, err := m.reader.Puffin(ctx, f.Path)
			if err == nil {
				counts.blobs = len(footer.Blobs)
			} else if !errors.Is(err, lake.ErrUnreadable) {
				return nil, err
			}
		}
		counts.live++
		m.puffins[f.Path] = counts
	}
	return contents, nil
}

// addedBy returns the snapshot that added a file. It is nil once that has expired.
func (m *measure) addedBy(f lake.Tracked) *lake.Snapshot {
	if f.SnapshotID.Set {
		return m.table.Snapshot(f.SnapshotID.Value)
	}
	return m.table.Snapshot(f.In.AddedSnapshotID.Value)
}

func (m *measure) addFile(g gathered, f lake.Tracked) {
	t, added := m.table, m.addedBy(f)
	var made Feature
	if added != nil {
		made = Feature{By: m.writers[added.ID], Fresh: added.ID == t.CurrentSnapshotID}
	}
	left := func(name string, holds bool) { g.add(Feature{name, made.By, made.Fresh}, holds) }
	switch {
	case f.IsVector():
		counts := m.puffins[f.Path]
		left(vocab.DeletionVectors, true)
		left(vocab.SharedPuffins, counts.blobs != 1)
		// An expiry goes by the commit that replaced the other vector, and never expires the last one.
		g.add(Feature{PartlyReplacedPuffins, made.By, m.justReplaced[f.Path]}, counts.blobs != counts.live)
	case f.Content == lake.PositionDeletes:
		left(vocab.PositionDeletes, true)
		left(SharedPositionDeletes, f.Referenced == "")
	case f.Content == lake.EqualityDeletes:
		left(vocab.EqualityDeletes, true)
		for _, id := range f.EqualityIDs {
			key, _ := t.FindField(id)
			_, current := t.CurrentSchema().Find(id)
			g.name(vocab.NestedEqualityKeys, key.ParentID != 0)
			g.name(vocab.DroppedEqualityKeys, !current)
		}
	default:
		left(DataFiles, true)
		left(vocab.RewrittenRows, added != nil && added.FirstRowID.Set && added.Operation() != "append")
		g.name(vocab.NullPartitions, t.InNullPartition(f))
		for _, kind := range m.newTypes {
			stored := added != nil && slices.ContainsFunc(t.SchemaOf(added).Fields, func(c lake.Field) bool {
				return c.Type.Has(kind)
			})
			g.add(Feature{Name: string(kind) + "-values", By: made.By}, stored)
		}
	}
	g.addFormat(f.Format)
	g.name(vocab.V1Files, f.Sequence == 0)
	g.name(vocab.MixedPartitionSpecs, f.In.SpecID != t.DefaultSpecID)
	if spec := t.Spec(f.In.SpecID); spec != nil && f.In.SpecID != t.DefaultSpecID {
		g.name("dropped-partition-source", slices.ContainsFunc(spec.Fields, func(field lake.SpecField) bool {
			_, exists := t.CurrentSchema().Find(field.Source())
			return !exists
		}))
	}
}

func (g gathered) addFormat(format string) {
	g.name(vocab.ORCFiles, strings.EqualFold(format, "orc"))
	g.name(vocab.AvroFiles, strings.EqualFold(format, "avro"))
}

// MergeOnRead holds the properties that set every kind of row change to that mode.
var MergeOnRead = scenario.ModeProperties("merge-on-read")

func (g gathered) addSettings(t *lake.Table) {
	for key, mode := range MergeOnRead {
		g.name(vocab.CopyOnWrite, t.Properties[key] != mode)
	}
	g.addFormat(t.Properties["write.format.default"])
	g.name(NameMapping, t.Properties["schema.name-mapping.default"] != "")
	g.name(vocab.SortOrder, t.DefaultSortOrderID != 0)
	g.name(vocab.Encryption, len(t.EncryptionKeys) > 0)
	for _, spec := range slices.Concat(t.Specs, t.SortOrders) {
		for _, f := range spec.Fields {
			g.name(vocab.MultiArgumentTransforms, len(f.SourceIDs) > 1)
		}
	}
}

func (g gathered) addHistory(t *lake.Table) {
	upgraded := t.FormatVersion >= vocab.To
	g.name(vocab.OnV2, !upgraded)
	g.name(vocab.V1Snapshot, t.FormatVersion == 1)
	g.name(vocab.V1Files, t.FormatVersion == 1)
	for _, s := range t.Snapshots {
		current, fromV1, lacksIDs := s.ID == t.CurrentSnapshotID, s.SequenceNumber.Value == 0, !s.FirstRowID.Set
		g.name(vocab.V1Snapshot, fromV1 && current)
		g.name(vocab.V1Files, fromV1)
		g.name(vocab.V2Snapshots, upgraded && lacksIDs)
		g.name(vocab.RowIDsUnassigned, upgraded && lacksIDs && current)
	}
	for name, ref := range t.Refs {
		if head := t.Snapshot(ref.SnapshotID); head != nil && name != "main" && ref.Type == "branch" {
			g.name(vocab.Branches, true)
			g.name(vocab.V2Branches, upgraded && !head.FirstRowID.Set)
		}
	}
}

func (g gathered) addSchemas(t *lake.Table) {
	current, fields := t.CurrentSchema(), map[int]lake.Placed{}
	for f := range current.All() {
		fields[f.ID] = f
		hasDefault := f.InitialDefault != nil || f.WriteDefault != nil
		g.name(Columns(f.Type.Kind), true)
		g.name(vocab.DefaultValues, hasDefault)
		g.name(Defaults(f.Type.Kind), hasDefault)
	}
	written := current
	if head := t.Snapshot(t.CurrentSnapshotID); head != nil {
		written = t.SchemaOf(head)
	}
	for _, earlier := range t.Schemas {
		// A change is fresh until a snapshot is written with it.
		changed := func(name string, holds bool) { g.add(Feature{Name: name, Fresh: earlier.ID == written.ID}, holds) }
		g.name(vocab.RevertedSchema, earlier.ID > current.ID)
		kept := 0
		for was := range earlier.All() {
			is, exists := fields[was.ID]
			changed(vocab.DroppedColumns, !exists)
			if exists {
				kept++
				widened := !is.Type.Nested() && is.Type.String() != was.Type.String()
				changed(vocab.RenamedColumns, is.Name != was.Name)
				changed(vocab.WidenedColumns, widened)
				changed(vocab.PromotedDates, widened && was.Type.Kind == table.Date)
				g.name("widened-to-"+string(is.Type.Kind), widened)
			}
		}
		changed(vocab.AddedColumns, kept < len(fields))
	}
	// Maintenance may have removed earlier schemas, and then no change can be ruled out.
	for _, name := range []string{vocab.AddedColumns, vocab.DroppedColumns, vocab.RenamedColumns, vocab.WidenedColumns} {
		g.name(name, len(t.Schemas) <= current.ID)
	}
}

func (g gathered) addSpec(t *lake.Table, spec *lake.Spec) {
	if spec == nil {
		return
	}
	for _, field := range spec.Fields {
		if transform, _, _ := field.Parse(); transform != "void" {
			source, known := t.FindField(field.Source())
			g.name(vocab.Partitioned, true)
			g.name(vocab.PartitionState(transform), true)
			g.name(vocab.PartitionedBy(source.Type.Kind), known)
		}
	}
}
