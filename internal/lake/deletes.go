package lake

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/column"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// PositionFile is the content of a position delete file. It must not be changed.
type PositionFile struct {
	ByPath map[string]*roaring64.Bitmap
	// Sorted is whether its rows are ordered by path, then position.
	Sorted bool
}

// PositionFields returns the columns of a position delete file.
func PositionFields() []Field { return positionColumns.Fields }

var positionColumns = decode.Projection{
	Fields: []Field{
		{ID: decode.FilePathID, Name: "file_path", Type: table.Type{Kind: table.String}},
		{ID: decode.PositionID, Name: "pos", Type: table.Type{Kind: table.Long}},
	},
	Missing: func(Field) (table.Value, error) {
		return table.Value{}, fmt.Errorf("it lacks the field ids of file_path and pos, %d and %d",
			decode.FilePathID, decode.PositionID)
	},
}

// Positions visits the rows of a position delete file, in the order stored.
func (r *Reader) Positions(ctx context.Context, f Tracked, visit func(path string, position int64) error) error {
	var path string
	return r.scanBatches(ctx, f, positionColumns, func(_ int64, rows int, batches []*column.Batch) error {
		paths, positions := batches[0], batches[1]
		for i, position := range positions.Words[:rows] {
			if paths.Null[i] || positions.Null[i] || position < 0 || position > decode.MaxFileRows {
				const format = "a row has no file_path, or no pos from 0 to %d"
				return decode.Blame(f.Path, fmt.Errorf(format, decode.MaxFileRows))
			}
			if string(paths.Bytes[i]) != path {
				path = string(paths.Bytes[i])
			}
			if err := visit(path, position); err != nil {
				return err
			}
		}
		return nil
	})
}

// PositionFile reads a position delete file.
func (r *Reader) PositionFile(ctx context.Context, f Tracked) (*PositionFile, error) {
	return decoded(ctx, r, f.Path, "positions", func(store.File) (*PositionFile, int64, error) {
		var (
			content      = &PositionFile{ByPath: map[string]*roaring64.Bitmap{}, Sorted: true}
			lastPath     string
			last, weight int64
			bitmap       *roaring64.Bitmap
		)
		err := r.Positions(ctx, f, func(path string, position int64) error {
			if bitmap == nil || path != lastPath {
				content.Sorted = content.Sorted && path >= lastPath
				lastPath, last = path, 0
				if content.ByPath[path] == nil {
					content.ByPath[path] = roaring64.New()
					weight += int64(400 + len(path))
				}
				bitmap = content.ByPath[path]
			}
			content.Sorted, last = content.Sorted && position >= last, position
			bitmap.Add(uint64(position))
			return grow(&weight, 2)
		})
		return content, weight, err
	})
}

// NamedPaths returns the data files that a position delete file names, in order. They must not be changed.
func (r *Reader) NamedPaths(ctx context.Context, f Tracked) ([]string, error) {
	if paths, known := r.named[f.Path]; known {
		return paths, nil
	}
	content, err := r.PositionFile(ctx, f)
	if err != nil {
		return nil, err
	}
	r.named[f.Path] = slices.Sorted(maps.Keys(content.ByPath))
	return r.named[f.Path], nil
}

// PositionsIn returns what position delete files hold for one data file.
func (r *Reader) PositionsIn(ctx context.Context, files []Tracked, dataPath string) (*roaring64.Bitmap, error) {
	all := roaring64.New()
	for _, f := range files {
		content, err := r.PositionFile(ctx, f)
		if err != nil {
			return nil, err
		}
		if positions := content.ByPath[dataPath]; positions != nil {
			all.Or(positions)
		}
	}
	return all, nil
}

// DeletedPositions returns the positions that a task's vector, or else its position files, delete.
func (r *Reader) DeletedPositions(ctx context.Context, task Task) (*roaring64.Bitmap, error) {
	switch len(task.Vectors) {
	case 0:
		return r.PositionsIn(ctx, task.PositionFiles, task.Path)
	case 1:
		return r.Vector(ctx, task.Vectors[0].Entry)
	}
	return nil, &FileError{URI: task.Path, Err: ErrTwoVectors}
}

// hiddenRows holds the positions of a data file's deleted rows, by what deletes them. They must not be changed.
type hiddenRows struct{ byPosition, byEquality *roaring64.Bitmap }

func (h hiddenRows) at(position int64) Hidden {
	switch {
	case h.byPosition.Contains(uint64(position)):
		return ByPosition
	case h.byEquality.Contains(uint64(position)):
		return ByEquality
	}
	return Visible
}

// mark is at for a run of rows.
func (h hiddenRows) mark(run []Record) {
	first := uint64(run[0].Position)
	set := func(positions *roaring64.Bitmap, how Hidden) {
		next := positions.Iterator()
		for next.AdvanceIfNeeded(first); next.HasNext() && next.PeekNext() < first+uint64(len(run)); {
			run[next.Next()-first].Hidden = how
		}
	}
	set(h.byEquality, ByEquality)
	set(h.byPosition, ByPosition)
}

func (r *Reader) hidden(ctx context.Context, task Task) (h hiddenRows, err error) {
	if h.byPosition, err = r.DeletedPositions(ctx, task); err != nil {
		return h, err
	}
	if len(task.EqualityFiles) == 0 {
		h.byEquality = roaring64.New()
		return h, nil
	}
	groups, version, err := r.equalityGroups(ctx, task.EqualityFiles)
	if err != nil {
		return h, err
	}
	var keys []Field
	for _, g := range groups {
		keys = append(keys, g.fields...)
	}
	view := r.table.viewKey("equal", task.Tracked, keys, []string{version})
	h.byEquality, err = decoded(ctx, r, task.Path, view, func(store.File) (*roaring64.Bitmap, int64, error) {
		found, position := roaring64.New(), uint64(0)
		err := r.scanFile(ctx, task.Tracked, r.table.projection(task.Tracked, keys), func(row table.Row) error {
			for _, g := range groups {
				if file, deleted := g.newest[row[:len(g.fields)].String()]; deleted && file < len(task.EqualityFiles) {
					found.Add(position)
				}
				row = row[len(g.fields):]
			}
			position++
			return nil
		})
		return found, int64(found.GetSizeInBytes()), err
	})
	return h, err
}
