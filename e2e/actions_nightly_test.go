//go:build integration && nightly

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/icetrial/icetrial/internal/verdict"
)

// Each table but the first has one trouble of its own, and the last two share one more.
const mixedTeam = `tables: [sales.plain_1, sales.plain_2, sales.plain_3, sales.plain_4, sales.plain_5, sales.plain_6, sales.gone]
consumers:
  - {name: etl, engine: iceberg-go, does: [insert], owner: data-eng}
  - {name: loader, engine: duckdb, does: [insert], owner: ingest, tables: [sales.plain_2]}
  - {name: notebooks, engine: pyiceberg@0.8.1, does: [read], owner: science, tables: [sales.plain_3]}
  - {name: features, engine: pyiceberg, does: [read, insert], owner: ml, tables: [sales.plain_4]}
  - {name: finance, engine: snowflake, does: [read], owner: finance, tables: [sales.plain_5, sales.plain_6]}
  - {name: mystery, engine: unknown, does: [read], tables: [sales.plain_6]}
`

func TestEachActionDoesWhatItPromises(t *testing.T) {
	source, _ := teamLake(t, copiesOf(t, map[string]int{"plain": 6}), "iceberg-go")
	inventory := source + "needs: [deletion-vectors]\n" + mixedTeam
	mixed := rehearse(t, 1, inventory, "--values")
	t.Log(mixed.stdout)
	mixed.isValid(t)
	var got []string
	for _, table := range mixed.Tables {
		got = append(got, table.Verdict.Label())
	}
	if want := "GO NO-GO NO-GO NO-GO INCOMPLETE INCOMPLETE INCOMPLETE"; strings.Join(got, " ") != want {
		t.Fatalf("want %s, got %s", want, got)
	}
	printed := printedFixes(mixed.stdout)
	if len(printed) != len(mixed.Actions) {
		t.Fatalf("%d actions are printed, and verdict.json has %d", len(printed), len(mixed.Actions))
	}
	t.Run("the pages", mixed.showsItsActions)

	var all []printedEdit
	for i, action := range mixed.Actions {
		if len(printed[i]) == 0 {
			t.Fatalf("action %d gives no change that can be made here", i+1)
		}
		all = append(all, printed[i][0]...)
		for way, edits := range printed[i] {
			t.Run(fmt.Sprintf("action %d, way %d", i+1, way+1), func(t *testing.T) {
				keepsItsPromise(t, mixed, action,
					edited(t, inventory, edits, append(slices.Clip(action.Tables), "sales.plain_1")))
			})
		}
	}
	t.Run("all of them give GO", func(t *testing.T) {
		approved := rehearse(t, 0, edited(t, inventory, all, nil))
		approved.isValid(t)
		approved.showsAGoWithWaivers(t)
	})
}

// The mixed team's actions change engines, operations and waivers. These teams get the other kinds of edit.
func TestEachOtherKindOfEditGivesGo(t *testing.T) {
	lake, _ := teamLake(t, os.DirFS("testdata/tables"), "spark", "trino")
	unretired, _, _ := strings.Cut(lake, "retired:")
	const oneWriter = "consumers:\n  - {name: etl, engine: iceberg-go, does: [insert]}\n"
	const cannotUpgrade = "tables: [sales.plain]\nupgrade-by: job\nconsumers:\n  - {name: job, engine: pyiceberg, does: [read]}\n"
	for key, inventory := range map[string]string{
		"avoids":        lake + inCorpus(t, "date-default"),
		"remedies":      lake + inCorpus(t, "first-commit"),
		"keeps-running": lake + inCorpus(t, "running-stream"),
		"retired":       unretired + "tables: [sales.plain]\n" + oneWriter,
		"budget":        lake + "tables: [sales.two_files]\nbudget: {files: 1}\n" + oneWriter,
		"upgrade-by":    lake + cannotUpgrade + "  - {name: report, engine: iceberg-go, does: [read]}\n",
		"consumers":     lake + cannotUpgrade,
	} {
		t.Run(key, func(t *testing.T) {
			before := start(t, command(t, "rehearse", saved(t, "inventory.yaml", inventory), "--runtime=process"))()
			var edits []printedEdit
			for _, ways := range printedFixes(before.stdout) {
				if at := slices.IndexFunc(ways, func(way []printedEdit) bool {
					return strings.HasPrefix(way[0].code, key+":")
				}); at >= 0 {
					edits = append(edits, ways[at]...)
				}
			}
			if before.status == 0 || len(edits) == 0 {
				t.Fatalf("status %d, and no such edit:\n%s%s", before.status, before.stdout, before.stderr)
			}
			rehearse(t, 0, edited(t, inventory, edits, nil))
		})
	}
}

