package state

import (
	"context"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/vocab"
)

// File is a live data file, as a statement can aim at it.
type File struct {
	// Features are its own, and those of the deletes that apply to it.
	Features Set
	// Rows holds its live rows in order, or of a long file some from each end. Whole is set if they are all.
	Rows  []table.Row
	Whole bool
	// Deleted holds its other rows, which its bounds still cover. A large table's file has only those in the window.
	Deleted []table.Row
	// Partition is equal for the files of one partition.
	Partition string
	Size      int64
}

// These tell one file from another. Any table comes to have them in time, so they do not bound an approval.
const (
	// LaterInManifest is a file whose rows inherit their ids after those of another.
	LaterInManifest = "later-in-manifest"
	// PassesOnRowIDs is a file after whose rows another's inherit their ids.
	PassesOnRowIDs   = "passes-on-row-ids"
	SeveralRowGroups = "several-row-groups"
	EarlierSchema    = "earlier-schema"
	// BeforeUpgrade is a file that got its row ids from a later commit.
	BeforeUpgrade = "before-upgrade"
)

// OnlyAims reports whether a feature is one of those.
func OnlyAims(f Feature) bool {
	return slices.Contains(
		[]string{LaterInManifest, PassesOnRowIDs, SeveralRowGroups, EarlierSchema, BeforeUpgrade},
		f.Name,
	)
}

const firstRows, lastRows = 8, 24

// Files returns the current snapshot's data files, the oldest first. With a window, it reads only the rows in that.
func Files(ctx context.Context, t *lake.Table, writers Writers, window table.Predicate) (files []File, err error) {
	m := newMeasure(t, writers)
	contents, err := m.open(ctx, t.Snapshot(t.CurrentSnapshotID))
	if err != nil {
		return nil, err
	}
	plan, later, passesOn, previous := t.Plan(contents), map[string]bool{}, map[string]bool{}, map[*lake.Listed]string{}
	for _, data := range plan.Data {
		if before, follows := previous[data.In]; follows {
			later[data.Path], passesOn[before] = true, data.FirstRowID.Set && !data.StoredFirstRowID.Set
		}
		previous[data.In] = data.Path
	}
	slices.SortStableFunc(plan.Data, func(a, b lake.Tracked) int { return int(a.Sequence - b.Sequence) })
	for _, data := range plan.Data {
		g, task := gathered{}, plan.Task(data)
		g.name(LaterInManifest, later[data.Path])
		g.name(PassesOnRowIDs, passesOn[data.Path])
		if err := m.addTask(ctx, g, task); err != nil {
			return nil, err
		}
		file := File{Features: g.set(), Whole: window == nil, Partition: data.Partition.Key, Size: data.Size}
		if err := m.readRows(ctx, &file, task, window); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, contents.Err()
}

func (m *measure) addTask(ctx context.Context, g gathered, task lake.Task) error {
	for _, f := range slices.Concat([]lake.Tracked{task.Tracked}, task.Vectors, task.EqualityFiles) {
		m.addFile(g, f)
	}
	for _, f := range task.PositionFiles {
		// A file for the whole partition may name none of this one's rows.
		positions, err := m.reader.PositionsIn(ctx, []lake.Tracked{f}, task.Path)
		if err != nil {
			return err
		}
		if !positions.IsEmpty() {
			m.addFile(g, f)
		}
	}
	if added := m.addedBy(task.Tracked); added != nil {
		g.name(EarlierSchema, m.table.SchemaOf(added).ID != m.table.CurrentSchemaID)
		g.name(BeforeUpgrade, m.table.FormatVersion >= vocab.To && !added.FirstRowID.Set)
	}
	footer, err := m.reader.Footer(ctx, task.Tracked)
	if err == nil {
		g.name(SeveralRowGroups, footer.RowGroups > 1)
	}
	return err
}

func (m *measure) readRows(ctx context.Context, file *File, task lake.Task, window table.Predicate) error {
	fields := m.table.CurrentSchema().Fields
	keep := func(r *lake.Record) error {
		if r.Hidden != lake.Visible {
			file.Deleted = append(file.Deleted, slices.Clone(r.Values))
			return nil
		}
		if len(file.Rows) == firstRows+lastRows {
			file.Rows, file.Whole = slices.Delete(file.Rows, firstRows, firstRows+1), false
		}
		file.Rows = append(file.Rows, slices.Clone(r.Values))
		return nil
	}
	if window == nil {
		return m.reader.Rows(ctx, task, fields, keep)
	}
	if len(window) == 0 {
		return nil
	}
	positions, err := lake.Among(window)(ctx, m.reader, task, lake.View{Fields: fields})
	if err != nil {
		return err
	}
	return m.reader.RowsAt(ctx, task, fields, positions, keep)
}
