package judge

import (
	"slices"

	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/results"
)

// faults describes every known fault of the run's engines, whether or not the run met it.
func faults(r *results.Results, entries []known.Entry) (all []results.Fault) {
	for _, engine := range r.Engines {
		var ids []string
		byID := map[string][]known.Entry{}
		for _, entry := range entries {
			if !entry.Covers(engine.ID) {
				continue
			}
			if byID[entry.ID] == nil {
				ids = append(ids, entry.ID)
			}
			byID[entry.ID] = append(byID[entry.ID], entry)
		}
		for _, id := range ids {
			all = append(all, fault(engine.ID, byID[id]))
		}
	}
	return all
}

// fault joins the entries of one id. The one that hits the most tables, and then the worst, speaks for them.
func fault(engine string, same []known.Entry) results.Fault {
	reach := func(e known.Entry) []int { return []int{rankOf(!e.Special()), e.Outcome.Rank()} }
	chief := slices.MinFunc(same, func(a, b known.Entry) int { return slices.Compare(reach(a), reach(b)) })
	work := same[0].Work()
	for _, entry := range same[1:] {
		if len(work) == 0 || len(entry.Work()) == 0 {
			work = nil
			break
		}
		work = slices.Compact(slices.Sorted(slices.Values(slices.Concat(work, entry.Work()))))
	}
	return results.Fault{
		Engine: engine, ID: chief.ID, About: chief.About, Outcome: chief.Outcome, Work: work,
		When: known.When(same...), Special: chief.Special(), FixedIn: chief.FixedIn[engine],
	}
}
