package publish

import (
	"io"
	"path/filepath"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/report/html"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/diff"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Stored is all that a run's folder holds to report on.
type Stored struct {
	html.Side
	// verdict is a rehearsal's, and versions is a comparison's. Either may be nil.
	verdict  *verdict.Verdict
	versions *diff.Diff
}

// OpenStored reads what Open does. It judges the history of a run that was killed before it stored its results.
func OpenStored(path string) (s Stored, err error) {
	if Has(path, history.FileName) && !Has(path, results.FileName) {
		if s.History, err = history.Open(path); err != nil {
			return s, err
		}
		s.Results = judge.Run(s.History)
	} else {
		s.Side, err = Open(path)
	}
	if err == nil && Has(path, verdict.FileName) {
		s.verdict, err = evidence.ReadVerdict(path)
	}
	// Only a comparison of versions has both of its sides in this run.
	if d, err := diff.Read(filepath.Join(path, diff.FileName)); err == nil && len(d.Mixed) > 0 {
		s.versions = d
	}
	return s, err
}

// Write writes all its reports in dir.
func (s Stored) Write(dir string) error {
	err := Run(dir, s.Results, s.History)
	if err == nil && s.verdict != nil {
		err = write(dir, "rehearsal.html", func(w io.Writer) error { return html.Rehearsal(w, s.verdict) })
	}
	if err == nil && s.versions != nil {
		err = Diff(dir, s.versions, s.Side, s.Side)
	}
	return err
}
