package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// Local returns a Store for paths and file: URIs on this machine.
// URIs with any other scheme go to remote.
func Local(remote Store) Store {
	return &localStore{remote: remote}
}

type localStore struct {
	remote Store
}

// Hadoop writes hdfs:/path for a file in its default file system.
var hasScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:/`)

// localPath does not unescape: Iceberg writes locations as plain text.
func localPath(uri string) (string, bool) {
	if path, ok := strings.CutPrefix(uri, "file:"); ok {
		return strings.TrimPrefix(strings.TrimPrefix(path, "//localhost"), "//"), true
	}
	return uri, !hasScheme.MatchString(uri)
}

func localError(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return fs.ErrNotExist
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func (s *localStore) Stat(ctx context.Context, uri string) (Info, error) {
	path, ok := localPath(uri)
	if !ok {
		return s.remote.Stat(ctx, uri)
	}
	stat, err := os.Stat(path)
	if err != nil {
		return Info{}, localError(err)
	}
	if !stat.Mode().IsRegular() { // opening a pipe would block for ever
		return Info{}, fs.ErrNotExist
	}
	return Info{uri, stat.Size(), fmt.Sprint(stat.ModTime().UnixNano()), stat.ModTime()}, nil
}

type localFile struct {
	*os.File
	info Info
}

func (f localFile) Info() Info { return f.info }

func (f localFile) ReadAt(p []byte, off int64) (int, error) {
	n, err := f.File.ReadAt(p, off)
	if err != nil && off >= 0 && !errors.Is(err, io.EOF) {
		err = localError(err)
	}
	return n, err
}

func (s *localStore) Open(ctx context.Context, uri string) (File, error) {
	path, ok := localPath(uri)
	if !ok {
		return s.remote.Open(ctx, uri)
	}
	info, err := s.Stat(ctx, uri)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, localError(err)
	}
	return localFile{f, info}, nil
}

func (s *localStore) List(ctx context.Context, prefix string, visit func(Info) error) error {
	path, ok := localPath(prefix)
	if !ok {
		return s.remote.List(ctx, prefix, visit)
	}
	dir, _ := filepath.Split(path)
	base := prefix[:len(prefix)-len(path)+len(dir)]
	return s.listFolder(ctx, base, prefix, visit)
}

// listFolder takes a folder's names a few at a time, as there may be millions. The folder ends in a slash, or is empty.
func (s *localStore) listFolder(ctx context.Context, folder, prefix string, visit func(Info) error) error {
	path, _ := localPath(folder)
	dir, err := os.Open(path + ".")
	if err != nil {
		return unlessGone(localError(err))
	}
	defer release(dir)
	for ctx.Err() == nil {
		names, err := dir.Readdirnames(1000)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return unlessGone(localError(err))
		}
		for _, name := range names {
			if err := s.listEntry(ctx, folder+name, prefix, visit); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (s *localStore) listEntry(ctx context.Context, uri, prefix string, visit func(Info) error) error {
	if !strings.HasPrefix(uri, prefix) {
		return nil
	}
	info, err := s.Stat(ctx, uri)
	if err == nil {
		return visit(info)
	} else if path, _ := localPath(uri); isFolder(path) {
		return s.listFolder(ctx, uri+"/", prefix, visit)
	}
	return unlessGone(err)
}

// isFolder does not follow a link, which could lead in a circle.
func isFolder(path string) bool {
	stat, err := os.Lstat(path)
	return err == nil && stat.IsDir()
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
