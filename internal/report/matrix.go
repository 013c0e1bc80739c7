// Package report works out what every report says of a run: its matrix, the facts of each finding, and its
// conclusion. The packages below it render that as text, Markdown and HTML.
package report

import (
	"slices"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Tally sums up the cells of one engine, capability and format version.
type Tally struct {
	// Outcome is the worst failure, or else ok if any cell was, or else why none was. It is empty with no cells.
	Outcome results.Outcome
	Passed  int
	Failed  int
	// Worst counts the cells that have Outcome itself.
	Worst int
	// Known is set when a known failure excuses every failing cell.
	Known bool
}

func (t *Tally) add(cell *results.Cell, outcome results.Outcome) {
	switch {
	case outcome.Fails():
		t.Known = cell.Known != "" && (t.Known || t.Failed == 0)
		t.Failed++
	case outcome == results.OK:
		t.Passed++
	}
	if t.Outcome == "" || precedence(outcome) < precedence(t.Outcome) {
		t.Outcome, t.Worst = outcome, 0
	}
	if outcome == t.Outcome {
		t.Worst++
	}
}

// Judged counts the cells that passed or failed.
func (t Tally) Judged() int { return t.Passed + t.Failed }

// Partly reports whether the outcome is a failure that only some of the judged cells have.
func (t Tally) Partly() bool { return t.Outcome.Fails() && t.Worst < t.Judged() }

// precedence is lower for the outcome that a tally shows. A pass hides the cells that were not put to the test,
// but never one that could not be judged.
func precedence(o results.Outcome) int {
	if o == results.OK {
		return 2*results.Inconclusive.Rank() + 1
	}
	return 2 * o.Rank()
}

// ByVersion is the tallies before and after the upgrade. An upgrade itself counts as after.
type ByVersion struct{ V2, V3 Tally }

// Matrix is engines against capabilities.
type Matrix struct {
	Engines      []history.Engine
	Capabilities []string
	// Tallies is by capability, then engine id.
	Tallies map[string]map[string]*ByVersion
}

// NewMatrix tallies a run. A failure that another engine caused is left out, and v2 controls count on the v2 side.
func NewMatrix(r *results.Results) *Matrix {
	m := &Matrix{Engines: r.Engines, Tallies: map[string]map[string]*ByVersion{}}
	for i := range r.Cells {
		cell := &r.Cells[i]
		if cell.Capability == "" || cell.CausedBy != "" {
			continue
		}
		pair := m.At(cell.Capability, cell.Engine)
		v2, v3 := ByFormatVersion(cell)
		if v2 != "" {
			pair.V2.add(cell, v2)
		}
		if v3 != "" {
			pair.V3.add(cell, v3)
		}
	}
	m.Capabilities = slices.DeleteFunc(
		slices.Clone(vocab.Capabilities),
		func(c string) bool { return m.Tallies[c] == nil },
	)
	return m
}

// ByFormatVersion returns what a cell says of v2 and of v3, where it says anything. An upgrade counts on v3, and the
// control of a v3 step on v2. A step that never ran has no version.
func ByFormatVersion(cell *results.Cell) (v2, v3 results.Outcome) {
	switch {
	case cell.FormatVersion == 0:
		return "", ""
	case cell.FormatVersion < 3 && cell.Operation != "upgrade":
		return cell.Outcome, ""
	case cell.OnV2.Judged() && cell.Capability != vocab.ReadUpgraded:
		return cell.OnV2, cell.Outcome
	}
	return "", cell.Outcome
}

// At returns the tallies of one capability and engine.
func (m *Matrix) At(capability, engine string) *ByVersion {
	if m.Tallies[capability] == nil {
		m.Tallies[capability] = map[string]*ByVersion{}
	}
	if m.Tallies[capability][engine] == nil {
		m.Tallies[capability][engine] = &ByVersion{}
	}
	return m.Tallies[capability][engine]
}

// Shown returns the capabilities for a table of v3 alone: those that ran on v3, or failed on v2.
func (m *Matrix) Shown() []string {
	return slices.DeleteFunc(slices.Clone(m.Capabilities), func(capability string) bool {
		return !slices.ContainsFunc(m.Engines, func(engine history.Engine) bool {
			pair := m.At(capability, engine.ID)
			return pair.V3.Outcome != "" || pair.V2.Failed > 0
		})
	})
}
