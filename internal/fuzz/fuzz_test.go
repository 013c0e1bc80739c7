package fuzz

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
	"github.com/icetrial/icetrial/internal/vocab"
)

var undefinedDefault = regexp.MustCompile(`default: "?(NaN|-?Infinity)`)

func TestHistoriesLoadAndRepeat(t *testing.T) {
	generate := func(seed uint64, coverage *Coverage) Draft {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 1)), coverage: coverage, draft: Draft{Name: "x"}}
		g.pick = func(string, situation) string { return "a@1" }
		return g.history()
	}
	var covered Coverage
	for seed := range uint64(120) {
		draft := generate(seed, &covered)
		if _, err := draft.Case(); err != nil ||
			seed%20 == 0 && string(draft.YAML()) != string(generate(seed, &covered).YAML()) {
			t.Fatalf("seed %d: %v\n%s", seed, err, draft.YAML())
		}
		for i, step := range draft.Steps {
			if undefinedDefault.MatchString(step.Arguments) {
				t.Errorf("seed %d: the format cannot store %s", seed, step.Arguments)
			}
			covered.add(step.Operation, draft.features(i+1))
		}
	}
	for _, line := range strings.Split(covered.String(), "\n") {
		if strings.Contains(line, "; not") {
			t.Error(line)
		}
	}
	for _, kind := range vocab.Writes {
		if !slices.Contains(operations, string(kind)) {
			t.Errorf("no history can have %s", kind)
		}
	}
}

func TestAFaultThatIsKnownByItsScenarioIsToldByItsTrigger(t *testing.T) {
	entries := []known.Entry{
		{
			Engine:     "a",
			ID:         "dates",
			Outcome:    results.Wrong,
			Symptoms:   []results.Symptom{results.RowsLost},
			Operations: []string{"read"},
			Scenarios:  []string{"elsewhere"},
			Trigger:    known.Trigger{Types: []table.Kind{table.Date}},
		},
	}
	cell := results.Cell{Engine: "a@1", Step: 2, Operation: "read", Outcome: results.Wrong, Symptom: results.RowsLost}
	for kind, want := range map[table.Kind]string{table.Date: "dates", table.Int: ""} {
		d := Draft{
			Name:    "x",
			Columns: []table.Column{{Name: "c", Type: table.Type{Kind: kind}}},
			Steps:   []Step{{Operation: "create"}, {Operation: "read"}},
		}
		if got := lookalike(entries, d, cell); got != want {
			t.Errorf("with a %s column it is taken for %q", kind, got)
		}
	}
}

func TestAStepThatShowsTwoKnownFaultsIsNotNew(t *testing.T) {
	cell := results.Cell{Engine: "a@1", Step: 1, Outcome: results.Corrupt, Symptom: results.BrokenRule}
	anywhere := known.Entry{Engine: "a", ID: "x", Outcome: cell.Outcome, Symptoms: []results.Symptom{cell.Symptom}}
	onV2 := anywhere
	anywhere.Rules, onV2.Rules = []string{"r"}, []string{"s"}
	onV2.Scenarios, onV2.Trigger.States = []string{"elsewhere"}, []string{vocab.OnV2}
	d := Draft{
		Name:    "x",
		Columns: []table.Column{{Name: "c", Type: table.Type{Kind: table.Int}}},
		Steps:   []Step{{Operation: "create"}, {Operation: "read"}},
	}
	for rules, want := range map[string]string{"r s": "x", "r s t": ""} {
		cell.Rules = strings.Fields(rules)
		if got := lookalike([]known.Entry{anywhere, onV2}, d, cell); got != want {
			t.Errorf("a step that breaks %s is taken for %q", rules, got)
		}
	}
}

func TestARefusalThatAKnownFaultCausesIsNotNew(t *testing.T) {
	cause := results.Cell{
		Engine:  "a@1",
		Outcome: results.Nonconforming,
		Symptom: results.BrokenRule,
		Rules:   []string{"r"},
		Known:   "odd-files",
	}
	entries := []known.Entry{{
		Engine: "a", ID: cause.Known, Outcome: cause.Outcome, Symptoms: []results.Symptom{cause.Symptom},
		Rules: cause.Rules, TripsOthers: true, TripsError: "odd file",
	}}
	for message, want := range map[string]string{"an odd file": "odd-files", "something else": ""} {
		refusal := results.Cell{Engine: "b@1", Outcome: results.Refused, Error: message}
		if got := trippedBy(entries, []results.Cell{cause}, &refusal); got != want {
			t.Errorf("%q is put down to %q", message, got)
		}
	}
}

