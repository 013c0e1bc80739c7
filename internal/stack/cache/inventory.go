package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/icetrial/icetrial/internal/fileformat"
)

// inventory lists an install's files. Writing it is what completes the install.
type inventory struct {
	Format int `json:"format"`
	// Prefix is recorded because an install that has been moved no longer works.
	Prefix string `json:"prefix"`
	Digest string `json:"digest"`
	Files  []item `json:"files"`
}

type item struct {
	Path       string `json:"path"`
	Size       int64  `json:"size"`
	Executable bool   `json:"executable,omitempty"`
	// Modified spares a warm start from reading gigabytes: Sum is checked only if it differs.
	Modified int64 `json:"modified"`
	// Sum is the SHA-256 of a file's content, or of a link's target.
	Sum string `json:"sum"`
}

func takeInventory(prefix string) (Install, error) {
	list := inventory{Format: 1, Prefix: prefix}
	digest := sha256.New()
	err := fs.WalkDir(os.DirFS(prefix), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "__pycache__":
			// Python rewrites these as it pleases.
			return fs.SkipDir
		case entry.Type()&^fs.ModeSymlink != 0:
			return nil
		}
		found, err := inspect(prefix, item{Path: name})
		list.Files = append(list.Files, found)
		_, _ = fmt.Fprintf(digest, "%q %s\n", name, found.Sum)
		return err
	})
	if err != nil {
		return Install{}, err
	}
	list.Digest = "sha256:" + hex.EncodeToString(digest.Sum(nil))
	return Install{Prefix: prefix, Digest: list.Digest}, list.save()
}

func (list inventory) save() error {
	return fileformat.Write(list.Prefix+".json", 0o644,
		func(w io.Writer) error { return json.NewEncoder(w).Encode(list) })
}

func verify(prefix string) (Install, error) {
	data, err := os.ReadFile(prefix + ".json")
	if err != nil {
		return Install{}, err
	}
	var list inventory
	if json.Unmarshal(data, &list) != nil || list.Format != 1 {
		return Install{}, errors.New("the install's inventory is damaged")
	}
	if list.Prefix != prefix {
		return Install{}, errors.New("the install has been moved")
	}
	touched := false
	for i, recorded := range list.Files {
		found, err := inspect(prefix, recorded)
		if err != nil || found.Sum != recorded.Sum || found.Executable != recorded.Executable {
			return Install{}, fmt.Errorf("the install is damaged at %s", recorded.Path)
		}
		list.Files[i], touched = found, touched || found != recorded
	}
	if touched {
		// Only saves time, as after a CI cache has been unpacked.
		_ = list.save()
	}
	return Install{Prefix: prefix, Digest: list.Digest}, nil
}

// inspect describes a file as it is now, reusing the earlier sum if it looks untouched.
func inspect(prefix string, earlier item) (item, error) {
	path := filepath.Join(prefix, earlier.Path)
	info, err := os.Lstat(path)
	if err != nil {
		return item{}, err
	}
	now := item{
		Path:       earlier.Path,
		Size:       info.Size(),
		Executable: info.Mode()&0o100 != 0,
		Modified:   info.ModTime().UnixNano(),
		Sum:        earlier.Sum,
	}
	if now != earlier || now.Sum == "" {
		now.Sum, err = checksum(path, info)
	}
	return now, err
}

func checksum(path string, info fs.FileInfo) (string, error) {
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		return fmt.Sprintf("%x", sha256.Sum256([]byte(target))), err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}
