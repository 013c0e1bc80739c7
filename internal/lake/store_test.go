package lake_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/store"
)

// overS3 serves the table over HTTP. Requests fail while broken says so.
func overS3(t *testing.T, b *laketest.Table, broken func(*http.Request) bool) lake.Store {
	return behindGateway(t, b, http.StatusNotImplemented, broken) // a status that the client does not retry
}

func behindGateway(t *testing.T, b *laketest.Table, status int, broken func(*http.Request) bool) lake.Store {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if broken(r) {
			http.Error(w, "<html>no upstream</html>", status)
			return
		}
		laketest.S3Handler(b.Store).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	client, err := store.NewS3(store.S3Options{Endpoint: server.URL, Region: "us-east-1"})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// readInRanges returns a table of 2502 rows, with a file too large to be fetched whole.
func readInRanges(t *testing.T) *laketest.Table {
	b, _ := laketest.Sample(t)
	var rows []string
	for i := range 2500 {
		text := make([]byte, 300)
		_, _ = rand.NewChaCha8([32]byte{byte(i), byte(i >> 8)}).Read(text)
		rows = append(rows, fmt.Sprintf(`{"id":%d,"city":"Oslo","tags":[{"key":"%x","value":[]}]}`, 100+i, text))
	}
	b.Append(b.Data(rows...).In("Oslo"))
	return b
}

func TestAnOutageAtAnyRequestIsNotTheTablesFault(t *testing.T) {
	b := readInRanges(t)
	for failing := int64(1); ; failing++ {
		var requests, ranges atomic.Int64
		files := overS3(t, b, func(r *http.Request) bool {
			if r.Header.Get("Range") != "" {
				ranges.Add(1)
			}
			return requests.Add(1) == failing
		})
		var got []string
		loaded, err := lake.Load(t.Context(), files, b.MetadataLocation)
		if err == nil {
			got, err = scan(loaded, lake.ScanOptions{})
		}
		if requests.Load() < failing {
			if err != nil || len(got) != 2502 || ranges.Load() == 0 {
				t.Fatalf("%d rows in %d ranges, %v", len(got), ranges.Load(), err)
			}
			return
		}
		if !errors.Is(err, store.ErrUnavailable) || errors.Is(err, lake.ErrUnreadable) {
			t.Fatalf("an outage at request %d gave %v", failing, err)
		}
	}
}

func TestAGatewaysNotFoundIsNoMissingFile(t *testing.T) {
	b, paths := laketest.Sample(t)
	files := behindGateway(t, b, http.StatusNotFound, func(*http.Request) bool { return true })
	_, statErr := files.Stat(t.Context(), paths["data"])
	_, openErr := files.Open(t.Context(), paths["data"])
	for _, err := range []error{statErr, openErr} {
		if !errors.Is(err, store.ErrUnavailable) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnIgnoredRangeIsNoDamagedFile(t *testing.T) {
	b := readInRanges(t)
	loaded, err := lake.Load(t.Context(),
		overS3(t, b, func(r *http.Request) bool { r.Header.Del("Range"); return false }), b.MetadataLocation)
	if err == nil {
		_, err = scan(loaded, lake.ScanOptions{})
	}
	if !errors.Is(err, store.ErrUnavailable) || errors.Is(err, lake.ErrUnreadable) {
		t.Errorf("got %v", err)
	}
}

func TestS3NeverCachesExistence(t *testing.T) {
	for _, kind := range []string{"list", "manifest", "data", "positions", "equality", "puffin"} {
		b, paths := laketest.Sample(t)
		loaded, err := lake.Load(t.Context(), overS3(t, b, func(*http.Request) bool { return false }),
			b.MetadataLocation)
		if err != nil {
			t.Fatal(err)
		}
		if rows, err := scan(loaded, lake.ScanOptions{}); err != nil || len(rows) != 2 {
			t.Fatalf("%q, %v", rows, err)
		}
		b.Store.Remove(paths[kind])
		if _, err := scan(loaded, lake.ScanOptions{}); !errors.Is(err, fs.ErrNotExist) ||
			!errors.Is(err, lake.ErrUnreadable) {
			t.Errorf("without its %s file, the table gave %v", kind, err)
		}
	}
}

func TestWithAStatCacheEachFileIsAskedForOnce(t *testing.T) {
	b, paths := laketest.Sample(t)
	var requests atomic.Int64
	loaded, err := lake.Load(t.Context(), overS3(t, b, func(*http.Request) bool { return requests.Add(1) < 0 }),
		b.MetadataLocation)
	if err != nil {
		t.Fatal(err)
	}
	read := func(ctx context.Context) error {
		_, err := loaded.Scan(ctx, lake.ScanOptions{}, func(table.Row) error { return nil })
		return err
	}
	cached := lake.WithStatCache(t.Context())
	err = read(cached)
	first := requests.Load()
	if err := errors.Join(err, read(cached)); err != nil || requests.Load() != first {
		t.Errorf("%d more requests, %v", requests.Load()-first, err)
	}
	b.Store.Remove(paths["puffin"])
	if err := read(lake.WithStatCache(t.Context())); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a new cache gave %v", err)
	}
}

func TestSizesWithAndWithoutListing(t *testing.T) {
	b := laketest.New(t, 2, "id long")
	b.Save()
	uris, want := []string{"s3://lake/t/data/0-gone"}, []int64{lake.Missing}
	for i := range 250 {
		uris, want = append(uris, b.Opaque(make([]byte, i), 1).Path()), append(want, int64(i))
	}
	for _, files := range []lake.Store{b.Store, overS3(t, b, func(*http.Request) bool { return false })} {
		loaded, err := lake.Load(t.Context(), files, b.MetadataLocation)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := loaded.Reader().
			Sizes(t.Context(), uris, lake.ListNearby); err != nil ||
			!slices.Equal(got, want) {
			t.Errorf("%T: %v, %v", files, got, err)
		}
	}
}

func TestAListingSettlesAFewFilesInOneRequest(t *testing.T) {
	b := laketest.New(t, 2, "id long")
	b.Save()
	uris := []string{b.Opaque([]byte("a"), 1).Path(), b.Opaque([]byte("ab"), 1).Path(), "s3://lake/t/data/gone"}
	files := &statCounter{Store: b.Store}
	got, err := b.Load().On(files).Reader().Sizes(t.Context(), uris, lake.ListRemote)
	// A file that a listing leaves out is still asked for by name.
	if err != nil || !slices.Equal(got, []int64{1, 2, lake.Missing}) || files.stats.Load() != 1 {
		t.Errorf("%v, %v, after %d requests by name", got, err, files.stats.Load())
	}
}

type statCounter struct {
	lake.Store
	stats atomic.Int64
}

func (c *statCounter) Stat(ctx context.Context, uri string) (store.Info, error) {
	c.stats.Add(1)
	return c.Store.Stat(ctx, uri)
}
