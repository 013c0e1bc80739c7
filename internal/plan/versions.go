package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Versions plans a comparison of the engines with the given name, the oldest listed first, each with the next.
func Versions(
	scenarios []*scenario.Scenario, engines []string, pinned map[string][]string, profile, name string,
) (*Plan, error) {
	versions := slices.DeleteFunc(slices.Clone(engines), func(id string) bool { return vocab.EngineName(id) != name })
	if len(slices.Compact(slices.Sorted(slices.Values(versions)))) < max(len(versions), 2) {
		return nil, fmt.Errorf("a comparison needs two different versions of %s, and has %v", name, versions)
	}
	p, planned := &Plan{Engines: engines, Pinned: pinned}, map[string]bool{}
	for i, to := range versions[1:] {
		step, err := fromTo(scenarios, engines, pinned, profile, versions[i], to)
		if err != nil {
			return nil, err
		}
		for _, c := range step.Cases {
			if !planned[c.ID()] {
				planned[c.ID()], p.Cases = true, append(p.Cases, c)
			}
		}
	}
	return p, nil
}

// fromTo plans two versions. A profile alone would give them different partners. Here each case with the old version
// has a twin with the new one, and cases in which one version takes over from the other.
func fromTo(
	scenarios []*scenario.Scenario, engines []string, pinned map[string][]string, profile, from, to string,
) (*Plan, error) {
	name := vocab.EngineName(from)
	withoutNew := func(ids []string) []string {
		return slices.DeleteFunc(
			slices.Clone(ids),
			func(id string) bool { return id != from && vocab.EngineName(id) == name },
		)
	}
	oldPins := map[string][]string{}
	for role, ids := range pinned {
		if slices.Contains(ids, from) != slices.Contains(ids, to) {
			return nil, fmt.Errorf(
				"role %s is limited to one version of %s, so the two cannot be compared; write --role %s=%s",
				role, name, role, name,
			)
		}
		oldPins[role] = withoutNew(ids)
	}
	p := &Plan{Engines: engines, Pinned: pinned}
	for _, s := range scenarios {
		old, err := New([]*scenario.Scenario{s}, withoutNew(engines), oldPins, profile)
		if err != nil {
			return nil, err
		}
		// No profile but full is sure to put one engine in every role, which is where its versions meet.
		alone := Case{Scenario: s, Roles: maps.Clone(old.Cases[0].Roles)}
		for role := range alone.Roles {
			if slices.Contains(p.choices(role), from) {
				alone.Roles[role] = from
			}
		}
		byID := map[string]Case{}
		for _, c := range append(old.Cases, alone) {
			for _, twin := range handovers(c, from, to) {
				byID[twin.ID()] = twin
			}
		}
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			p.Cases = append(p.Cases, byID[id])
		}
		if len(p.Cases) > MaxCases {
			return nil, tooManyCases(s)
		}
	}
	return p, nil
}

// handovers returns c with each version taking over from the other at each of from's roles, or at none.
func handovers(c Case, from, to string) []Case {
	held := slices.DeleteFunc(slices.Clone(c.Scenario.Roles()), func(role string) bool { return c.Roles[role] != from })
	var cases []Case
	for cut := range len(held) + 1 {
		for _, changed := range [][]string{held[:cut], held[cut:]} {
			twin := Case{Scenario: c.Scenario, Roles: maps.Clone(c.Roles)}
			for _, role := range changed {
				twin.Roles[role] = to
			}
			cases = append(cases, twin)
		}
	}
	return cases
}
