// Package publish writes the reports of a run, a comparison or a rehearsal into a folder.
package publish

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/icetrial/icetrial/internal/diff"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/results"
)

// Side is a judged run. History is nil where only the results were kept, as in a baseline.
type Side struct {
	Results *results.Results
	History *history.History
}

// Open reads a run's folder, a baseline or a results file.
func Open(path string) (Side, error) {
	r, err := results.Read(path)
	if err != nil {
		return Side{}, err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return Side{Results: r}, err
	}
	h, err := history.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return Side{Results: r, History: h}, err
}

// Diff writes diff.json, diff.md and diff.html.
func Diff(dir string, d *diff.Diff, before, after Side) error {
	return errors.Join(
		write(dir, diff.FileName, d.Encode),
		write(dir, "diff.md", text(report.DiffMarkdown(d))),
	)
}

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

// write leaves any earlier file whole if it fails.
func write(dir, name string, render func(io.Writer) error) error {
	var content bytes.Buffer
	path := filepath.Join(dir, name)
	if err := errors.Join(render(&content), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	if err := os.WriteFile(path+".partial", content.Bytes(), 0o666); err != nil {
		_ = os.Remove(path + ".partial")
		return err
	}
	return os.Rename(path+".partial", path)
}
