package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Standing is what an action list needs to know of one table.
type Standing struct {
	Name string
	// Inventory has only the table's own consumers.
	Inventory *inventory.Inventory
	Commits   []inventory.Commits
	// Open holds the items that keep it from GO, and Likely those that are only predicted to.
	Open, Likely []verdict.Item
	// Budget, if set, is what the sample needs and lacks.
	Budget *inventory.Budget
	// Claims is empty before a rehearsal.
	Claims []verdict.Claim
}

// blocker is an item on one table, for one of the consumers that it names.
type blocker struct {
	verdict.Item
	table  *Standing
	who    inventory.Consumer
	likely bool
	// fixes come with the cheapest first.
	fixes []verdict.Fix
}

// Actions returns what to do about the tables' items, the most useful first.
func Actions(rec *record.Record, tables []Standing, now time.Time) []verdict.Action {
	p := &planner{Record: rec, tables: tables, now: now}
	for i := range tables {
		p.add(&tables[i], tables[i].Open, false)
		p.add(&tables[i], tables[i].Likely, true)
	}
	p.findFixes()
	var actions []*verdict.Action
	byFix, byTable := map[[2]any]*verdict.Action{}, map[string][]*verdict.Action{}
	for _, b := range p.blockers {
		key := [2]any{b.fixes[0].Do, b.likely}
		a := byFix[key]
		if a == nil {
			a = &verdict.Action{Fix: b.fixes[0], Or: slices.Clone(b.fixes[1:]), Likely: b.likely, Unblocks: []string{}}
			byFix[key], actions = a, append(actions, a)
		}
		if !slices.Contains(byTable[b.table.Name], a) {
			a.Tables, byTable[b.table.Name] = append(a.Tables, b.table.Name), append(byTable[b.table.Name], a)
		}
		merge(a, b)
	}
	return ranked(actions, byTable)
}

// merge adds a blocker to its action. An alternative stays only if it fixes that blocker too.
func merge(a *verdict.Action, b *blocker) {
	a.Reasons, a.Items = lists.Union(a.Reasons, b.reason()), lists.Union(a.Items, b.ID)
	a.Edits = joinEdits(a.Edits, b.fixes[0].Edits)
	var kept []verdict.Fix
	for _, fix := range a.Or {
		if at := slices.IndexFunc(b.fixes, func(f verdict.Fix) bool { return f.Do == fix.Do }); at >= 0 {
			fix.Edits = joinEdits(fix.Edits, b.fixes[at].Edits)
			kept = append(kept, fix)
		}
	}
	a.Or = kept
}

func joinEdits(all, more []verdict.Edit) []verdict.Edit {
	all = slices.Clone(all)
	for _, e := range more {
		at := slices.IndexFunc(all, func(o verdict.Edit) bool {
			return o.Op == e.Op && o.Consumer == e.Consumer && o.Key == e.Key
		})
		if at < 0 {
			all = append(all, e)
		} else if e.Op != verdict.Set {
			all[at].Values = lists.Union(slices.Clip(all[at].Values), e.Values...)
		}
	}
	return all
}

// ranked puts what is certain before what is likely, and then goes by the tables that each action unblocks. A table
// that needs several actions counts as a fraction for each.
func ranked(actions []*verdict.Action, byTable map[string][]*verdict.Action) []verdict.Action {
	share, doubt := map[*verdict.Action]float64{}, map[*verdict.Action]int{}
	for _, a := range actions {
		if a.Likely {
			doubt[a] = 2 - min(len(a.Edits), 1) // with no edit, all that it asks for is a rehearsal
		}
		for _, name := range a.Tables {
			share[a] += 1 / float64(len(byTable[name]))
			if len(byTable[name]) == 1 {
				a.Unblocks = append(a.Unblocks, name)
			}
		}
	}
	slices.SortStableFunc(actions, func(a, b *verdict.Action) int {
		return cmp.Or(doubt[a]-doubt[b], len(b.Unblocks)-len(a.Unblocks), cmp.Compare(share[b], share[a]))
	})
	all := []verdict.Action{}
	for _, a := range actions {
		shares := map[*verdict.Action]bool{}
		for _, name := range a.Tables {
			for _, other := range byTable[name] {
				shares[other] = other != a
			}
		}
		for i, other := range actions {
			if shares[other] {
				a.With = append(a.With, i+1)
			}
		}
		all = append(all, *a)
	}
	return all
}

func (b *blocker) reason() string {
	switch {
	case b.Harm != "" && b.Allows() == verdict.NoGo && b.Known != "":
		return fmt.Sprintf("%s (known fault %s).", capital(b.Harm), b.Known)
	case b.Harm != "" && b.Allows() == verdict.NoGo:
		return capital(b.Harm) + "."
	}
	return b.Summary
}

// Line is one part of an action, as every page shows it. An empty Label continues the line above.
type Line struct{ Label, Text, Code string }

// Lines words an action, apart from its Do.
func Lines(a verdict.Action) []Line {
	lines := []Line{{Label: "Owner", Text: a.Owner}}
	if a.Consumer != "" {
		lines = append(lines, Line{Label: "Job", Text: a.Consumer})
	}
	lines = append(lines, Line{Label: "Tables", Text: Names(a.Tables)})
	label := map[bool]string{false: "Why", true: "Likely"}[a.Likely]
	for _, reason := range Few(a.Reasons) {
		lines, label = append(lines, Line{Label: label, Text: reason}), ""
	}
	lines = append(lines, editLines("Change", a.Edits)...)
	lines = append(lines, Line{Label: "Unblocks", Text: unblocks(a)})
	for _, fix := range a.Or {
		lines = append(lines, Line{Label: "Or", Text: fmt.Sprintf("%s (Owner: %s)", fix.Do, fix.Owner)})
		lines = append(lines, editLines("", fix.Edits)...)
	}
	return lines
}

func editLines(label string, edits []verdict.Edit) (lines []Line) {
	for _, e := range edits {
		place := cmp.Or(e.Under, "the inventory")
		if e.Consumer != "" {
			place = "consumer " + e.Consumer
		}
		line := Line{label, fmt.Sprintf("In %s, %s", place, e.Op), e.Line()}
		if e.Op == verdict.Remove {
			line.Text, line.Code = fmt.Sprintf("In %s, remove from %s:", place, e.Key), strings.Join(e.Values, ", ")
		}
		lines, label = append(lines, line), ""
	}
	return lines
}

func unblocks(a verdict.Action) string {
	switch {
	case len(a.With) == 0:
		return Names(a.Unblocks)
	case len(a.Unblocks) > 0:
		return Names(a.Unblocks) + "; the others also need " + Numbers(a.With)
	}
	return Names(a.Tables) + ", together with " + Numbers(a.With)
}

// Numbers refers to actions, as in "actions 1 and 3".
func Numbers(numbers []int) string {
	words := Few(strings.Fields(strings.Trim(fmt.Sprint(numbers), "[]")))
	if len(numbers) == 1 {
		return "action " + words[0]
	}
	return "actions " + prose.List(words)
}

// Names lists the first few.
func Names(names []string) string { return prose.List(Few(names)) }

// Few cuts a long list short, and counts the rest in its last entry. The JSON has them all.
func Few(all []string) []string {
	const shown = 5
	if len(all) <= shown+1 {
		return all
	}
	return append(all[:shown:shown], fmt.Sprint(len(all)-shown, " more"))
}

// Afterwards follows a verdict's action list, and leads to the command that rehearses again.
const Afterwards = "Then rehearse again. A fix can uncover a failure that the old one hid."
