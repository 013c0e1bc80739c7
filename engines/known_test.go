package engines

import (
	"path"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/scenarios"
)

// knownFailures returns the entries of every built-in engine, and those of the default engines at their default
// versions.
func knownFailures(t *testing.T) (all, current []known.Entry) {
	t.Helper()
	registry, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, engine := range registry.All() {
		entries, err := known.Load(engine.Name, engine.Dir)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, entries...)
	}
	defaults, err := registry.Resolve(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range defaults {
		for _, entry := range all {
			if entry.Covers(spec.ID()) {
				current = append(current, entry)
			}
		}
	}
	if len(current) == 0 {
		t.Fatal("no known failure was loaded")
	}
	return all, current
}

func library(t *testing.T) []*scenario.Scenario {
	t.Helper()
	built, err := scenario.Library(scenarios.Files())
	if err != nil {
		t.Fatal(err)
	}
	return built
}

// An entry whose case cannot run would never be found stale.
func TestKnownFailuresNameRealSteps(t *testing.T) {
	all, _ := knownFailures(t)
	built := library(t)
	for _, entry := range all {
		name, seen := entry.Engine+" "+entry.ID, entry.Seen
		for _, pattern := range entry.Scenarios {
			if !slices.ContainsFunc(
				built,
				func(s *scenario.Scenario) bool { ok, _ := path.Match(pattern, s.Name); return ok },
			) {
				t.Errorf("%s: no scenario matches %s", name, pattern)
			}
		}
		i := slices.IndexFunc(built, func(s *scenario.Scenario) bool { return s.Name == seen.Scenario })
		if i < 0 || seen.Step < 1 || seen.Step > len(built[i].Steps) {
			t.Errorf("%s: there is no step %d of %s", name, seen.Step, seen.Scenario)
			continue
		}
		step := built[i].Steps[seen.Step-1]
		if step.Operation == scenario.Race {
			step = step.Parts[0]
		}
		byEngine := step.IsWrite() || step.Operation == scenario.Read
		if !byEngine || (len(entry.Operations) > 0 && !slices.Contains(entry.Operations, step.Operation)) {
			t.Errorf("%s: step %d of %s is a %s", name, seen.Step, seen.Scenario, step.Operation)
		}
		for role := range seen.Roles {
			if role != "*" && !slices.Contains(built[i].Roles(), role) {
				t.Errorf("%s: %s has no role %s", name, seen.Scenario, role)
			}
		}
	}
}

func TestRemediesAreForKnownFailures(t *testing.T) {
	all, _ := knownFailures(t)
	for _, s := range library(t) {
		if s.Remedy == nil {
			continue
		}
		for _, id := range s.Remedy.For {
			if !slices.ContainsFunc(all, func(entry known.Entry) bool { return entry.ID == id }) {
				t.Errorf("%s is a remedy for %s, which no engine lists", s.Name, id)
			}
		}
	}
}