// keepsItsPromise rehearses after one change. Its items must be gone, and only the other actions' may be left.
func keepsItsPromise(t *testing.T, before rehearsed, action verdict.Action, inventory string) {
	status := 0
	if len(action.With) > 0 {
		status = 3
	}
	for _, table := range rehearse(t, status, inventory).Tables {
		blocked := slices.Contains(action.Tables, table.Name) && !slices.Contains(action.Unblocks, table.Name)
		if blocked == (table.Verdict == verdict.Go) {
			t.Errorf("%s is %s", table.Name, table.Verdict.Label())
		}
		for _, item := range table.Items {
			isAnothers := func(n int) bool { return slices.Contains(before.Actions[n-1].Items, item.ID) }
			if item.Allows() != verdict.Go && !slices.ContainsFunc(action.With, isAnothers) {
				t.Errorf("%s has %s: %s", table.Name, item.ID, item.Summary)
			}
		}
	}
}

func (r rehearsed) isValid(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../schemas/verdict.schema.json")
	must(t, err)
	data, err := os.ReadFile(filepath.Join(r.dir, verdict.FileName))
	must(t, err)
	decoded, err := jsonschema.UnmarshalJSON(strings.NewReader(string(data)))
	must(t, err)
	must(t, schema.Validate(decoded))
}

// printedEdit is a line of the terminal, such as "In consumer etl, set `engine: trino@483`".
type printedEdit struct{ place, verb, removedFrom, code string }

var (
	editLine = regexp.MustCompile("In (.+), (set|add|remove from (\\S+):) `(.*)`$")
	// filledIn is all that the user adds to what is printed.
	filledIn = strings.NewReplacer("NAME", "Ada", "REASON", "The vendor tested it.", "ENGINE@VERSION", "duckdb")
)

// printedFixes reads each action's ways from the terminal. It leaves out those that take more than an edit: with none,
// or with a probe of a hosted platform.
func printedFixes(stdout string) (actions [][][]printedEdit) {
	_, list, _ := strings.Cut(stdout, "\nWhat to do\n")
	for _, action := range regexp.MustCompile(`(?m)^\d+\. `).Split(list, -1)[1:] {
		var ways [][]printedEdit
		for way := range strings.SplitSeq(action, "\n   Or ") {
			var edits []printedEdit
			for line := range strings.SplitSeq(way, "\n") {
				if m := editLine.FindStringSubmatch(line); m != nil {
					edits = append(edits, printedEdit{m[1], m[2], m[3], filledIn.Replace(m[4])})
				}
			}
			if len(edits) > 0 && !strings.Contains(way, "[FOLDER]") {
				ways = append(ways, edits)
			}
		}
		actions = append(actions, ways)
	}
	return actions
}

// edited returns an inventory after some edits, and with only some of its tables, if any are given.
func edited(t *testing.T, inventory string, edits []printedEdit, only []string) string {
	var root map[string]any
	must(t, yaml.Unmarshal([]byte(inventory), &root))
	for _, e := range edits {
		at := root
		for _, c := range root["consumers"].([]any) {
			if c := c.(map[string]any); e.place == fmt.Sprint("consumer ", c["name"]) {
				at = c
			}
		}
		e.apply(t, at)
	}
	root["tables"] = slices.DeleteFunc(root["tables"].([]any), func(name any) bool {
		return only != nil && !slices.Contains(only, name.(string))
	})
	data, err := yaml.Marshal(root)
	must(t, err)
	return strings.ReplaceAll(string(data), "T00:00:00Z", "") // this library takes a date for a time
}

func (e printedEdit) apply(t *testing.T, at map[string]any) {
	if e.removedFrom != "" {
		var gone []any
		must(t, yaml.Unmarshal([]byte("["+e.code+"]"), &gone))
		at[e.removedFrom] = slices.DeleteFunc(at[e.removedFrom].([]any), func(entry any) bool {
			if consumer, is := entry.(map[string]any); is {
				entry = consumer["name"]
			}
			return slices.Contains(gone, entry)
		})
		return
	}
	var line map[string]any
	must(t, yaml.Unmarshal([]byte(e.code), &line))
	for key, value := range line {
		if list, _ := at[key].([]any); e.verb == "add" {
			line[key] = append(list, value.([]any)...)
		}
	}
	maps.Copy(at, line)
}
