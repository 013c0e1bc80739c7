//go:build integration && nightly

package e2e

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
	"github.com/icetrial/icetrial/scenarios"
)

var shard = flag.String("shard", "", "a type of catalog, or a measured ENGINE@VERSION, for TestShard")

// TestShard is one part of the nightly workflow's versions and catalogs.
func TestShard(t *testing.T) {
	switch {
	case *shard == "":
		t.Skip("make shard SHARD=NAME runs one; docs/contributing/nightly.md says which there are")
	case slices.Contains(vocab.CatalogTypes, *shard):
		r := run(t, 0, "--runtime=process", "--catalog-type="+*shard)
		r.check(t, want{scenario: "each-upgrader", step: 5, engine: "spark", outcomes: "ok"})
	default:
		checkVersion(t, *shard)
	}
}

// checkVersion repeats the scenarios in which an engine's faults were recorded. They must come out as measured.yaml
// says.
func checkVersion(t *testing.T, engine string) {
	name, version, _ := strings.Cut(engine, "@")
	entries, err := known.Load(name, os.DirFS("../engines/"+name))
	must(t, err)
	measured, err := known.LoadMeasured(name, os.DirFS("../engines/"+name))
	must(t, err)
	at := slices.IndexFunc(measured, func(m known.Measurement) bool { return m.Version == version })
	if at < 0 {
		t.Fatalf("%s is not in its measured.yaml", engine)
	}
	then := measured[at]
	catalog := vocab.REST
	for _, e := range entries {
		if slices.Contains(then.Shows, e.ID) && !e.ShowsOn(catalog) {
			catalog = e.Catalogs[0]
		}
	}
	entries = slices.DeleteFunc(entries, func(e known.Entry) bool {
		return !e.ShowsOn(catalog) || !slices.Contains(slices.Concat(then.Shows, then.Passes), e.ID)
	})
	args := []string{"run", "--runtime=process", "--no-rerun", "--catalog-type=" + catalog, "--out", t.TempDir()}
	args = append(args, versionFlags(t, engine, catalog, entries)...)
	r := start(t, command(t, args...))()
	if r.Results == nil {
		t.Fatalf("%q left no results:\n%s", args, r.stderr)
	}
	now := known.Measure(entries, r.Cells, engine)
	for _, e := range entries {
		shows, passes := slices.Contains(now.Shows, e.ID), slices.Contains(now.Passes, e.ID)
		if !e.Intermittent &&
			(shows != slices.Contains(then.Shows, e.ID) || passes != slices.Contains(then.Passes, e.ID)) {
			t.Errorf("%s is not as measured: it shows: %v, it passes: %v", e.ID, shows, passes)
		}
	}
	for _, c := range r.Cells {
		if c.Engine == engine &&
			(c.Outcome == results.Inconclusive || c.Outcome.Silent() && c.Known == "" && c.CausedBy == "") {
			t.Errorf("%s is %s, and not listed: %s%s", c.ID, c.Outcome, c.Error, c.Detail)
		}
	}
}

// versionFlags puts the engine in every role, with the partners that its faults were recorded with in theirs.
// Spark does the set-up, and Trino or iceberg-go what Spark cannot.
func versionFlags(t *testing.T, engine, catalog string, entries []known.Entry) (flags []string) {
	library, err := scenario.Library(scenarios.Files())
	must(t, err)
	add := func(flag string) {
		if !slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
	}
	use := func(name string) string {
		if name == vocab.EngineName(engine) {
			name = engine
		}
		add("--engine=" + name)
		return name
	}
	setUp := "spark"
	if catalog == vocab.REST {
		setUp = use(setUp)
	} else {
		// Here the engines write the metadata, and an old Spark would set up a table that is damaged already.
		add("--engine=" + setUp)
	}
	use("trino")
	use("iceberg-go")
	use(engine)
	for _, e := range entries {
		add("--scenario=" + e.Seen.Scenario)
		s := library[slices.IndexFunc(library, func(s *scenario.Scenario) bool { return s.Name == e.Seen.Scenario })]
		failing := append(s.Steps[e.Seen.Step-1].Writes(), scenario.Step{})[0].Role
		for _, role := range s.Roles() {
			switch partners := slices.Concat(e.Seen.Roles[role], e.Seen.Roles["*"]); {
			case role == failing:
				add("--role=" + role + "=" + engine)
			case len(partners) > 0:
				add("--role=" + role + "=" + use(partners[0]))
			default:
				add("--role=" + role + "=" + setUp)
			}
		}
	}
	return flags
}
