package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// tally gathers pairs of cells into changes.
type tally struct {
	Diff
	groups map[group]*Change
	// seen holds each way in which each engine failed before, under the engine's present id.
	seen map[string]bool
	// unanswered counts the cells, by kind, that keep the comparison from an answer.
	unanswered map[Kind]int
	// passes holds what has passed on either side, for each engine by its present id, and under "" for all.
	passes map[string]passes
}

// passes tells two sides that work alike from two that fail alike.
type passes struct {
	any, onV3 bool
	// needsV3 is set if a cell is on v3, or may have been on its way there.
	needsV3 bool
}

func (t *tally) notePasses(engine string, c *results.Cell) {
	p := t.passes[engine]
	// A step that is rightly refused passes too, and shows nothing to work.
	passed := c.Outcome == results.OK && c.Operation != "require" && c.Error == ""
	p.any, p.onV3 = p.any || passed, p.onV3 || passed && c.FormatVersion >= 3
	p.needsV3 = p.needsV3 || c.FormatVersion >= 3 || c.Operation == "upgrade" || c.Outcome == results.Blocked
	t.passes[engine] = p
}

// nothingPassed returns a gap for each engine whose versions are compared, or else one for all, if it has not been
// seen to work.
func (t *tally) nothingPassed() (gaps []string) {
	check := func(engine, whose string) {
		switch p, met := t.passes[engine]; {
		case met && !p.any:
			gaps = append(gaps, fmt.Sprintf("No cell%s passed on either side.", whose))
		case p.needsV3 && !p.onV3:
			gaps = append(gaps, fmt.Sprintf("No cell%s passed on a v3 table on either side.", whose))
		}
	}
	for _, pair := range t.Engines {
		if pair.Before != "" && pair.After != "" {
			check(pair.After, " of "+vocab.EngineName(pair.After))
		}
	}
	if len(gaps) == 0 {
		check("", "")
	}
	return gaps
}

// group is equal for the pairs of cells that changed alike.
type group struct {
	what string
	mix  Mix
}

func newTally(before, after string) *tally {
	return &tally{
		Diff:   Diff{Format: Format, Before: before, After: after, Changes: []Change{}},
		groups: map[group]*Change{}, seen: map[string]bool{}, unanswered: map[Kind]int{},
		passes: map[string]passes{},
	}
}

// Symptom is equal for two cells that fail in the same way, in any runs.
func Symptom(c *results.Cell) string {
	message := ""
	if c.Symptom == results.Error {
		message = judge.Gist(c.Error)
	}
	return fmt.Sprint(c.Outcome, "|", c.Symptom, "|", c.Rules, "|", message)
}

func failureKey(engine string, c *results.Cell) string {
	return fmt.Sprint(engine, "|", c.Operation, "|", c.Capability, "|", c.FormatVersion, "|", Symptom(c))
}

func outcome(c *results.Cell) results.Outcome {
	if c == nil {
		return ""
	}
	return c.Outcome
}

// classify returns no kind for a pair that has not changed.
func classify(a, b *results.Cell) (kind Kind, regression bool) {
	was, is := outcome(a), outcome(b)
	switch {
	case was == results.OK && (is.Fails() || is == results.Unsupported):
		return Broke, true
	case was.Fails() && is == results.OK:
		return Fixed, false
	case was.Fails() && is.Fails():
		// One fault can have several messages, by which file an engine happens to open first.
		sameRefusal := was == results.Refused && is == was && a.Known != "" && a.Known == b.Known
		if sameRefusal || Symptom(a) == Symptom(b) {
			return "", false
		}
		newRule := slices.ContainsFunc(b.Rules, func(rule string) bool { return !slices.Contains(a.Rules, rule) })
		otherHarm := is.Silent() && a.Symptom != b.Symptom
		return Changed, is.Rank() < was.Rank() || (is == was && (newRule || otherHarm))
	case was == results.Refused && is == results.Unsupported, was == results.Unsupported && is == results.Refused:
		return Changed, false
	case is.Fails():
		// Silent harm where the engine used to stop is worse than the stop.
		return Appeared, was == results.Unsupported || (was == results.Blocked && is.Silent())
	case was.Judged() && !is.Judged():
		return NotRun, false
	}
	return "", false
}

