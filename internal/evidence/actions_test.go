package evidence

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
)

// brief gives each action as its owner, its edits and the tables that it unblocks.
func brief(actions []verdict.Action) string {
	var all []string
	for _, a := range actions {
		text := a.Owner + ":"
		for _, e := range a.Edits {
			text += " " + strings.Join(strings.Fields(fmt.Sprint(e.Op, " ", e.Consumer, e.Under, " ", e.Line())), " ")
		}
		all = append(all, fmt.Sprint(text, " -> ", a.Unblocks))
	}
	return strings.Join(all, "\n")
}

func TestEachCauseGetsOneActionWithItsExactChange(t *testing.T) {
	byEraser := []inventory.Commits{{Engines: []string{"b"}, Version: "1", Operations: []string{"delete"}, Count: 1}}
	fixed := known.Measurement{Version: "3", Passes: []string{"loses"}}
	for want, change := range map[string]func(made){
		"": func(made) {},
		"privacy: set eraser engine: b@3 -> [sales.orders]": func(m made) { m.failKnown(fixed) },
		"privacy: set eraser engine: b@3 add retired: [b@1] -> [sales.orders]": func(m made) {
			m.failKnown(fixed)
			m.Tables[0].Commits = byEraser
		},
		"privacy: remove consumers: [eraser] add retired: [b@1] -> [sales.orders]": func(m made) {
			m.fail(first, "")
			m.Tables[0].Commits = byEraser
		},
		"privacy: remove eraser does: [delete] -> [sales.orders]": func(m made) {
			m.Inventory.Consumers[2].Does = []string{"read", "delete"}
			m.add(second, 2, "read", "all")
			m.fail(first, history.Refusal)
		},
		"privacy: add eraser avoids: [one-file] -> [sales.orders]": func(m made) {
			m.fail(first, "")
			m.trial(first).Move.Choice = true
		},
		"privacy: set eraser keeps-running: false -> [sales.orders]": func(m made) {
			m.fail(first, "")
			m.trial(first).Move.Cached = true
		},
		"privacy: set upgrade-by: eraser -> [sales.orders]": func(m made) {
			m.fail(upgrade, history.Refusal)
			m.Tables[0].Search = record.Search{
				Trials:       m.Tables[0].Search.Trials[:1],
				Alternatives: []record.Alternative{{Trial: m.trial(upgrade).Name, By: "eraser", Helps: true}},
			}
		},
		"the catalog's administrator: set source.catalog scratch: NAMESPACE -> [sales.orders]": func(m made) {
			m.Catalog = record.Catalog{}
		},
		"whoever runs the rehearsal: set budget: {files: 9} -> [sales.orders]": func(m made) {
			m.Tables[0].Gaps, m.Tables[0].Budget = []record.Gap{{ID: "sample"}}, &inventory.Budget{Files: 9}
		},
		"the table's owner: add consumers: [{name: NAME, engine: c, does: [delete, insert]}] -> [sales.orders]": func(m made) {
			inserts := inventory.Commits{Engines: []string{"c"}, Operations: []string{"insert"}, Count: 1}
			m.Tables[0].Commits = append(slices.Clip(stray), inserts)
		},
		"whoever runs the rehearsal: -> [sales.orders]": func(m made) { m.Tables[0].Finished = false },
	} {
		m := newMade()
		m.Inventory.Consumers[2].Owner = "privacy"
		change(m)
		if v, _ := Decide(m.Record, m.h); brief(v.Actions) != want {
			t.Errorf("want %s\n got %s\n%+v", want, brief(v.Actions), v.Actions)
		}
	}
}

func TestTheActionThatUnblocksMostComesFirst(t *testing.T) {
	m := newMade()
	gap := func(id string) verdict.Item { return verdict.Item{ID: id, Cause: id, Kind: verdict.NotTested} }
	on := func(name string, items ...verdict.Item) explain.Standing {
		return explain.Standing{Name: name, Inventory: m.Inventory, Open: items}
	}
	alias, audit := gap("alias"), gap("audit")
	tables := []explain.Standing{on("a", alias, audit), on("b", audit), on("c", audit), on("d", alias), on("e")}
	var got []string
	for _, a := range explain.Actions(m.Record, tables, m.h.Header.Run.Started) {
		got = append(got, fmt.Sprint(a.Items, a.Tables, a.Unblocks, a.With))
	}
	if want := []string{"[audit] [a b c] [b c] [2]", "[alias] [a d] [d] [1]"}; !slices.Equal(got, want) {
		t.Errorf("want %q, got %q", want, got)
	}
}

func TestOnlyEvidenceWithValuesShowsTheRows(t *testing.T) {
	for _, values := range []bool{false, true} {
		m := newMade()
		m.Values = values
		m.fail(first, "").Diff = &history.Diff{Unexpected: []table.Row{{table.Text("Oslo")}}, UnexpectedCount: 1}
		v, _ := Decide(m.Record, m.h)
		item := v.Tables[0].Items[0]
		told := strings.Join(slices.Concat(explain.Story(item), explain.Notes(item)), " ")
		want := "a@1 upgrades the table to v3. eraser deletes rows (one-file)."
		if values {
			want += ` Should not be there: ["Oslo"]`
		}
		if told != want {
			t.Errorf("want %s\n got %s", want, told)
		}
	}
}

func TestTheRunbookCountsOnceInEachEngineAndNeverAHugeTable(t *testing.T) {
	for rows, want := range map[int64]int{1000: 4, 1_000_000_000: 0} {
		m := newMade()
		m.Tables[0].Profile.Data.Rows = rows
		m.Inventory.Consumers[2].Does = []string{"read", "delete"}
		v, _ := Decide(m.Record, m.h)
		others := func(s verdict.Step) bool { return !strings.Contains(s.Text, "row count") }
		if counts := slices.DeleteFunc(v.Tables[0].Runbook, others); len(counts) != want {
			t.Errorf("%d rows: %+v", rows, counts)
		}
	}
}
