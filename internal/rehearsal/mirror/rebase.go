package mirror

import (
	"context"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// Rebase moves a small table into another folder, one metadata file after the other. A file keeps its new path and
// its bytes from one to the next, so the requests that led from one to the next still apply.
type Rebase struct {
	relocation
	// Paths gives each old path its new one.
	Paths map[string]string
}

// NewRebase reads from files.
func NewRebase(files lake.Store, folder string) *Rebase {
	return &Rebase{relocation{files: files, folder: folder, made: map[string][]byte{}}, map[string]string{}}
}

// Next returns a metadata file with the new paths, and by their new paths the files that no earlier one had.
func (r *Rebase) Next(ctx context.Context, t *lake.Table) (metadata []byte, fresh map[string][]byte, err error) {
	r.reader = t.On(r.files).Reader()
	manifests, deletes, err := r.nameFiles(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	var added []string
	for old, numbered := range r.names {
		if r.Paths[old] == "" {
			// A hyphen sorts as a slash does, so position deletes stay in order.
			flat := unsafeInName.ReplaceAllString(strings.TrimPrefix(store.PathOf(old), "/"), "-")
			r.Paths[old], added = numbered[:strings.LastIndex(numbered, "/")+1]+flat, append(added, old)
		}
	}
	r.names = r.Paths
	for _, f := range deletes {
		if r.made[r.names[f.Path]] != nil {
			continue
		}
		if err := r.rewriteDeletes(ctx, f); err != nil {
			return nil, nil, err
		}
	}
	for _, uri := range manifests {
		if !slices.Contains(added, uri) {
			continue
		}
		if r.made[r.names[uri]], err = filter(ctx, r.files, uri, r.rewriteEntry); err != nil {
			return nil, nil, err
		}
	}
	if metadata, err = r.rewriteMetadata(ctx, t); err != nil {
		return nil, nil, err
	}
	fresh = map[string][]byte{}
	for _, old := range added {
		data := r.made[r.names[old]]
		if data == nil {
			if data, err = decode.ReadFile(ctx, r.files, old); err != nil {
				return nil, nil, err
			}
		}
		fresh[r.names[old]] = data
	}
	return metadata, fresh, nil
}
