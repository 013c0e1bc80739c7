// Package results is the judged form of a run, as results.json stores it.
package results

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/history"
)

// Format is the version of results.json.
const Format = 1

// FileName is the results file in a run's folder.
const FileName = "results.json"

// Exit statuses that a run can earn.
const (
	StatusOK        = 0
	StatusFindings  = 1
	StatusCannotSay = 3
)

// Results is a judged run.
type Results struct {
	Format int `json:"format"`
	// Status is the run's exit status.
	Status    int                `json:"status"`
	Run       history.Run        `json:"run"`
	Engines   []history.Engine   `json:"engines"`
	Services  []history.Engine   `json:"services,omitempty"`
	Scenarios []history.Scenario `json:"scenarios"`
	// Findings are worst first.
	Findings []Finding `json:"findings"`
	// Faults holds the known faults of the engines, whether or not the run met them.
	Faults []Fault `json:"faults,omitempty"`
	// Stale lists the known failures whose recorded case ran and passed.
	Stale []Stale `json:"stale,omitempty"`
	// Gaps says, in sentences, what the run could not tell.
	Gaps []string `json:"gaps,omitempty"`
	// GetsWorse says, in sentences, which commits conflict only on v3. They leave the status as it is.
	GetsWorse []string `json:"gets_worse,omitempty"`
	Cells     []Cell   `json:"cells"`
}

// Fault is a known fault of one version of an engine.
type Fault struct {
	Engine  string  `json:"engine"`
	ID      string  `json:"id"`
	About   string  `json:"about"`
	Outcome Outcome `json:"outcome"`
	// Work holds the operations that can meet it. None means any.
	Work []string `json:"work,omitempty"`
	// When is its trigger in words. Special is set if an ordinary table or job does not meet that.
	When    string `json:"when"`
	Special bool   `json:"special,omitempty"`
	FixedIn string `json:"fixed_in,omitempty"`
	// OnV2 is set if it is listed as failing alike on v2, and Remedy is the listed way around it.
	OnV2   bool   `json:"on_v2,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}

// Stale is a known failure that no longer happens.
type Stale struct {
	Known  string `json:"known"`
	Engine string `json:"engine"`
	// Cell is the id of a cell that should have failed.
	Cell string `json:"cell"`
}

// Finding is the failing cells that have one cause.
type Finding struct {
	// ID is the same for the same cause in any run and any version of the engine.
	ID      string  `json:"id"`
	Engine  string  `json:"engine"`
	Outcome Outcome `json:"outcome"`
	// Summary says who did what, and to what effect.
	Summary string `json:"summary"`
	Known   string `json:"known,omitempty"`
	// About is the known failure's own description.
	About string `json:"about,omitempty"`
	// Example is the id of the cell that shows it best.
	Example string `json:"example"`
	// Cells counts the cells that are blamed, and Followers the failures that they caused.
	Cells     int      `json:"cells"`
	Followers int      `json:"followers,omitempty"`
	Scenarios []string `json:"scenarios"`
	// OnV2 is the example's.
	OnV2     Outcome          `json:"on_v2,omitempty"`
	Flaky    bool             `json:"flaky,omitempty"`
	Repeat   string           `json:"repeat"`
	Remedies []MeasuredRemedy `json:"remedies,omitempty"`
}

// MeasuredRemedy is a remedy scenario that ran with the finding's engine.
type MeasuredRemedy struct {
	Scenario string `json:"scenario"`
	Advice   string `json:"advice"`
	Helps    bool   `json:"helps"`
}

// Cell returns the cell with the given id, or nil.
func (r *Results) Cell(id string) *Cell {
	for i := range r.Cells {
		if r.Cells[i].ID == id {
			return &r.Cells[i]
		}
	}
	return nil
}

// LeadingTo returns the cells of a cell's case as far as its step, which in a race includes the other parts.
func (r *Results) LeadingTo(last *Cell) (cells []*Cell) {
	for i := range r.Cells {
		if c := &r.Cells[i]; c.Scenario == last.Scenario && c.Step <= last.Step && c.Case() == last.Case() {
			cells = append(cells, c)
		}
	}
	return cells
}

// Counts returns how many cells had each outcome.
func (r *Results) Counts() map[Outcome]int {
	counts := map[Outcome]int{}
	for i := range r.Cells {
		counts[r.Cells[i].Outcome]++
	}
	return counts
}

// Read opens a results file, which may be gzipped, or the one in a run's folder.
func Read(path string) (*Results, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
		if !exists(path) && exists(path+".gz") {
			path += ".gz"
		}
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; name a run's folder or its %s", path, FileName)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var in io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if in, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	var r Results
	err = json.NewDecoder(in).Decode(&r)
	if err := fileformat.Check(path, "a results file", r.Format, Format, err); err != nil {
		return nil, err
	}
	if r.Run.ID == BaselineID {
		if err := r.readOrigin(filepath.Dir(path)); err != nil {
			return nil, err
		}
	}
	return &r, r.check(path)
}

func (r *Results) check(path string) error {
	if r.Cells == nil {
		return fmt.Errorf("%s is not a results file: it has no cells", path)
	}
	for _, cell := range r.Cells {
		if cell.Outcome.Rank() < 0 {
			return fmt.Errorf("%s: cell %q has the unknown outcome %q", path, cell.ID, cell.Outcome)
		}
		// A rehearsal's status is its verdict's, which verify checks.
		if r.Run.Profile != RehearsalProfile && r.understates(&cell) {
			return fmt.Errorf(
				"%s has status %d, though cell %q is %s; `icetrial report` judges the run's history again",
				path, r.Status, cell.ID, cell.Outcome,
			)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// RehearsalProfile is the profile of the run inside a rehearsal.
const RehearsalProfile = "rehearsal"

// understates reports whether the status is better than the cell allows.
func (r *Results) understates(cell *Cell) bool {
	if cell.Outcome.Fails() && (cell.Known == "" || r.Run.Strict) {
		return r.Status != StatusFindings
	}
	return cell.Outcome == Inconclusive && r.Status == StatusOK
}
