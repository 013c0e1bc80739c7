package known

import (
	"cmp"
	"slices"

	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/results"
)

// Faults describes each fault that is listed for one version of an engine, in the order of the entries.
func Faults(entries []Entry, engine string) (all []results.Fault) {
	covering := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !e.Covers(engine) })
	for _, same := range ByID(covering) {
		all = append(all, Describe(engine, same))
	}
	return all
}

// ByID groups one engine's entries by their fault.
func ByID(entries []Entry) (groups [][]Entry) {
	for _, e := range entries {
		at := slices.IndexFunc(groups, func(group []Entry) bool { return group[0].ID == e.ID })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], e)
	}
	return groups
}

// Describe joins the entries of one fault. The one that hits the most tables, and then the worst, speaks for them.
func Describe(engine string, same []Entry) results.Fault {
	reach := func(e Entry) []int { return []int{map[bool]int{true: 1}[e.Special()], e.Outcome.Rank()} }
	chief := slices.MinFunc(same, func(a, b Entry) int { return slices.Compare(reach(a), reach(b)) })
	fault := results.Fault{
		Engine: engine, ID: chief.ID, About: chief.About, Outcome: chief.Outcome, Work: chief.Work(),
		When: When(same...), Special: chief.Special(), FixedIn: chief.FixedIn[engine],
		OnV2: true,
	}
	for _, e := range same {
		fault.OnV2, fault.Remedy = fault.OnV2 && e.OnV2, cmp.Or(fault.Remedy, e.Advice)
		switch {
		case chief.Outcome.Silent() && !e.Outcome.Silent() && e.Special():
			// Work that only fails with an error in a special case must not be rated unsafe for it.
		case len(fault.Work) == 0 || len(e.Work()) == 0:
			fault.Work = nil
		default:
			fault.Work = slices.Sorted(slices.Values(lists.Union(fault.Work, e.Work()...)))
		}
	}
	return fault
}
