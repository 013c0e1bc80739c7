// Package publish writes the reports of a run, a comparison, a rehearsal or a series of runs into a folder.
package publish

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/report/html"
	"github.com/icetrial/icetrial/internal/report/markdown"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/diff"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Open reads a run's folder, a baseline or a results file.
func Open(path string) (html.Side, error) {
	r, err := results.Read(path)
	if err != nil {
		return html.Side{}, err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return html.Side{Results: r}, err
	}
	h, err := history.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return html.Side{Results: r, History: h}, err
}

// RunPage is a run's HTML report in its folder.
const RunPage = "report.html"

// Run writes report.html, report.md, junit.xml and, given a history, a script for each finding.
func Run(dir string, r *results.Results, h *history.History) error {
	err := errors.Join(
		write(dir, RunPage, func(w io.Writer) error { return html.Run(w, r, h) }),
		write(dir, "report.md", fileformat.Content(markdown.Run(r))),
		write(dir, "junit.xml", func(w io.Writer) error { return report.JUnit(w, r) }),
	)
	if h == nil || err != nil {
		return err
	}
	for _, f := range r.Findings {
		if script := markdown.Script(r, h, f); script != "" {
			err = errors.Join(err, write(dir, report.ScriptName(f), fileformat.Content(script)))
		}
	}
	return err
}

// Diff writes diff.json, diff.md and diff.html.
func Diff(dir string, d *diff.Diff, before, after html.Side) error {
	return errors.Join(
		write(dir, diff.FileName, d.Encode),
		write(dir, "diff.md", fileformat.Content(markdown.Diff(d))),
		write(dir, "diff.html", func(w io.Writer) error { return html.Diff(w, d, before, after) }),
	)
}

// Comparison writes changes.json and changes.md.
func Comparison(dir string, c *evidence.Comparison) error {
	return errors.Join(
		write(dir, evidence.ComparisonFile, c.Encode),
		write(dir, "changes.md", fileformat.Content(markdown.Comparison(c))),
	)
}

func write(dir, name string, render func(io.Writer) error) error {
	return fileformat.Write(filepath.Join(dir, name), 0o666, render)
}

// Evidence renders the pages of a rehearsal's folder.
func Evidence(v *verdict.Verdict, h *history.History) (map[string][]byte, error) {
	var page bytes.Buffer
	err := html.Rehearsal(&page, v)
	return map[string][]byte{
		evidence.SummaryFile: markdown.Summary(v), evidence.RunbookFile: markdown.Runbook(v),
		evidence.StatementsFile: text.Statements(h), evidence.ReportFile: page.Bytes(),
	}, err
}
