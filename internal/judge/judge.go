package judge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
)

// Run judges a whole history.
func Run(h *history.History) *results.Results {
	r := &results.Results{
		Format: results.Format, Run: h.Header.Run, Engines: h.Header.Engines, Services: h.Header.Services,
		Scenarios: h.Header.Scenarios, Cells: []results.Cell{},
	}
	r.Run.Seconds = h.Seconds
	entries, unreadable := known.Decode(h.Header.Known)
	for _, c := range h.Cases {
		r.Cells = append(r.Cells, caseCells(h, c, entries)...)
	}
	settleCauses(r.Cells, entries)
	markKnown(r.Cells, entries)
	r.Findings = findings(r, entries)
	if r.Run.Profile != results.RehearsalProfile {
		for _, engine := range r.Engines {
			r.Faults = append(r.Faults, known.Faults(entries, engine.ID)...)
		}
	}
	r.Stale = stale(r.Cells, entries)
	r.Gaps, r.GetsWorse = gaps(h, r), getsWorse(r.Cells)
	if unreadable != nil {
		r.Gaps = append(r.Gaps, "The history's known faults cannot be read: "+unreadable.Error())
	}
	unexcused := func(f results.Finding) bool { return f.Known == "" || r.Run.Strict }
	switch {
	case len(r.Stale) > 0 || slices.ContainsFunc(r.Findings, unexcused):
		r.Status = results.StatusFindings
	case len(r.Gaps) > 0:
		r.Status = results.StatusCannotSay
	}
	return r
}

func stale(cells []results.Cell, entries []known.Entry) []results.Stale {
	var found []results.Stale
	for _, entry := range entries {
		if entry.Intermittent {
			continue
		}
		passed, failed := map[string]string{}, map[string]bool{}
		var engines []string
		for _, cell := range entry.RecordedCells(cells) {
			switch {
			case cell.Outcome.Fails():
				failed[cell.Engine] = true
			case cell.Outcome == results.OK && passed[cell.Engine] == "":
				passed[cell.Engine], engines = cell.ID, append(engines, cell.Engine)
			}
		}
		for _, engine := range engines {
			if !failed[engine] {
				found = append(found, results.Stale{Known: entry.ID, Engine: engine, Cell: passed[engine]})
			}
		}
	}
	return found
}

// Cases splits cells, which are in the order of results.json, into their cases.
func Cases(cells []results.Cell) [][]results.Cell {
	var cases [][]results.Cell
	for start, end := 0, 0; start < len(cells); start = end {
		for id := cells[start].Case(); end < len(cells) && cells[end].Case() == id; {
			end++
		}
		cases = append(cases, cells[start:end])
	}
	return cases
}

// Exercised reports whether a case met its purpose: it ran to its end with
// each step put to some engine, or it ran until an engine in a role failed.
func Exercised(cells []results.Cell) bool {
	judged := map[int]bool{}
	for _, cell := range cells {
		switch {
		case cell.Outcome.Fails() && (cell.Role != "" || cell.Outcome.Silent()):
			return true
		case cell.Operation != "read" && !cell.Outcome.Judged():
			return false
		}
		judged[cell.Step] = judged[cell.Step] || cell.Outcome.Judged()
	}
	return len(judged) > 0 && !slices.Contains(slices.Collect(maps.Values(judged)), false)
}

func gaps(h *history.History, r *results.Results) []string {
	for _, service := range h.Header.Services {
		if service.Unfit != "" {
			return []string{service.Unfit + " No engine was tried."}
		}
	}
	var found []string
	finished, interrupted := 0, map[string]bool{}
	for _, c := range h.Cases {
		interrupted[c.ID()] = c.Interrupted
		if !c.Interrupted && !c.Replanned {
			finished++
		}
	}
	if !h.Ended || finished < h.Header.Planned {
		found = append(
			found,
			fmt.Sprintf("The run was cut short, with %d of %d planned cases finished.", finished, h.Header.Planned),
		)
	}
	judged, inconclusive := map[string]bool{}, 0
	var example *results.Cell
	for i, cell := range r.Cells {
		judged[cell.Engine] = judged[cell.Engine] || (cell.Outcome.Judged() && cell.Capability != "")
		if cell.Outcome == results.Inconclusive {
			inconclusive++
			if example == nil {
				example = &r.Cells[i]
			}
		}
	}
	if example != nil {
		verb := "are"
		if inconclusive == 1 {
			verb = "is"
		}
		found = append(found, fmt.Sprintf("%s %s inconclusive. The first is %s: %s",
			prose.Count(inconclusive, "cell"), verb, example.ID, joinText(example.Detail, example.Error)))
	}
	// A shard holds only a part of the plan, and a cut run has said so already.
	if r.Run.Shard != "" || !h.Ended {
		return found
	}
	exercised := map[string]bool{}
	for _, cells := range Cases(r.Cells) {
		exercised[cells[0].Scenario] = exercised[cells[0].Scenario] ||
			(Exercised(cells) && !interrupted[cells[0].Case()])
	}
	for _, s := range r.Scenarios {
		if !exercised[s.Name] {
			found = append(
				found,
				fmt.Sprintf("No case of scenario %s tested what it is meant to%s.", s.Name, whyNot(r.Cells, s.Name)),
			)
		}
	}
	for _, engine := range r.Engines {
		if !judged[engine.ID] {
			found = append(found, fmt.Sprintf("No step of %s passed or failed, so it was not tested.", engine.ID))
		}
	}
	return found
}

// whyNot names the step that stopped the case which got furthest.
func whyNot(cells []results.Cell, scenario string) string {
	var furthest *results.Cell
	for i, cell := range cells {
		stopped := cell.Outcome != results.OK && cell.Outcome != results.Blocked && cell.Operation != "read"
		if cell.Scenario == scenario && stopped && (furthest == nil || cell.Step > furthest.Step) {
			furthest = &cells[i]
		}
	}
	if furthest == nil {
		return ""
	}
	return fmt.Sprintf(" (step %d, %s by %s, is %s)", furthest.Step, furthest.Operation, furthest.Engine,
		joinText(string(furthest.Outcome), furthest.Detail))
}

func joinText(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + ": " + b
}
