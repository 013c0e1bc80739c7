package lake

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"maps"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// equalityGroup holds the deleted keys of the files that share one list of key columns.
type equalityGroup struct {
	ids    []int
	fields []Field
	// view names those fields and their types, and versions is a hash of the files.
	view     string
	versions hash.Hash
	sets     []map[string]struct{}
}

// keySet is one version of an equality delete file.
type keySet struct {
	keys    map[string]struct{}
	version [sha256.Size]byte
}

// maxHeldKeys bounds what a Reader keeps from one data file to the next.
const maxHeldKeys = 500_000

// mergeFor joins the sets if that is less work than looking each of so many rows up in every one.
func (g *equalityGroup) mergeFor(rows int64) {
	keys := 0
	for _, set := range g.sets {
		keys += len(set)
	}
	if int64(keys) >= rows*int64(len(g.sets)-1) {
		return
	}
	all := make(map[string]struct{}, keys)
	for _, set := range g.sets {
		maps.Copy(all, set)
	}
	g.sets = []map[string]struct{}{all}
}

func (g *equalityGroup) deletes(key table.Row) bool {
	text := key.String()
	return slices.ContainsFunc(g.sets, func(set map[string]struct{}) bool { _, ok := set[text]; return ok })
}

func (r *Reader) equalityGroups(ctx context.Context, files []Tracked) ([]*equalityGroup, error) {
	if r.heldKeys > maxHeldKeys {
		r.keys, r.heldKeys = map[[2]string]*keySet{}, 0
	}
	var groups []*equalityGroup
	for _, f := range files {
		i := slices.IndexFunc(groups, func(g *equalityGroup) bool { return slices.Equal(g.ids, f.EqualityIDs) })
		if i < 0 {
			fields, err := r.table.keyFields(f)
			if err != nil {
				return nil, err
			}
			g := &equalityGroup{ids: f.EqualityIDs, fields: fields, view: "keys", versions: sha256.New()}
			for _, field := range fields {
				g.view += fmt.Sprint(" ", field.ID, " ", field.Type)
			}
			i, groups = len(groups), append(groups, g)
		}
		set, err := r.keySet(ctx, f, groups[i])
		if err != nil {
			return nil, err
		}
		groups[i].sets = append(groups[i].sets, set.keys)
		groups[i].versions.Write(set.version[:])
	}
	return groups, nil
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

func (r *Reader) keySet(ctx context.Context, f Tracked, g *equalityGroup) (*keySet, error) {
	if set, held := r.keys[[2]string{f.Path, g.view}]; held {
		return set, nil
	}
	keys, err := r.equalityKeys(ctx, f, g.fields, g.view)
	if err != nil {
		return nil, err
	}
	set := &keySet{keys, sha256.Sum256(fmt.Append(nil, f.Path, r.seen[f.Path].Size, r.seen[f.Path].ETag))}
	r.keys[[2]string{f.Path, g.view}], r.heldKeys = set, r.heldKeys+len(keys)+1
	return set, nil
}

func (r *Reader) equalityKeys(
	ctx context.Context, f Tracked, fields []Field, view string,
) (map[string]struct{}, error) {
	keys := decode.Projection{Fields: fields}
	keys.Missing = func(field Field) (table.Value, error) {
		return table.Value{}, fmt.Errorf("it lacks the key column %q", field.Name)
	}
	return decoded(ctx, r, f.Path, view, func(store.File) (map[string]struct{}, int64, error) {
		set, weight := map[string]struct{}{}, int64(0)
		err := r.scanFile(ctx, f, keys, func(key table.Row) error {
			text := key.String()
			set[text] = struct{}{}
			return grow(&weight, 40+len(text))
		})
		return set, weight, err
	})
}
