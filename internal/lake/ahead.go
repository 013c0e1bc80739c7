package lake

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/icetrial/icetrial/internal/store"
)

// Most of a table's files are small, so the wait for each answer is what a pass over them takes. A Reader therefore
// fetches the next few together, into the cache.
const (
	// AheadFiles is how many are worth naming at a time.
	AheadFiles = 32
	// aheadBytes keeps what is fetched from leaving the cache before it is used.
	aheadBytes = cacheBytes / 12
	// aheadFrom is the number of files below which the wait is not worth the goroutines.
	aheadFrom = 4
)

// fetching bounds the requests that all Readers together make ahead of time.
var fetching = make(chan struct{}, AheadFiles)

// Wanted is a file that is about to be read. Its size may be a guess.
type Wanted struct {
	URI  string
	Size int64
}

// Prefetch fetches the first of some files together. It leaves out those that are large, or at hand.
// An error is kept for whoever reads the file.
func (r *Reader) Prefetch(ctx context.Context, files []Wanted) {
	uris, bytes := map[string]bool{}, int64(0)
	for _, f := range files {
		_, seen := r.seen[f.URI]
		atHand := seen && cache.get(cacheKey{r.store, f.URI, bytesView}) != nil
		if !atHand && !uris[f.URI] && r.failed[f.URI] == nil && f.Size <= store.SmallFile && bytes < aheadBytes {
			uris[f.URI], bytes = true, bytes+max(f.Size, guessedBytes)
		}
	}
	if len(uris) < aheadFrom {
		return
	}
	var group sync.WaitGroup
	var mu sync.Mutex
	for uri := range uris {
		fetching <- struct{}{}
		group.Go(func() {
			defer func() { <-fetching }()
			f, err := r.table.Reader().open(ctx, uri)
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				r.seen[uri] = f.Info()
				release(f)
			} else if ctx.Err() == nil {
				r.failed[uri] = err
			}
		})
	}
	group.Wait()
}

// guessedBytes is the least that a file counts for, since a manifest list has no recorded size.
const guessedBytes = 16 << 10

// Ahead yields data and delete files that are about to be read, and fetches them a few at a time.
func (r *Reader) Ahead(ctx context.Context, files []Tracked) iter.Seq[Tracked] {
	return ahead(files, func(next []Tracked) {
		var wanted []Wanted
		for _, f := range next {
			if f.Supported() == nil {
				wanted = append(wanted, Wanted{f.Path, f.Size})
			}
		}
		r.Prefetch(ctx, wanted)
	})
}

// SnapshotsAhead yields snapshots whose Contents are about to be read, and fetches what a few of them have added at a
// time: their manifests and, with data set, the files in those.
func (r *Reader) SnapshotsAhead(ctx context.Context, snapshots []*Snapshot, data bool) iter.Seq[*Snapshot] {
	return ahead(snapshots, func(next []*Snapshot) {
		if len(next) < aheadFrom {
			return
		}
		var lists []Wanted
		for _, s := range next {
			if s.ManifestList != "" && s.KeyID == "" {
				lists = append(lists, Wanted{URI: s.ManifestList})
			}
		}
		r.Prefetch(ctx, lists)
		manifests := r.addedManifests(ctx, next)
		r.Prefetch(ctx, manifests)
		if data {
			r.Prefetch(ctx, r.addedFiles(ctx, manifests))
		}
	})
}

func ahead[T any](items []T, fetch func(next []T)) iter.Seq[T] {
	return func(yield func(T) bool) {
		for next := range slices.Chunk(items, AheadFiles) {
			fetch(next)
			for _, item := range next {
				if !yield(item) {
					return
				}
			}
		}
	}
}

// addedManifests and addedFiles open only what has been fetched, and leave its errors to whoever reads it in earnest.
func (r *Reader) addedManifests(ctx context.Context, snapshots []*Snapshot) (manifests []Wanted) {
	for _, s := range snapshots {
		if _, fetched := r.seen[s.ManifestList]; !fetched {
			continue
		}
		list, err := r.manifestList(ctx, s)
		if err != nil {
			continue
		}
		for _, m := range list.Manifests {
			if !m.Encrypted && m.AddedSnapshotID == Some(s.ID) {
				manifests = append(manifests, Wanted{m.Path, m.Length.Value})
			}
		}
	}
	return manifests
}

func (r *Reader) addedFiles(ctx context.Context, manifests []Wanted) (files []Wanted) {
	for _, wanted := range manifests {
		if _, fetched := r.seen[wanted.URI]; !fetched || len(files) > aheadBytes/guessedBytes {
			continue
		}
		m, err := decoded(ctx, r, wanted.URI, "manifest", decodeManifest)
		if err != nil {
			continue
		}
		for _, e := range m.Entries {
			if e.Status == Added && !e.Encrypted && !e.IsVector() {
				files = append(files, Wanted{e.Path, e.Size})
			}
		}
	}
	return files
}

// prefetchManifests is called for each of a list's manifests, and fetches those from there on at every few.
func (r *Reader) prefetchManifests(ctx context.Context, list *ManifestList, at int) {
	if at%AheadFiles != 0 {
		return
	}
	var wanted []Wanted
	for _, m := range list.Manifests[at:min(at+AheadFiles, len(list.Manifests))] {
		if !m.Encrypted && r.atHand(m.Path) == nil {
			wanted = append(wanted, Wanted{m.Path, m.Length.Value})
		}
	}
	r.Prefetch(ctx, wanted)
}
