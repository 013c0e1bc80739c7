// Package diff tells what changed between two runs, or between two versions of an engine in one run.
//
// It compares cell with cell. Only a cell that failed and now passes is fixed:
// one that is now blocked, inconclusive or absent was not run.
package diff

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/results"
)

// Format is the version of diff.json.
const Format = 1

// FileName is the comparison in a folder.
const FileName = "diff.json"

// Kind is how a cell changed.
type Kind string

// The kinds of change.
const (
	// Broke: it passed, and now fails or is unsupported.
	Broke Kind = "broke"
	// Appeared: it fails, and was not put to the test before.
	Appeared Kind = "appeared"
	// Changed: it failed, and now fails in another way.
	Changed Kind = "changed"
	// Fixed: it failed, and now passes.
	Fixed Kind = "fixed"
	// NotRun: it was put to the test, and now is not.
	NotRun Kind = "not-run"
)

// Kinds lists the kinds in the order in which reports show them.
var Kinds = []Kind{Broke, Appeared, Changed, Fixed, NotRun}

// Mix says how a cell brings two versions of one engine together.
type Mix string

// The mixes.
const (
	OldThenNew    Mix = "old-then-new"
	NewThenOld    Mix = "new-then-old"
	BothThenOther Mix = "both-then-other"
)

// Diff is a comparison, as diff.json stores it.
type Diff struct {
	Format int `json:"format"`
	// Status is 1 if any change is a regression, or else 3 if there are gaps, or else 0.
	Status int `json:"status"`
	// Before and After name the two sides: runs, or versions of an engine.
	Before string `json:"before"`
	After  string `json:"after"`
	// BeforeStarted and AfterStarted are those of the runs. A baseline from an earlier release has no date.
	BeforeStarted time.Time `json:"before_started,omitzero"`
	AfterStarted  time.Time `json:"after_started,omitzero"`
	// BeforeIcetrial and AfterIcetrial are the versions of icetrial that made the runs.
	BeforeIcetrial string `json:"before_icetrial,omitempty"`
	AfterIcetrial  string `json:"after_icetrial,omitempty"`
	// Unchanged lists the engines and services that two runs have at one version.
	Unchanged []string `json:"unchanged,omitempty"`
	// Engines lists those whose version differs, or that only one side has.
	Engines []Pair `json:"engines,omitempty"`
	// Compared counts the cells that were put to the test on both sides.
	Compared int `json:"compared"`
	// StillFailing counts the cells that fail as the engine did before.
	StillFailing int `json:"still_failing"`
	// FailingOnBoth counts those of them that are among Compared.
	FailingOnBoth int `json:"failing_on_both,omitempty"`
	// Changes are regressions first, then by kind and harm.
	Changes []Change `json:"changes"`
	// Mixed sums up the cells in which both versions took part.
	Mixed []MixTally `json:"mixed,omitempty"`
	// Versions and Faults are set when more than two versions are compared. Changes are then from one to the next.
	Versions []string `json:"versions,omitempty"`
	Faults   []Span   `json:"faults,omitempty"`
	// Gaps says, in sentences, what the comparison could not tell.
	Gaps []string `json:"gaps,omitempty"`
	// Notes qualify the answer without changing it.
	Notes []string `json:"notes,omitempty"`
}

// Pair is one engine on each side. An id is empty where that side lacks the engine.
type Pair struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// MixTally counts the cells of one mix.
type MixTally struct {
	Mix    Mix `json:"mix"`
	Passed int `json:"passed"`
	Failed int `json:"failed"`
}

// Change is the cells that changed alike.
type Change struct {
	Kind       Kind `json:"kind"`
	Regression bool `json:"regression"`
	// Mix is set where both versions took part. Before is then the same cell with the old version alone.
	Mix     Mix    `json:"mix,omitempty"`
	Summary string `json:"summary"`
	// Before and After are one example. Either is absent where its run has no such cell.
	Before *results.Cell `json:"before,omitempty"`
	After  *results.Cell `json:"after,omitempty"`
	// Cause is the earlier cell that is to blame for After.
	Cause     *results.Cell `json:"cause,omitempty"`
	Cells     int           `json:"cells"`
	Scenarios []string      `json:"scenarios"`
	// Flaky is set when every cell came out otherwise on a second try.
	Flaky bool `json:"flaky,omitempty"`
}

// Shown returns the side of the example that the change is about.
func (c *Change) Shown() *results.Cell {
	if c.After == nil || c.Kind == Fixed {
		return c.Before
	}
	return c.After
}

// rank puts regressions first, and then goes by kind and harm.
func (c *Change) rank() []int {
	harmless := 1
	if c.Regression {
		harmless = 0
	}
	return []int{harmless, slices.Index(Kinds, c.Kind), c.Shown().Outcome.Rank()}
}

// Regressions counts the changes for the worse.
func (d *Diff) Regressions() int {
	count := 0
	for _, c := range d.Changes {
		if c.Regression {
			count++
		}
	}
	return count
}

// Encode writes diff.json.
func (d *Diff) Encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(d)
}

// Read opens a stored comparison.
func Read(path string) (*Diff, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var d Diff
	err = json.Unmarshal(data, &d)
	if err := fileformat.Check(path, "a comparison", d.Format, Format, err); err != nil {
		return nil, err
	}
	if d.Changes == nil {
		return nil, fmt.Errorf("%s is not a comparison: it has no changes", path)
	}
	for i := range d.Changes {
		if d.Changes[i].Shown() == nil {
			return nil, fmt.Errorf("%s: change %d has no example", path, i+1)
		}
	}
	if slices.ContainsFunc(d.Faults, func(s Span) bool { return s.Example == nil }) {
		return nil, fmt.Errorf("%s: a fault has no example", path)
	}
	return &d, nil
}
