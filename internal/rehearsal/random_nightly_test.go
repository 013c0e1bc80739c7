//go:build integration && nightly

package rehearsal

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fuzz"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/values"
	"github.com/icetrial/icetrial/internal/verdict"
)

var firstSeed = flag.Uint64("seed", 1, "the seed of the first random team")

// randomTeams is how many are drawn, and historiesPerTeam how many histories follow each GO.
const randomTeams, historiesPerTeam = 32, 10

// The fuzzer shares no code with the search that chooses a step, a row or a state, so it checks the search's GO.
func TestNoRandomHistoryContradictsAGo(t *testing.T) {
	b := newBench(t, "spark", "trino", "duckdb", "pyiceberg", "iceberg-go")
	for i := range randomTeams {
		seed := *firstSeed + uint64(i)
		if !inShard(t, i) {
			continue
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 28))
			inv, build := b.randomTeam(random), b.randomTable(t, random)
			d := b.rehearse(t, inv, build)
			d.checkWitnesses(t)
			t.Logf(
				"%s in %d moves: %v, %v: %s",
				d.Verdict.Verdict, d.Tables[0].Moves, inv.Needs, d.Tables[0].Consumers, d.Summary,
			)
			if d.Verdict.Verdict == verdict.NoGo {
				b.replayWitness(t, d, d.Tables[0].Items[0], build)
			}
			if d.Verdict.Verdict != verdict.Go {
				return
			}
			r, _ := b.prepare(t, inv, build)
			f := &fuzz.Fuzzer{Seed: seed, Trial: b.Trial, Like: r.like(r.Subjects), NewInV3: true}
			f.Trial.Participants = slices.DeleteFunc(slices.Clone(b.Participants), func(p harness.Participant) bool {
				return p.Name != "spark" &&
					!slices.ContainsFunc(inv.Consumers, func(c inventory.Consumer) bool { return c.Engine == p.ID() })
			})
			for range historiesPerTeam {
				must(t, f.Next(t.Context(), func(found fuzz.Failure) error {
					t.Errorf("%s: %s\n%s", judge.Summary(&found.Cell), found.Cell.Error, found.Draft.YAML())
					return nil
				}))
			}
			if t.Logf("%d cells judged", f.Judged); f.Judged == 0 {
				t.Error(f.Doubt)
			}
		})
	}
}

// randomTeam has a writer, most often on an engine that can get GO, and one or two other consumers.
func (b *bench) randomTeam(random *rand.Rand) *inventory.Inventory {
	some := func(n int, words string) (chosen []string) {
		all := strings.Fields(words)
		for _, i := range random.Perm(len(all))[:n] {
			chosen = lists.Union(chosen, all[i])
		}
		return chosen
	}
	const writes = "insert delete delete update merge overwrite compact expire-snapshots rewrite-manifests " +
		"add-column widen-column drop-column rename-column repartition rollback"
	inv := &inventory.Inventory{Budget: inventory.DefaultBudget, UpgradeBy: "job1"}
	inv.Needs = some(1, "deletion-vectors deletion-vectors deletion-vectors row-lineage default-values")
	add := func(engines string, does []string) {
		name := fmt.Sprint("job", len(inv.Consumers)+1)
		inv.Consumers = append(
			inv.Consumers,
			inventory.Consumer{Name: name, Engine: b.id(some(1, engines)[0]), Does: does},
		)
	}
	add("spark trino", some(1+random.IntN(3), writes))
	add(
		"spark trino duckdb duckdb pyiceberg iceberg-go",
		lists.Union([]string{"read"}, some(1, "read read time-travel")...),
	)
	if random.IntN(2) == 0 {
		add("spark spark trino trino duckdb iceberg-go", some(1, "insert insert delete compact"))
	}
	return inv
}

// randomTable returns the steps that make a v2 table with two more columns than its key, and perhaps partitions and
// deletes.
func (b *bench) randomTable(t *testing.T, random *rand.Rand) []scenario.Step {
	oneOf := func(words string) string { all := strings.Fields(words); return all[random.IntN(len(all))] }
	const kinds = "int string double decimal(9,2) date timestamptz boolean binary list<int> struct<k:int,v:string>"
	text := fmt.Sprintf(`name: random
about: A random table.
columns: [{name: id, type: long}, {name: a, type: %q}, {name: b, type: %q}]
partition-by: [%s]
steps:
  - create: {format-version: 2, mode: %s}
  - insert: {rows: []}
  - insert: {rows: []}
  - delete: {where: {id: %s}}
`, oneOf("int string date"), oneOf(kinds), strings.Trim(oneOf(`- - a "bucket(2,id)"`), "-"), oneOf("copy-on-write merge-on-read"), oneOf("1 2 6"))
	s, err := scenario.Parse("random", []byte(strings.ReplaceAll(text, "rows: []", "rows: [[1, null, null]]")))
	must(t, err)
	columns := s.Steps[0].Op.Columns
	for step, first := range map[int]int{1: 1, 2: 5} {
		s.Steps[step].Op.Rows = nil
		for n := first; n < first+4; n++ {
			row := table.Row{
				table.Text(fmt.Sprint(n)),
				values.Sample(columns[1].Type, 1+n%2),
				values.Sample(columns[2].Type, n),
			}
			s.Steps[step].Op.Rows = append(s.Steps[step].Op.Rows, row)
		}
	}
	s.Steps[3].Engines = []string{b.id(oneOf("spark trino"))}
	return s.Steps
}
