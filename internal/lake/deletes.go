package lake

import (
	"context"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/icetrial/icetrial/harness/table"
)

// Reserved field ids.
const (
	filePathID    = 2147483546
	positionID    = 2147483545
	rowIDID       = 2147483540
	lastUpdatedID = 2147483539
)

// PositionFile is the content of a position delete file. It must not be changed.
type PositionFile struct {
	ByPath map[string]*roaring64.Bitmap
	// Sorted is whether its rows are ordered by path, then position.
	Sorted bool
}

// PositionFile reads a position delete file.
func (r *Reader) PositionFile(ctx context.Context, f Tracked) (*PositionFile, error) {
	return decoded(ctx, r, cacheKey{f.Path, "positions"}, func(source File) (*PositionFile, int64, error) {
		footer, err := r.Footer(ctx, f)
		if err != nil {
			return nil, 0, err
		}
		pathNode, positionNode := footer.root.find(filePathID, false), footer.root.find(positionID, false)
		if pathNode == nil || positionNode == nil || pathNode.column < 0 || positionNode.column < 0 {
			return nil, 0, fmt.Errorf("it lacks the field ids of file_path and pos, %d and %d", filePathID, positionID)
		}
		var (
			scan             fileScan
			paths, positions = scan.cursor(pathNode), scan.cursor(positionNode)
			content          = &PositionFile{ByPath: map[string]*roaring64.Bitmap{}, Sorted: true}
			lastPath         string
			last, weight     int64
			bitmap           *roaring64.Bitmap
		)
		err = scan.run(ctx, source, footer, func() {
			path, hasPath := paths.next().([]byte)
			position, hasPosition := positions.next().(int64)
			if !hasPath || !hasPosition || position < 0 || position > maxFileRows {
				scan.fail(fmt.Errorf("a row has no file_path, or no pos from 0 to %d", maxFileRows))
				return
			}
			if bitmap == nil || string(path) != lastPath {
				content.Sorted = content.Sorted && string(path) >= lastPath
				lastPath, last = string(path), 0
				if content.ByPath[lastPath] == nil {
					content.ByPath[lastPath] = roaring64.New()
					scan.fail(grow(&weight, 400+len(path)))
				}
				bitmap = content.ByPath[lastPath]
			}
			content.Sorted, last = content.Sorted && position >= last, position
			bitmap.Add(uint64(position))
			scan.fail(grow(&weight, 2))
		}, func() error { return nil })
		return content, weight, err
	})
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
	return nil, &FileError{task.Path, ErrTwoVectors}
}

// equalityGroup holds the deleted keys of the files that share one list of key columns.
type equalityGroup struct {
	ids    []int
	fields []Field
	sets   []map[string]struct{}
}

func (g *equalityGroup) deletes(key table.Row) bool {
	text := key.String()
	return slices.ContainsFunc(g.sets, func(set map[string]struct{}) bool { _, ok := set[text]; return ok })
}

func (r *Reader) equalityGroups(ctx context.Context, files []Tracked) ([]*equalityGroup, error) {
	var groups []*equalityGroup
	for _, f := range files {
		i := slices.IndexFunc(groups, func(g *equalityGroup) bool { return slices.Equal(g.ids, f.EqualityIDs) })
		if i < 0 {
			fields, err := r.table.keyFields(f)
			if err != nil {
				return nil, err
			}
			i, groups = len(groups), append(groups, &equalityGroup{ids: f.EqualityIDs, fields: fields})
		}
		set, err := r.equalityKeys(ctx, f, groups[i].fields)
		if err != nil {
			return nil, err
		}
		groups[i].sets = append(groups[i].sets, set)
	}
	return groups, nil
}

func (t *Table) keyFields(f Tracked) ([]Field, error) {
	if len(f.EqualityIDs) == 0 {
		return nil, &FileError{f.Path, fmt.Errorf("its entry in %s has no equality_ids", f.In.Path)}
	}
	fields := make([]Field, len(f.EqualityIDs))
	for i, id := range f.EqualityIDs {
		field, ok := t.FindField(id)
		if !ok || field.Repeated {
			return nil, &FileError{f.Path, fmt.Errorf("equality id %d is in no schema, or is inside a list or map", id)}
		}
		fields[i] = field.Field
	}
	return fields, nil
}

func (r *Reader) equalityKeys(ctx context.Context, f Tracked, fields []Field) (map[string]struct{}, error) {
	view := "keys"
	for _, field := range fields {
		view += fmt.Sprint(" ", field.ID, " ", field.Type)
	}
	return decoded(ctx, r, cacheKey{f.Path, view}, func(source File) (map[string]struct{}, int64, error) {
		footer, err := r.Footer(ctx, f)
		if err != nil {
			return nil, 0, err
		}
		root, err := r.table.withNameMapping(footer.root)
		if err != nil {
			return nil, 0, err
		}
		p := &projection{table: r.table, file: f}
		cells := make([]cell, len(fields))
		for i, field := range fields {
			n := root.find(field.ID, true)
			if n == nil {
				return nil, 0, fmt.Errorf("it lacks the key column %q", field.Name)
			}
			cells[i] = p.stored(field, n)
		}
		set, key, weight := map[string]struct{}{}, make(table.Row, len(cells)), int64(0)
		err = p.run(ctx, source, footer, func() {
			readCells(cells, key)
			text := key.String()
			set[text] = struct{}{}
			p.fail(grow(&weight, 40+len(text)))
		}, func() error { return nil })
		return set, weight, err
	})
}

func readCells(cells []cell, into table.Row) {
	for i, read := range cells {
		into[i] = read()
	}
}