func search(t *testing.T, entries []known.Entry, engines ...*trialtest.Engine) Failure {
	t.Helper()
	f := &Fuzzer{Seed: 1, Trial: trialtest.New(t).Options(engines...), Known: entries}
	columns := []table.Column{
		{Name: "id", Type: table.Type{Kind: table.Long}},
		{Name: "city", Type: table.Type{Kind: table.String}},
	}
	runbook := []LikeStep{{Engine: engines[0].Name, Operation: table.Upgrade}}
	f.Like = &Like{
		Tables: []LikeTable{{Columns: columns, Properties: scenario.ModeProperties("merge-on-read"), Runbook: runbook}},
	}
	for _, e := range engines {
		f.Like.Consumers = append(
			f.Like.Consumers,
			LikeConsumer{e.Name, []string{"read", "insert", "delete", "compact"}},
		)
	}
	var found Failure
	stop := errors.New("stop")
	for f.Histories < 60 {
		err := f.Next(t.Context(), func(failure Failure) error { found = failure; return stop })
		if errors.Is(err, stop) {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
	}
	t.Fatalf("nothing was found in %d cells, of which %d were inconclusive: %v", f.Judged, f.Inconclusive, f.Doubt)
	return found
}

func TestFindsAndShrinksAFaultBehindAKnownOne(t *testing.T) {
	refusal := known.Entry{
		Engine:   "shy",
		ID:       "no-deletes",
		Versions: []string{"1"},
		Outcome:  results.Refused,
		Symptoms: []results.Symptom{results.Error},
		Error:    "cannot delete",
	}
	found := search(
		t,
		[]known.Entry{refusal},
		&trialtest.Engine{
			Name: "good",
		},
		&trialtest.Engine{Name: "shy", Fault: trialtest.Refuses},
		&trialtest.Engine{Name: "bad", Fault: trialtest.ReturnsDeletedRow},
	)
	var operations []string
	for _, step := range found.Draft.Steps {
		operations = append(operations, step.Operation+step.Engine)
	}
	slices.Sort(operations)
	if want := []string{
		"create",
		"delete",
		"deletebad@1",
		"insert",
		"upgrade",
	}; found.Cell.Outcome != results.Corrupt ||
		!slices.Equal(operations, want) {
		t.Errorf("%+v\n%s", found.Cell, found.Draft.YAML())
	}
}

func TestALostRaceIsToldByTheStateThatItEnds(t *testing.T) {
	cell := results.Cell{
		Engine:    "a@1",
		Step:      3,
		Operation: "insert",
		Outcome:   results.Corrupt,
		Symptom:   results.RowsLost,
	}
	entries := []known.Entry{{
		Engine: "a", ID: "first", Outcome: cell.Outcome, Symptoms: []results.Symptom{cell.Symptom},
		Scenarios: []string{"elsewhere"},
		Trigger:   known.Trigger{States: []string{vocab.RowIDsUnassigned, vocab.KeepsRunning}},
	}}
	insert := Step{Operation: "insert", Arguments: "rows: [[1]]", Engine: "a@1"}
	for want, last := range map[string]Step{"first": {Operation: "race", parts: []Step{insert, insert}}, "": insert} {
		d := Draft{
			Name:    "x",
			Columns: []table.Column{{Name: "c", Type: table.Type{Kind: table.Int}}},
			Steps:   []Step{{Operation: "create"}, {Operation: "upgrade", Arguments: "to: 3"}, last},
		}
		if got := lookalike(entries, d, cell); got != want {
			t.Errorf("a %s is taken for %q", last.Operation, got)
		}
	}
}

func TestAColumnGoesWithItsChanges(t *testing.T) {
	for seed := range uint64(40) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 1)), coverage: &Coverage{}, draft: Draft{Name: "x"}}
		g.pick = func(string, situation) string { return "a@1" }
		d := g.history()
		for _, step := range d.Steps {
			changes := regexp.MustCompile(`-(column|default): \{name: ` + step.adds + `\b`)
			if shrunk := d.without(step.adds).YAML(); step.adds != "" && changes.Match(shrunk) {
				t.Fatalf("seed %d: %s is still changed:\n%s", seed, step.adds, shrunk)
			}
		}
	}
}

func TestAHistoryGoesOnWithoutTheStepsThatRestOnADroppedOne(t *testing.T) {
	d := Draft{
		Name:    "x",
		Columns: []table.Column{{Name: "c", Type: table.Type{Kind: table.Int}}},
		Steps: []Step{
			{Operation: "create"},
			{Operation: "read", Arguments: "where: {gone: 1}"},
			{Operation: "insert", Arguments: "rows: [[1]]"},
		},
	}
	if steps := d.sensible().Steps; len(steps) != 2 || steps[1].Operation != "insert" {
		t.Errorf("%+v", steps)
	}
}

func TestAMarkFollowsAnInsertOnMain(t *testing.T) {
	for branch, sensible := range map[string]bool{"": true, ", branch: b": false} {
		d := Draft{
			Name:    "x",
			Columns: []table.Column{{Name: "c", Type: table.Type{Kind: table.Int}}},
			Steps: []Step{
				{Operation: "create"},
				{Operation: "branch", Arguments: "name: b"},
				{Operation: "insert", Arguments: "rows: [[1]]" + branch},
				{Operation: "mark", Arguments: "name: m"},
			},
		}
		if _, err := situationAfter(d, len(d.Steps)); (err == nil) != sensible {
			t.Errorf("%q: %v", branch, err)
		}
	}
}
