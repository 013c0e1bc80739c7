package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/results"
)

// Versions compares two versions of an engine in one run. Each cell that the
// new version took part in is compared with its twin with the old version alone.
func Versions(r *results.Results, from, to string) *Diff {
	t := newTally(from, to)
	t.Engines = []Pair{{Before: from, After: to}}
	t.Mixed = []MixTally{{Mix: OldThenNew}, {Mix: NewThenOld}, {Mix: BothThenOther}}
	toOld, toNew := map[string]string{to: from}, map[string]string{from: to}
	cells := make(map[string]*results.Cell, len(r.Cells))
	for i := range r.Cells {
		cells[Key(&r.Cells[i], nil)] = &r.Cells[i]
	}
	setUp := map[string]bool{}
	walk(r, from, to, func(c *results.Cell, _, byNew bool) {
		if !byNew && c.Outcome.Fails() {
			t.seen[failureKey(c.Engine, c)], t.seen[failureKey(toNew[c.Engine], c)] = true, true
		}
		if isSetUp(c) && c.Engine == from && c.Outcome.Judged() {
			setUp[c.Operation] = true
		}
	})
	walk(r, from, to, func(c *results.Cell, byOld, byNew bool) {
		// A step that the old version took in a case of its own should have a twin with the new one.
		lacksTwin := func() bool {
			oldAlone := !slices.Contains(slices.Collect(maps.Values(c.Roles)), to)
			return oldAlone && !isSetUp(c) && c.Operation != "require" && cells[Key(c, toNew)] == nil
		}
		switch {
		case byOld && byNew:
			// Report what fails on the two versions' joint work, and not the cells that such a failure blocks.
			mix := t.countMixed(c, from, to)
			if c.Outcome.Fails() {
				t.add(cells[Key(c, toOld)], c, mix)
			}
		case byNew:
			t.add(cells[Key(c, toOld)], c, "")
		case byOld && lacksTwin():
			t.add(c, nil, "")
		}
	})
	if len(setUp) > 0 {
		t.Notes = append(
			t.Notes,
			fmt.Sprintf(
				"%s did the set-up steps for both versions (%s). Those steps are compared only where a scenario gives them a role.",
				from,
				strings.Join(slices.Sorted(maps.Keys(setUp)), ", "),
			),
		)
	}
	return t.finish(r)
}

// isSetUp reports whether the cell is a write with no role, which the first engine that can do it runs.
func isSetUp(c *results.Cell) bool {
	return c.Role == "" && c.Operation != "read" && c.Operation != "require"
}

// walk visits each cell, and says which versions do it or have held a role in its case so far.
func walk(r *results.Results, from, to string, visit func(c *results.Cell, byOld, byNew bool)) {
	for _, cells := range judge.Cases(r.Cells) {
		wrote := map[string]bool{}
		for i := range cells {
			c := &cells[i]
			// The steps of a race overlap, so each takes part in the others.
			for _, racer := range cells[i:] {
				if racer.Step != c.Step {
					break
				}
				wrote[racer.Engine] = wrote[racer.Engine] || racer.Role != ""
			}
			reads := c.Operation == "read"
			visit(c, wrote[from] || (reads && c.Engine == from),
				wrote[to] || (c.Operation != "require" && c.Engine == to))
		}
	}
}

// countMixed adds a cell in which both versions took part to its tally, and returns which mix that is.
func (t *tally) countMixed(c *results.Cell, from, to string) Mix {
	at := 2
	switch c.Engine {
	case to:
		at = 0
	case from:
		at = 1
	}
	switch {
	case c.Outcome.Fails():
		t.Mixed[at].Failed++
	case c.Outcome == results.OK && c.Operation != "require":
		t.Mixed[at].Passed++
	}
	return t.Mixed[at].Mix
}
