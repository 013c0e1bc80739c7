package report

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
)

// spread is what all the cells of a finding have in them, of which its example shows only one.
type spread struct {
	operations, rules []string
	// effects holds what the cells did, without their counts of rows.
	effects []string
	// cells counts those that are blamed. Of these, shared fail alike on v2, new pass there, and needV3 cannot be tried
	// there.
	cells, shared, new, needV3 int
	// milder counts those of shared whose control fails in a less harmful way.
	milder int
}

func spreadOf(r *results.Results, f results.Finding) (s spread) {
	add := func(list *[]string, items ...string) {
		for _, item := range items {
			if !slices.Contains(*list, item) {
				*list = append(*list, item)
			}
		}
	}
	for i := range r.Cells {
		cell := &r.Cells[i]
		if cell.Finding != f.ID || cell.Engine != f.Engine ||
			cell.CausedBy != "" && f.Followers > 0 && !cell.Outcome.Silent() {
			continue
		}
		add(&s.operations, cell.Operation)
		add(&s.effects, judge.Effect(cell))
		add(&s.rules, cell.Rules...)
		switch s.cells++; {
		case cell.OnV2.Fails():
			s.shared++
			if cell.OnV2.Rank() > cell.Outcome.Rank() {
				s.milder++
			}
		case cell.OnV2 == results.OK:
			s.new++
		case cell.OnV2 == results.NotApplicable:
			s.needV3++
		}
	}
	return s
}

// Title describes all of a finding's cells. That is its example's summary only if it has no other.
func Title(r *results.Results, f results.Finding) string {
	s := spreadOf(r, f)
	if s.cells <= 1 {
		return f.Summary
	}
	return fmt.Sprintf("%s's %s %s", f.Engine, prose.Either(s.operations), prose.Either(s.effects))
}

// OnV2Of says how all of a finding's cells fare on v2.
func OnV2Of(r *results.Results, f results.Finding) string { return spreadOf(r, f).onV2() }

// age takes a fault that v2 has to be no newer for showing on v3's own types too.
func (s spread) age() Age {
	switch {
	case s.new > 0, s.milder > 0, s.needV3 > 0 && s.shared == 0:
		return NewOnV3
	case s.shared > 0:
		return OnV2Too
	}
	return Uncompared
}

func (s spread) onV2() string {
	switch s.cells {
	case s.shared:
		return "v2 fails too"
	case s.needV3:
		return "needs v3"
	case s.new + s.needV3:
		return "new on v3"
	}
	if s.shared > 0 {
		return fmt.Sprintf("v2 fails too in %d of %d cells", s.shared, s.cells)
	}
	if s.new > 0 {
		return "new on v3, where v2 could be tried"
	}
	return "not known on v2"
}
