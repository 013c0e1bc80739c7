package lake

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/icetrial/icetrial/internal/store"
)

// Missing is the size that Sizes gives to a file that does not exist.
const Missing = -1

// The numbers of files from which a listing beats asking for each.
const (
	// ListNearby is for a store on this machine, whose work counts: a listing takes it as long as many other requests.
	ListNearby = 200
	// ListRemote is for a store far away, where the wait for each answer counts.
	ListRemote = 2
)

const (
	unknownSize   = -2
	parallelStats = 8
	listingPage   = 1000
)

// Sizes asks the store for the size of each of the files named, which must be sorted and distinct.
// It tries a listing first if it has to ask about at least listFrom of them.
func (r *Reader) Sizes(ctx context.Context, uris []string, listFrom int) ([]int64, error) {
	sizes := make([]int64, len(uris))
	for i, uri := range uris {
		sizes[i] = unknownSize
		if info, ok := r.seen[uri]; ok {
			sizes[i] = info.Size
		}
	}
	r.sizesByListing(ctx, uris, sizes, listFrom)

	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelStats)
	for i, uri := range uris {
		if sizes[i] != unknownSize || groupCtx.Err() != nil {
			continue
		}
		group.Go(func() error {
			info, err := r.statOnce(groupCtx, uri)
			sizes[i] = info.Size
			if errors.Is(err, fs.ErrNotExist) {
				sizes[i], err = Missing, nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return sizes, ctx.Err()
}

// sizesByListing settles the files that a listing in the table's folder shows.
// It is only a shortcut: credentials may forbid listing, and the folder may hold
// far more than the table, so whatever it leaves open is asked for by name.
func (r *Reader) sizesByListing(ctx context.Context, uris []string, sizes []int64, listFrom int) {
	location := strings.TrimSuffix(r.table.Location, "/") + "/"
	folder, open := "", 0
	for i, uri := range uris {
		if sizes[i] != unknownSize || !strings.HasPrefix(uri, location) {
			continue
		}
		if open == 0 {
			folder = folderOf(uri)
		}
		for !strings.HasPrefix(uri, folder) {
			folder = folderOf(folder[:len(folder)-1])
		}
		open++
	}
	if open < listFrom || location == "/" {
		return
	}
	budget := max(20*open, listingPage)
	_ = r.store.List(ctx, folder, func(info store.Info) error {
		if i, found := slices.BinarySearch(uris, info.URI); found && sizes[i] == unknownSize {
			sizes[i] = info.Size
			open--
		}
		budget--
		if open == 0 || budget == 0 {
			return fs.SkipAll
		}
		return nil
	})
}

func folderOf(uri string) string { return uri[:strings.LastIndex(uri, "/")+1] }