// add compares one cell across the two sides. Either may be nil.
func (t *tally) add(a, b *results.Cell, mix Mix) {
	kind, regression := classify(a, b)
	if outcome(a).Judged() && outcome(b).Judged() {
		t.Compared++
	}
	if a != nil && b != nil {
		for _, engine := range []string{b.Engine, ""} {
			t.notePasses(engine, a)
			t.notePasses(engine, b)
		}
	}
	if kind == Appeared && t.seen[failureKey(b.Engine, b)] {
		kind = ""
	}
	// A stand-in case goes when the failure that called for it does.
	gone := b == nil && a.StandIn
	switch {
	case kind == "" && outcome(b).Fails():
		if t.StillFailing++; outcome(a).Judged() {
			t.FailingOnBoth++
		}
		return
	case kind == "", gone && !a.Outcome.Fails():
		return
	case kind == NotRun && !gone, kind == Appeared && !regression:
		t.unanswered[kind]++
	}
	change := Change{Kind: kind, Regression: regression, Mix: mix, Before: a, After: b, Flaky: true}
	shown := change.Shown()
	key := fmt.Sprint(kind, regression, shown.Engine, shown.Finding, shown.CausedBy != "")
	switch {
	case kind == NotRun:
		key = fmt.Sprint(kind, outcome(b))
	case kind == Changed:
		key += string(a.Outcome)
	case !shown.Outcome.Fails():
		key += shown.Operation
	}
	g := t.groups[group{key, mix}]
	if g == nil {
		g = &change
		t.groups[group{key, mix}] = g
	} else if slices.Compare(clarity(shown), clarity(g.Shown())) < 0 {
		g.Before, g.After = a, b
	}
	g.Cells, g.Flaky = g.Cells+1, g.Flaky && shown.Flaky
	if !slices.Contains(g.Scenarios, shown.Scenario) {
		g.Scenarios = append(g.Scenarios, shown.Scenario)
	}
}

// clarity is lower for the better example: the worse cell, then one that shows rows, then the shorter case.
func clarity(c *results.Cell) []int {
	return []int{c.Outcome.Rank(), -min(c.MissingCount+c.UnexpectedCount, 1), len(c.Roles), c.Step}
}

func summary(c *Change) string {
	shown := c.Shown()
	switch {
	case c.Kind == NotRun && c.After == nil:
		return "cells that were tested before are absent"
	case c.Kind == NotRun:
		return fmt.Sprintf("cells that were tested before are now %s", c.After.Outcome)
	case shown.Outcome == results.Unsupported:
		return fmt.Sprintf("%s's %s is now unsupported", shown.Engine, shown.Operation)
	}
	return judge.Summary(shown)
}

// finish settles the order, the gaps and the status.
func (t *tally) finish(after *results.Results) *Diff {
	for key, c := range t.groups {
		// What the new version does on its own tables too says nothing about mixing the two.
		if key.mix != "" && t.groups[group{what: key.what}] != nil {
			continue
		}
		c.Summary = summary(c)
		if c.After != nil && c.After.CausedBy != "" {
			c.Cause = after.Cell(c.After.CausedBy)
		}
		t.Changes = append(t.Changes, *c)
	}
	slices.SortFunc(t.Changes, func(a, b Change) int {
		return cmp.Or(
			slices.Compare(a.rank(), b.rank()), cmp.Compare(a.Shown().ID, b.Shown().ID), cmp.Compare(a.Mix, b.Mix),
		)
	})
	t.Gaps, t.AfterStarted, t.AfterIcetrial = append(t.Gaps, after.Gaps...), after.Run.Started, after.Run.Icetrial
	if t.Compared == 0 {
		t.Gaps = append(t.Gaps, "No cell was tested on both sides.")
	} else {
		t.Gaps = append(t.Gaps, t.nothingPassed()...)
	}
	if n := t.unanswered[NotRun]; n > 0 {
		t.Gaps = append(t.Gaps, fmt.Sprintf("Cells that were tested before and are not now: %d.", n))
	}
	if n := t.unanswered[Appeared]; n > 0 {
		t.Gaps = append(t.Gaps, fmt.Sprintf("Failing cells with no earlier result to compare with: %d.", n))
	}
	switch {
	case t.Regressions() > 0:
		t.Status = results.StatusFindings
	case len(t.Gaps) > 0:
		t.Status = results.StatusCannotSay
	}
	return &t.Diff
}
