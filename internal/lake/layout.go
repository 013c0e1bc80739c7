package lake

import (
	"context"
	"errors"

	"github.com/icetrial/icetrial/harness/table"
)

// Layout lists the live files of a snapshot.
type Layout struct {
	Snapshot        int64        `json:"snapshot,omitempty"`
	DataFiles       []DataFile   `json:"data_files,omitempty"`
	PositionDeletes []DeleteFile `json:"position_deletes,omitempty"`
	EqualityDeletes []DeleteFile `json:"equality_deletes,omitempty"`
	Vectors         []Vector     `json:"vectors,omitempty"`
}

// DataFile is a live data file.
type DataFile struct {
	Path     string `json:"path"`
	Rows     int64  `json:"rows"`
	Sequence int64  `json:"sequence"`
	// RowGroups is 0 when the file is not Parquet, or is missing or broken.
	RowGroups int                    `json:"row_groups"`
	Partition map[string]table.Value `json:"partition,omitempty"`
}

// DeleteFile is a live position or equality delete file.
type DeleteFile struct {
	Path      string                 `json:"path"`
	Rows      int64                  `json:"rows"`
	Sequence  int64                  `json:"sequence"`
	Partition map[string]table.Value `json:"partition,omitempty"`
}

// Vector is a live deletion vector.
type Vector struct {
	Puffin      string `json:"puffin"`
	Offset      int64  `json:"offset"`
	DataFile    string `json:"data_file"`
	Cardinality int64  `json:"cardinality"`
}

// Layout describes the current snapshot. It needs only the manifests to be readable.
func (t *Table) Layout(ctx context.Context) (Layout, error) {
	snapshot, err := t.Current()
	if err != nil {
		return Layout{}, err
	}
	r := t.Reader()
	plan, err := r.plan(ctx, snapshot)
	if err != nil {
		return Layout{}, err
	}
	layout := Layout{Snapshot: t.CurrentSnapshotID}
	for _, f := range plan.Data {
		file := DataFile{Path: f.Path, Rows: f.Rows, Sequence: f.Sequence, Partition: t.partitionValues(f)}
		if footer, err := r.Footer(ctx, f); err == nil {
			file.RowGroups = footer.RowGroups
		} else if !errors.Is(err, ErrUnreadable) && !errors.Is(err, ErrRowsNotChecked) {
			return Layout{}, err
		}
		layout.DataFiles = append(layout.DataFiles, file)
	}
	for _, f := range plan.Deletes {
		file := DeleteFile{f.Path, f.Rows, f.Sequence, t.partitionValues(f)}
		switch {
		case f.IsVector():
			layout.Vectors = append(layout.Vectors, Vector{f.Path, f.Offset.Value, f.Referenced, f.Rows})
		case f.Content == PositionDeletes:
			layout.PositionDeletes = append(layout.PositionDeletes, file)
		default:
			layout.EqualityDeletes = append(layout.EqualityDeletes, file)
		}
	}
	return layout, nil
}

func (t *Table) partitionValues(f Tracked) map[string]table.Value {
	spec := t.Spec(f.In.SpecID)
	if spec == nil || len(spec.Fields) == 0 {
		return nil
	}
	values := map[string]table.Value{}
	for i, field := range spec.Fields {
		source, _ := t.FindField(field.Source())
		if value, err := t.PartitionValue(f, i, source.Type); err == nil {
			values[field.Name] = value
		}
	}
	return values
}

// Counts gives the figures that a scenario's require step can ask for.
func (l Layout) Counts() map[string]int {
	rowGroups, shared, vectors := 0, 0, map[string]int{}
	for _, f := range l.DataFiles {
		rowGroups = max(rowGroups, f.RowGroups)
	}
	for _, v := range l.Vectors {
		if vectors[v.Puffin]++; vectors[v.Puffin] == 2 {
			shared++
		}
	}
	return map[string]int{
		"data-files":       len(l.DataFiles),
		"position-deletes": len(l.PositionDeletes),
		"equality-deletes": len(l.EqualityDeletes),
		"deletion-vectors": len(l.Vectors),
		"shared-puffins":   shared,
		"row-groups":       rowGroups,
	}
}
