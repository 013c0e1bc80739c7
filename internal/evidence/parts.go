package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/crypto/ssh"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
)

// partsFolder holds the evidence that a joined folder is made of, in folders that are numbered from 1.
const partsFolder = "parts"

// PartFolder returns the folder of one part.
func PartFolder(dir string, n int) string { return filepath.Join(dir, partsFolder, strconv.Itoa(n)) }

func exists(path ...string) bool { _, err := os.Stat(filepath.Join(path...)); return err == nil }

// Parts returns the folders of records in dir: its parts, or else dir itself if it has a record.
func Parts(dir string) (folders []string) {
	for n := 1; exists(PartFolder(dir, n), Manifest); n++ {
		folders = append(folders, PartFolder(dir, n))
	}
	if exists(dir, record.FileName) {
		return []string{dir}
	}
	return folders
}

// Reopen readies a folder to take another part, and returns that part's folder.
func Reopen(dir string) (next string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	single := exists(dir, record.FileName)
	if single {
		err = os.MkdirAll(PartFolder(dir, 1), 0o755)
	}
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case err != nil || entry.Name() == partsFolder || entry.Name() == ".lock":
		case single:
			err = os.Rename(path, filepath.Join(PartFolder(dir, 1), entry.Name()))
		case entry.Type().IsRegular():
			err = os.Remove(path) // Join writes these again
		}
	}
	return PartFolder(dir, len(Parts(dir))+1), err
}

// Merge copies sealed folders into out as its parts, and joins them.
func Merge(dirs []string, out string, pages Pages, signer ssh.Signer) (*verdict.Verdict, error) {
	var parts []string
	for _, dir := range dirs {
		if _, err := Check(dir); err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		parts = append(parts, Parts(dir)...)
	}
	rec, _, _, err := deriveJoined(parts, out, pages)
	if err == nil && rec.Shard != "" && len(rec.Tables) < len(rec.All) {
		err = fmt.Errorf("only shard %s is given", rec.Shard)
	}
	if entries, _ := os.ReadDir(out); len(entries) > 0 {
		err = fmt.Errorf("%s is not empty, and evidence needs a folder of its own; name another with --out", out)
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		err = os.CopyFS(PartFolder(out, i+1), os.DirFS(parts[i]))
	}
	if err != nil {
		return nil, err
	}
	return Join(out, pages, signer)
}

// Join decides the parts of a folder as one, and seals it.
func Join(dir string, pages Pages, signer ssh.Signer) (*verdict.Verdict, error) {
	_, v, files, err := deriveJoined(Parts(dir), dir, pages)
	if err != nil {
		return nil, err
	}
	return v, Seal(dir, files, signer)
}

// OpenParts checks the seal of each part of a folder, and returns their joined record.
func OpenParts(dir string) (*record.Record, error) {
	if len(Parts(dir)) == 0 {
		return nil, fmt.Errorf("%s %w", dir, ErrNotEvidence)
	}
	rec, _, _, err := deriveJoined(Parts(dir), dir, nil)
	return rec, err
}

// deriveJoined is derive for parts. folder is what the runbook is to call the whole. pages may be nil.
func deriveJoined(
	dirs []string, folder string, pages Pages,
) (*record.Record, *verdict.Verdict, map[string][]byte, error) {
	var parts []part
	for _, dir := range dirs {
		_, sealErr := Check(dir)
		rec, recordErr := readRecord(dir)
		h, historyErr := history.Open(dir)
		if err := cmp.Or(sealErr, underTheseRules(dir), recordErr, historyErr); err != nil {
			return nil, nil, nil, fmt.Errorf("%s: %w", dir, err)
		}
		rec.Folder = folder
		v, _ := Decide(rec, h)
		parts = append(parts, part{Record: rec, Verdict: v})
	}
	if len(parts) == 0 {
		return nil, nil, nil, errors.New("there is no part to join")
	}
	rec, v, err := join(parts)
	if err != nil || pages == nil {
		return rec, v, nil, err
	}
	files, err := pages(v, &history.History{})
	if err != nil {
		return nil, nil, nil, err
	}
	delete(files, StatementsFile) // each part has its own
	files[verdict.FileName], err = encodeVerdict(v)
	return rec, v, files, err
}
