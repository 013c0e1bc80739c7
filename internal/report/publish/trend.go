package publish

import (
	"io"
	"net/url"
	"os"
	"path/filepath"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/report/html"
	"github.com/icetrial/icetrial/internal/report/trend"
	"github.com/icetrial/icetrial/internal/results"
)

// TrendPage is the history of a folder of runs.
const TrendPage = "history.html"

// Has reports whether a folder holds a file.
func Has(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// IsRun reports whether a folder holds a run or a baseline, judged or not.
func IsRun(dir string) bool {
	return Has(dir, results.FileName) || Has(dir, results.FileName+".gz") || Has(dir, history.FileName)
}

// ReadRuns reads the runs directly under dir, for a page in out, and says why it left any out. A baseline is no
// run.
func ReadRuns(dir, out string) (runs []trend.Run, skipped []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		folder := filepath.Join(dir, entry.Name())
		if !IsRun(folder) {
			continue
		}
		switch r, err := results.Read(folder); {
		case err != nil:
			skipped = append(skipped, err.Error())
		case r.Run.Shard != "":
			skipped = append(skipped, entry.Name()+" is a shard, not a whole run.")
		case r.Run.ID != results.BaselineID:
			run := trend.Reduce(entry.Name(), r)
			if Has(folder, RunPage) {
				run.Report = address(out, filepath.Join(folder, RunPage))
			}
			runs = append(runs, run)
		}
	}
	return runs, skipped, err
}

// address returns the link from a page in dir to a file, or "" if there can be none.
func address(dir, file string) string {
	dir, _ = filepath.Abs(dir)
	file, _ = filepath.Abs(file)
	path, err := filepath.Rel(dir, file)
	if err != nil {
		return ""
	}
	return (&url.URL{Path: filepath.ToSlash(path)}).String()
}

// Trend writes history.html.
func Trend(dir string, t *trend.Trend) error {
	return write(dir, TrendPage, func(w io.Writer) error { return html.Trend(w, t) })
}
