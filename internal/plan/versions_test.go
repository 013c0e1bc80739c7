package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/plan"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/scenarios"
)

func TestEachVersionsCaseHasItsTwins(t *testing.T) {
	library, err := scenario.Library(scenarios.Files())
	if err != nil {
		t.Fatal(err)
	}
	engines := []string{"a@1", "e@old", "e@new", "b@1"}
	for _, profile := range plan.Profiles {
		p, err := plan.Versions(library, engines, nil, profile, "e")
		if err != nil {
			t.Fatal(err)
		}
		planned, handovers := map[string]bool{}, map[string]bool{}
		for _, c := range p.Cases {
			planned[c.ID()] = true
			if roles := c.Scenario.Roles(); len(roles) > 1 {
				handovers[c.Scenario.Name+c.Roles[roles[0]]+c.Roles[roles[len(roles)-1]]] = true
			}
		}
		for id := range planned {
			if !planned[strings.ReplaceAll(id, "e@new", "e@old")] ||
				!planned[strings.ReplaceAll(id, "e@old", "e@new")] {
				t.Errorf("%s: %s lacks a twin", profile, id)
			}
		}
		for _, s := range slices.DeleteFunc(slices.Clone(library), func(s *scenario.Scenario) bool { return len(s.Roles()) < 2 }) {
			if !handovers[s.Name+"e@olde@new"] || !handovers[s.Name+"e@newe@old"] {
				t.Errorf("%s: in %s, one version never takes over from the other", profile, s.Name)
			}
		}
	}
	if _, err := plan.Versions(
		library, engines, map[string][]string{"writer": {"e@new"}}, plan.Quick, "e",
	); err == nil {
		t.Error("a role that is limited to one version was accepted")
	}
}

func TestASeriesPairsEachVersionWithTheNext(t *testing.T) {
	library, err := scenario.Library(scenarios.Files())
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.Versions(library, []string{"a@1", "e@1", "e@2", "e@3"}, nil, plan.Quick, "e")
	if err != nil {
		t.Fatal(err)
	}
	planned, mixes := map[string]bool{}, map[string]bool{}
	for _, c := range p.Cases {
		planned[c.ID()] = true
	}
	for id := range planned {
		mix := slices.DeleteFunc(
			[]string{"e@1", "e@2", "e@3"},
			func(version string) bool { return !strings.Contains(id, version) },
		)
		mixes[strings.Join(mix, " ")] = true
		if len(mix) == 1 &&
			(!planned[strings.ReplaceAll(id, mix[0], "e@1")] || !planned[strings.ReplaceAll(id, mix[0], "e@3")]) {
			t.Errorf("%s lacks a twin", id)
		}
	}
	if len(planned) != len(p.Cases) || !mixes["e@1 e@2"] || !mixes["e@2 e@3"] || mixes["e@1 e@3"] {
		t.Errorf("%d of %d cases differ, with the mixes %v", len(planned), len(p.Cases), mixes)
	}
}
