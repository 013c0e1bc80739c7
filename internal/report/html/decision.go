package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/verdict"
)

// The limits that keep a rehearsal's decision on one printed page. The pages after it have the rest.
const (
	glanceTables = 12
	shownLines   = 5
)

// decision is the first page of a rehearsal.
type decision struct {
	// Glance holds the tables, the worst first.
	Glance            []glance
	MoreTables        int
	Actors            []actor
	Tested, NotTested []string
}

type glance struct {
	verdict.Table
	Place int
}

// actor is a consumer that stands in the way of GO, or the tables' owner.
type actor struct{ Name, Engine, Owner, Task string }

func newDecision(v *verdict.Verdict) (d decision) {
	for i, t := range v.Tables {
		d.Glance = append(d.Glance, glance{t, i})
	}
	rank := func(g glance) int {
		return slices.Index([]verdict.Answer{verdict.NoGo, verdict.Incomplete, verdict.Go}, g.Verdict)
	}
	slices.SortStableFunc(d.Glance, func(a, b glance) int { return cmp.Compare(rank(a), rank(b)) })
	d.Actors = actors(d.Glance)
	d.MoreTables = max(len(d.Glance)-glanceTables, 0)
	d.Glance = d.Glance[:len(d.Glance)-d.MoreTables]
	d.cover(v)
	return d
}

// actors names each party once, with what would settle its worst item. The items themselves are on the later pages.
func actors(tables []glance) (all []actor) {
	for _, t := range tables {
		for _, item := range explain.Obstacles(t.Table) {
			parties := slices.DeleteFunc(
				slices.Clone(t.Consumers),
				func(c verdict.Consumer) bool { return !slices.Contains(item.Consumers, c.Name) },
			)
			if len(parties) == 0 {
				parties = []verdict.Consumer{{Name: "Whoever runs the rehearsal"}}
			}
			for _, c := range parties {
				if !slices.ContainsFunc(all, func(a actor) bool { return a.Name == c.Name }) {
					all = append(all, actor{c.Name, c.Engine, c.Owner, task(item)})
				}
			}
		}
	}
	return all
}

func task(item verdict.Item) string {
	for _, remedy := range item.Remedies {
		if remedy.Helps && remedy.Adoptable {
			return fmt.Sprintf(
				"write %s, and rehearse again.",
				cmp.Or(remedy.Line, "`remedies: ["+remedy.Scenario+"]`"),
			)
		}
	}
	switch {
	case item.Allows() == verdict.NoGo:
		return "move this work to another engine or version, or stop it, and rehearse again."
	case item.Kind == verdict.AlreadyBroken:
		return "mend what is broken on v2 already, or have it waived."
	case item.Final:
		return "have what was not tested tried. No waiver covers it."
	}
	return "have what was not tested tried, or waived."
}

func (d *decision) cover(v *verdict.Verdict) {
	statuses := map[verdict.Status]int{}
	for _, t := range v.Tables {
		for _, claim := range t.Claims {
			statuses[claim.Status]++
		}
		for _, item := range t.Items {
			// The answer has given the main reason already.
			if item.Kind == verdict.NotTested && !slices.Contains(d.NotTested, item.Summary) &&
				!strings.Contains(v.Summary, item.Summary) {
				d.NotTested = append(d.NotTested, item.Summary)
			}
		}
	}
	if more := len(d.NotTested) - shownLines; more > 0 {
		d.NotTested = append(d.NotTested[:shownLines], fmt.Sprintf("And %d more, under their tables.", more))
	}
	if n := statuses[verdict.Untested] + statuses[verdict.Waived]; n > 0 {
		d.NotTested = append(
			d.NotTested,
			fmt.Sprintf("In all, %s that GO needs could not be shown.", prose.Count(n, "claim")),
		)
	}
	d.NotTested = append(
		d.NotTested,
		"Any consumer, operation or column type that the inventory and the tables do not have.",
	)
	switch {
	case len(statuses) == 0: // Evidence of format 1 has no claims.
	case len(v.Tables) == 1:
		coverage := explain.Cover(v.Tables[0])
		d.Tested = append([]string{coverage.Counts}, coverage.Tested...)
	default:
		d.Tested = []string{
			fmt.Sprintf(
				"Over all the tables, %s held, and %d failed.",
				prose.Count(statuses[verdict.Shown], "claim"),
				statuses[verdict.Failed],
			),
		}
	}
}
