package judge

import (
	"slices"

	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/results"
)

// faults describes every known fault of the run's engines, whether or not the run met it.
// Where a fault has several entries, the one that hits the most tables, and then the worst, speaks for it.
func faults(r *results.Results, entries []known.Entry) (all []results.Fault) {
	for _, engine := range r.Engines {
		for _, entry := range entries {
			if !entry.Covers(engine.ID) {
				continue
			}
			same := slices.DeleteFunc(slices.Clone(entries), func(other known.Entry) bool {
				return other.ID != entry.ID || !other.Covers(engine.ID)
			})
			f := results.Fault{
				Engine:  engine.ID,
				ID:      entry.ID,
				About:   entry.About,
				Outcome: entry.Outcome,
				Work:    entry.Work(),
				When:    known.When(same...),
				Special: entry.Special(),
				FixedIn: entry.FixedIn[engine.ID],
			}
			i := slices.IndexFunc(
				all,
				func(other results.Fault) bool { return other.Engine == f.Engine && other.ID == f.ID },
			)
			if i < 0 {
				all = append(all, f)
				continue
			}
			work := slices.Compact(slices.Sorted(slices.Values(slices.Concat(all[i].Work, f.Work))))
			if len(all[i].Work) == 0 || len(f.Work) == 0 {
				work = nil
			}
			if slices.Compare(reach(f), reach(all[i])) < 0 {
				all[i] = f
			}
			all[i].Work = work
		}
	}
	return all
}

func reach(f results.Fault) []int { return []int{rankOf(!f.Special), f.Outcome.Rank()} }
