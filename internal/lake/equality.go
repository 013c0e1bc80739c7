package lake

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/store"
)

// equalityIndex holds the deleted keys of a partition's newest equality delete files. A data file is under the newest
// so many, so one index serves them all.
type equalityIndex struct {
	groups []*equalityGroup
	// versions has, for each number of files, a hash of those.
	versions [][sha256.Size]byte
}

// equalityGroup is for the files that share one list of key columns. Files are numbered from the newest, which is 0.
type equalityGroup struct {
	ids    []int
	fields []Field
	// first is the number of its newest file, and newest gives for each key that of the newest file which has it.
	first  int
	newest map[string]int
}

// maxHeldKeys bounds what a Reader keeps of other partitions from one data file to the next.
const maxHeldKeys = 500_000

// equalityGroups returns the groups of a task's files, and a hash of those files. There must be some.
func (r *Reader) equalityGroups(ctx context.Context, files []Tracked) ([]*equalityGroup, string, error) {
	// The tasks of a partition share the end of one list.
	end := &files[len(files)-1]
	if r.equality[end] == nil {
		if r.heldKeys > maxHeldKeys {
			clear(r.equality)
			r.heldKeys = 0
		}
		r.equality[end] = &equalityIndex{versions: make([][sha256.Size]byte, 1)}
	}
	index := r.equality[end]
	for len(index.versions) <= len(files) {
		if err := r.addEqualityFile(ctx, index, files[len(files)-len(index.versions)]); err != nil {
			return nil, "", err
		}
	}
	groups := lists.Where(index.groups, func(g *equalityGroup) bool { return g.first < len(files) })
	return groups, fmt.Sprintf("%x", index.versions[len(files)]), nil
}

func (r *Reader) addEqualityFile(ctx context.Context, index *equalityIndex, f Tracked) error {
	number := len(index.versions) - 1
	i := slices.IndexFunc(index.groups, func(g *equalityGroup) bool { return slices.Equal(g.ids, f.EqualityIDs) })
	if i < 0 {
		fields, err := r.table.keyFields(f)
		if err != nil {
			return err
		}
		g := &equalityGroup{ids: f.EqualityIDs, fields: fields, first: number, newest: map[string]int{}}
		i, index.groups = len(index.groups), append(index.groups, g)
	}
	g := index.groups[i]
	keys, err := r.equalityKeys(ctx, f, g.fields)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if _, held := g.newest[key]; !held {
			g.newest[key] = number
		}
	}
	seen := r.seen[f.Path]
	version := sha256.Sum256(fmt.Append(index.versions[number][:], f.Path, f.EqualityIDs, seen.Size, seen.ETag))
	index.versions, r.heldKeys = append(index.versions, version), r.heldKeys+len(keys)+1
	return nil
}

func (t *Table) keyFields(f Tracked) ([]Field, error) {
	if len(f.EqualityIDs) == 0 {
		return nil, &FileError{URI: f.Path, Err: fmt.Errorf("its entry in %s has no equality_ids", f.In.Path)}
	}
	fields := make([]Field, len(f.EqualityIDs))
	for i, id := range f.EqualityIDs {
		field, ok := t.FieldFor(f.In, id)
		if !ok || field.Repeated {
			return nil, &FileError{
				URI: f.Path,
				Err: fmt.Errorf("equality id %d is in no schema, or is inside a list or map", id),
			}
		}
		fields[i] = field.Field
	}
	return fields, nil
}

func (r *Reader) equalityKeys(ctx context.Context, f Tracked, fields []Field) ([]string, error) {
	columns, view := decode.Projection{Fields: fields}, "keys"
	columns.Missing = func(field Field) (table.Value, error) {
		return table.Value{}, fmt.Errorf("it lacks the key column %q", field.Name)
	}
	for _, field := range fields {
		view += fmt.Sprint(" ", field.ID, " ", field.Type)
	}
	return decoded(ctx, r, f.Path, view, func(store.File) (keys []string, weight int64, _ error) {
		err := r.scanFile(ctx, f, columns, func(key table.Row) error {
			keys = append(keys, key.String())
			return grow(&weight, 40+len(keys[len(keys)-1]))
		})
		return keys, weight, err
	})
}
