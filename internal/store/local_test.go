package store_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/internal/store"
)

func TestLocal(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b%20c")
	if err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "data"), 0o755),
		os.WriteFile(filepath.Join(dir, "data", "f"), []byte("abc"), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	files := store.Local(store.NewRemote(store.Settings{}))
	for _, scheme := range []string{"", "file:", "file://"} {
		var listed []store.Info
		err := files.List(t.Context(), scheme+dir+"/da",
			func(info store.Info) error { listed = append(listed, info); return nil })
		info, statErr := files.Stat(t.Context(), scheme+dir+"/data/f")
		if err != nil || statErr != nil || info.Size != 3 || !slices.Equal(listed, []store.Info{info}) {
			t.Errorf("%q: listed %v (%v), and stat gave %v (%v)", scheme, listed, err, info, statErr)
		}
	}
	if _, err := files.Open(t.Context(), dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a folder gave %v", err)
	}
	if _, err := files.Open(t.Context(), "hdfs://host/key"); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("a remote file gave %v", err)
	}
}
