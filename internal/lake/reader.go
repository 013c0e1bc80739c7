package lake

import (
	"context"
	"io"

	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// Reader is one pass over a table's files. It asks the store about a file that
// it decodes only once, so make a new one for each question. It is not safe for
// concurrent use.
type Reader struct {
	table *Table
	store Store
	seen  map[string]store.Info
	// failed holds the errors of the files that were fetched ahead of time.
	failed map[string]error
	// recent keeps the last snapshot's manifests, which the next one mostly
	// shares, even when they outweigh the cache.
	recent map[string]*Manifest
	// held is an earlier recent, which Hold has kept.
	held map[string]*Manifest
	// named keeps the paths in each position delete file, which every snapshot that has the file asks for again.
	named map[string][]string
	// equality keeps an index for each list of equality delete files, by its last element. heldKeys counts their keys.
	equality map[*Tracked]*equalityIndex
	heldKeys int
}

// Reader starts a pass over the table's files.
func (t *Table) Reader() *Reader {
	return &Reader{
		table: t, store: t.store, seen: map[string]store.Info{}, failed: map[string]error{},
		named: map[string][]string{}, equality: map[*Tracked]*equalityIndex{},
	}
}

// Hold keeps the manifests of the last Contents for good. It is for a caller that keeps them anyway, and would
// otherwise
// come to hold them twice.
func (r *Reader) Hold() { r.held = r.recent }

// Stat describes a file of the table.
func (r *Reader) Stat(ctx context.Context, uri string) (store.Info, error) {
	if info, ok := r.seen[uri]; ok {
		return info, nil
	}
	info, err := r.statOnce(ctx, uri)
	if err != nil {
		return info, decode.Blame(uri, err)
	}
	r.seen[uri] = info
	return info, nil
}

// recall returns a cached view of a file if the store still has that version.
func (r *Reader) recall(ctx context.Context, key cacheKey) (any, error) {
	if err := r.failed[key.uri]; err != nil {
		return nil, err
	}
	item := cache.get(key)
	if item == nil {
		return nil, ctx.Err()
	}
	info, err := r.Stat(ctx, key.uri)
	if err != nil || info.Size != item.info.Size || info.ETag != item.info.ETag {
		return nil, err
	}
	return item.value, ctx.Err()
}

// bytesView is the cache's name for the whole of a small file.
const bytesView = "bytes"

func (r *Reader) open(ctx context.Context, uri string) (store.File, error) {
	key := cacheKey{r.store, uri, bytesView}
	if data, err := r.recall(ctx, key); err != nil {
		return nil, err
	} else if data != nil {
		return store.BytesFile(r.seen[uri], data.([]byte)), nil
	}
	f, err := r.store.Open(ctx, uri)
	if err != nil {
		return nil, decode.Blame(uri, err)
	}
	info := f.Info()
	rememberStat(ctx, info)
	r.seen[uri] = info
	if info.Size > store.SmallFile {
		return f, nil
	}
	defer release(f)
	data, err := decode.ReadRange(f, 0, info.Size, store.SmallFile)
	if err != nil {
		return nil, decode.Blame(uri, err)
	}
	cache.put(key, info, data, info.Size)
	return store.BytesFile(info, data), nil
}

// decoded returns one view of a file, from the cache or from read, which also
// says about how many bytes the view takes.
func decoded[T any](
	ctx context.Context, r *Reader, uri, view string, read func(store.File) (T, int64, error),
) (value T, err error) {
	key := cacheKey{r.store, uri, view}
	if cached, err := r.recall(ctx, key); err != nil {
		return value, err
	} else if cached != nil {
		return cached.(T), nil
	}
	f, err := r.open(ctx, key.uri)
	if err != nil {
		return value, err
	}
	defer release(f)
	value, weight, err := read(f)
	if err != nil {
		return value, decode.Blame(key.uri, err)
	}
	cache.put(key, f.Info(), value, weight)
	return value, nil
}

// release closes what was only read, where a failure to close loses nothing.
func release(c io.Closer) { _ = c.Close() }

// CheckAccess reads one byte of a data file. A listing can show files that the user may not read or decrypt.
func (t *Table) CheckAccess(ctx context.Context) error {
	current, err := t.Current()
	if err != nil {
		return err
	}
	plan, err := t.Reader().plan(ctx, current)
	if err != nil || len(plan.Data) == 0 {
		return err
	}
	uri := plan.Data[0].Path
	f, err := t.store.Open(ctx, uri)
	if err == nil {
		defer release(f)
		_, err = decode.ReadRange(f, 0, min(1, f.Info().Size), 1)
	}
	return decode.Blame(uri, err)
}
