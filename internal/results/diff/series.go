package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/results"
)

// Span is one fault of an engine over a series of its versions.
type Span struct {
	// Example is a cell of the first version that shows it.
	Example *results.Cell `json:"example"`
	// Shows and Passes list versions. One in neither did not get to that step, or failed it in another way.
	Shows  []string `json:"shows"`
	Passes []string `json:"passes,omitempty"`
}

// Series compares each of an engine's versions with the one before it, and says where each fault starts and ends.
func Series(r *results.Results, versions []string) *Diff {
	if len(versions) == 2 {
		return Versions(r, versions[0], versions[1])
	}
	whole := &Diff{
		Format:   Format,
		Before:   versions[0],
		After:    versions[len(versions)-1],
		Changes:  []Change{},
		Versions: versions,
	}
	for i, to := range versions[1:] {
		step := Versions(withOnly(r, versions, versions[i], to), versions[i], to)
		whole.Compared, whole.StillFailing = whole.Compared+step.Compared, step.StillFailing
		whole.FailingOnBoth += step.FailingOnBoth
		whole.Changes, whole.Gaps = append(whole.Changes, step.Changes...), append(whole.Gaps, step.Gaps...)
		whole.Notes = append(whole.Notes, step.Notes...)
		if whole.Status != results.StatusFindings {
			whole.Status = cmp.Or(step.Status, whole.Status)
		}
		for j, tally := range step.Mixed {
			if i == 0 {
				whole.Mixed = append(whole.Mixed, MixTally{Mix: tally.Mix})
			}
			whole.Mixed[j].Passed += tally.Passed
			whole.Mixed[j].Failed += tally.Failed
		}
	}
	slices.SortStableFunc(whole.Changes, func(a, b Change) int { return slices.Compare(a.rank(), b.rank()) })
	whole.Gaps, whole.Faults = slices.Compact(slices.Sorted(slices.Values(whole.Gaps))), spans(r, versions)
	return whole
}

// withOnly leaves out the cases in which another of the versions has a role, and such a version's reads.
func withOnly(r *results.Results, versions []string, kept ...string) *results.Results {
	other := func(id string) bool { return slices.Contains(versions, id) && !slices.Contains(kept, id) }
	part := *r
	part.Cells = slices.DeleteFunc(slices.Clone(r.Cells), func(c results.Cell) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(c.Roles)), other) ||
			other(c.Engine) && c.Operation == "read"
	})
	return &part
}

// spans goes by the cells in which a version works without the others, so that each has a twin with every version.
func spans(r *results.Results, versions []string) (all []Span) {
	cells, places := map[string]*results.Cell{}, map[string][]*results.Cell{}
	var faults []string
	for _, version := range versions {
		alone := withOnly(r, versions, version).Cells
		for i := range alone {
			c := &alone[i]
			cells[Key(c, nil)] = c
			if fault := faultOf(c); c.Engine == version && c.Blamed() {
				if places[fault] == nil {
					faults = append(faults, fault)
				}
				places[fault] = append(places[fault], c)
			}
		}
	}
	for _, fault := range faults {
		span := Span{Example: places[fault][0]}
		for _, version := range versions {
			shows := slices.ContainsFunc(places[fault], func(c *results.Cell) bool { return c.Engine == version })
			open := slices.ContainsFunc(places[fault], func(c *results.Cell) bool {
				return outcome(cells[Key(c, map[string]string{c.Engine: version})]) != results.OK
			})
			if shows {
				span.Shows = append(span.Shows, version)
			} else if !open {
				span.Passes = append(span.Passes, version)
			}
		}
		all = append(all, span)
	}
	slices.SortStableFunc(all, func(a, b Span) int { return a.Example.Outcome.Rank() - b.Example.Outcome.Rank() })
	return all
}

// faultOf ignores whether a failure is known, as that differs by version.
func faultOf(c *results.Cell) string {
	if c.Symptom == results.Error || len(c.Rules) > 0 {
		return judge.Signature(c)
	}
	return judge.Signature(c) + c.Scenario
}
