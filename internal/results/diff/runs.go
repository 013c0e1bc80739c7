package diff

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Runs compares two runs. The names are for people.
func Runs(beforeName string, before *results.Results, afterName string, after *results.Results) *Diff {
	t := newTally(beforeName, afterName)
	t.BeforeStarted, t.BeforeIcetrial = before.Run.Started, before.Run.Icetrial
	renamed := map[string]string{}
	for _, pair := range match(slices.Concat(before.Engines, before.Services), slices.Concat(after.Engines, after.Services)) {
		if pair.Before != pair.After {
			t.Engines = append(t.Engines, pair)
		} else {
			t.Unchanged = append(t.Unchanged, pair.After)
		}
		if pair.Before != "" && pair.After != "" {
			renamed[pair.Before] = pair.After
		}
	}
	earlier := make(map[string]*results.Cell, len(before.Cells))
	for i := range before.Cells {
		a := &before.Cells[i]
		earlier[Key(a, renamed)] = a
		if a.Outcome.Fails() {
			t.seen[failureKey(renamed[a.Engine], a)] = true
		}
	}
	for i := range after.Cells {
		b := &after.Cells[i]
		key := Key(b, nil)
		t.add(earlier[key], b, "")
		delete(earlier, key)
	}
	for i := range before.Cells {
		if a := &before.Cells[i]; earlier[Key(a, renamed)] != nil {
			t.add(a, nil, "")
		}
	}
	return t.finish(after)
}

// match pairs each engine with itself, and then those that are left by name, in order.
func match(before, after []history.Engine) []Pair {
	pairs, left := make([]Pair, len(before)), slices.Clone(after)
	for _, same := range []func(a, b history.Engine) bool{
		func(a, b history.Engine) bool { return a.ID == b.ID },
		func(a, b history.Engine) bool { return a.Name == b.Name },
	} {
		for i, a := range before {
			pairs[i].Before = a.ID
			at := slices.IndexFunc(left, func(b history.Engine) bool { return same(a, b) })
			if at >= 0 &&
				pairs[i].After == "" {
				pairs[i].After = left[at].ID
				left = slices.Delete(left, at, at+1)
			}
		}
	}
	for _, b := range left {
		pairs = append(pairs, Pair{After: b.ID})
	}
	return pairs
}

// Key identifies a cell, with some engines' ids replaced. It holds the
// operation, so that the steps of an edited scenario are not taken for each other.
func Key(c *results.Cell, renamed map[string]string) string {
	rename := func(id string) string {
		if other, ok := renamed[id]; ok {
			return other
		}
		return id
	}
	roles := make(vocab.Roles, len(c.Roles))
	for role, id := range c.Roles {
		roles[role] = rename(id)
	}
	return fmt.Sprintf("%s/%d.%d/%s/%s", vocab.CaseID(c.Scenario, roles), c.Step, c.Part, c.Operation, rename(c.Engine))
}
