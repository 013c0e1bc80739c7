//go:build integration

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/engines"
)

// withOwnEngine returns the flags for an engine in a folder that the build has
// never seen, and for a built-in one that writes its tables.
func withOwnEngine(t *testing.T, flaws string) []string {
	dir := filepath.Join(t.TempDir(), "my engine")
	if err := os.CopyFS(dir, os.DirFS("testdata/own-engine")); err != nil {
		t.Fatal(err)
	}
	config := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(
		config, []byte("format: 1\nengines:\n  own:\n    settings: {flaws: "+flaws+"}\n"), 0o600,
	); err != nil {
		t.Fatal(err)
	}
	registry, err := engines.Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, engine := range registry.All() {
		if engine.Driver == "adapter" && engine.Order > 0 {
			return []string{"--runtime=process", "--engines-dir", dir, "--config", config, "--engine", engine.Name}
		}
	}
	t.Fatal("no default engine has an adapter")
	return nil
}

func wantDepartures(t *testing.T, flaws string, rules ...string) {
	t.Helper()
	output, status := runStackCommand(
		t.Context(),
		append([]string{"check-adapter", "own"}, withOwnEngine(t, flaws)...)...)
	found := regexp.MustCompile(`(?m)^DEPARTS +(.*)`).FindAllStringSubmatch(output, -1)
	same := slices.EqualFunc(found, rules,
		func(line []string, rule string) bool { return strings.HasPrefix(line[1], rule) })
	if !same || status != min(len(rules), statusFindings) || strings.Contains(output, "no rows were written") {
		t.Errorf("want departures from %q; got status %d:\n%s", rules, status, output)
	}
}

func TestCheckAdapterPassesASoundAdapter(t *testing.T) { wantDepartures(t, "none") }

func TestCheckAdapterNamesEachFlaw(t *testing.T) {
	wantDepartures(
		t,
		"typo empty-is-null no-filter leak",
		"the engine's own error",
		"values come back",
		"a filter",
		"no answer holds a secret",
	)
}

func TestAnEngineInAUsersFolderRuns(t *testing.T) {
	scenario, out := filepath.Join(t.TempDir(), "s.yaml"), filepath.Join(t.TempDir(), "out")
	text := `name: own-reads
about: An engine from outside reads an upgraded table.
columns: [{name: id, type: long}]
steps:
  - create: {format-version: 2}
  - insert: {rows: [[1], [2]]}
  - upgrade: {to: 3}
  - read: {}
`
	if err := os.WriteFile(scenario, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	args := slices.Concat([]string{"run", "--scenario", scenario, "--out", out},
		withOwnEngine(t, "none"), []string{"--engine", "own"})
	output, status := runStackCommand(t.Context(), args...)
	var results struct {
		Cells []struct{ Engine, Operation, Outcome string }
	}
	data, _ := os.ReadFile(filepath.Join(out, "results.json"))
	_ = json.Unmarshal(data, &results)
	if !slices.Contains(results.Cells, struct{ Engine, Operation, Outcome string }{"own@0.12.0", "read", "ok"}) {
		t.Errorf("status %d, cells %v:\n%s", status, results.Cells, output)
	}
}
