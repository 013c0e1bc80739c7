// Package cache keeps what icetrial leaves on a machine, in one folder:
//
//	installs/ID/  a recipe's result, whole only if installs/ID.json says so
//	downloads/    package caches and build tools, shared by recipes
//	runs/ID/      the scratch files of a run, live while runs/ID.lock is held
//
// All locks are flocks, which the system releases however their holder ends.
package cache

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Cache is the folder.
type Cache struct{ Dir string }

// Open finds the folder and creates what it lacks. An empty dir means
// $ICETRIAL_CACHE, or else the user's cache folder.
func Open(dir string) (*Cache, error) {
	dir = cmp.Or(dir, os.Getenv("ICETRIAL_CACHE"))
	if dir == "" {
		parent, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no cache folder (%w); set ICETRIAL_CACHE to one", err)
		}
		dir = filepath.Join(parent, "icetrial")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	c := &Cache{Dir: dir}
	for _, folder := range []string{c.path("installs"), c.path("runs")} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return nil, c.advise(err)
		}
	}
	return c, nil
}

func (c *Cache) path(parts ...string) string {
	return filepath.Join(c.Dir, filepath.Join(parts...))
}

func (c *Cache) advise(err error) error {
	return fmt.Errorf(
		"cannot write to the cache in %s: %w; make room there, or set ICETRIAL_CACHE to another folder", c.Dir, err,
	)
}

// FreeBytes is the room left on the cache's disk.
func (c *Cache) FreeBytes() (uint64, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(c.Dir, &stat)
	return stat.Bavail * uint64(stat.Bsize), err
}

const lockPoll = 100 * time.Millisecond

// removeAll also removes read-only folders, such as those of Go's module cache.
func removeAll(path string) error {
	if err := os.RemoveAll(path); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
