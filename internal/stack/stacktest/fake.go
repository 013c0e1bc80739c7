package stacktest

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/icetrial/icetrial/internal/stack/service"
)

// Service returns a service made of two scripts. ready is the manifest's value of that key.
func Service(t testing.TB, install, start, ready string) *service.Service {
	t.Helper()
	loaded, err := service.Load(fstest.MapFS{
		service.ManifestFile: {Data: []byte("format: 1\nname: fake\nversion: '1'\ndriver: adapter\nready: " + ready)},
		service.InstallFile:  {Data: []byte("source \"$ICETRIAL_LIB\"\n" + install)},
		service.StartFile:    {Data: []byte(start)},
	}, "fake", service.Vocabulary{Drivers: []string{"adapter"}})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// Micromamba puts a script in micromamba's place, so that recipes run with no network.
func Micromamba(t *testing.T, script string) {
	t.Helper()
	dir := t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "micromamba"), []byte("#!/usr/bin/env bash\n"+script), 0o755)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Eventually waits for a condition. The limit only keeps a failing test from hanging.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
