package known

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// format1 is a stored sample with every key. It must load unchanged in every later release.
const format1 = `format: 1
failures:
  - id: forgets
    about: It forgets.
    versions: [1.10, "2.*"]
    outcome: corrupt
    symptom: rows-returned
    operations: [delete]
    rules: [dv-kept]
    format-versions: [3]
    scenarios: ["shared-*"]
    steps: [7]
    roles: {earlier: [a, b@1]}
    seen: {scenario: shared-delete, step: 7, roles: {earlier: a}}
    intermittent: false
    trips-others: false
  - {id: sloppy, about: It is sloppy., versions: "*", outcome: nonconforming, symptom: broken-rule, rules: header, seen: {scenario: x, step: 1}}
  - {id: shy, about: It is shy., versions: "*", outcome: refused, symptom: error, error: "^Shy: v\\d", seen: {scenario: x, step: 1}}
`

func load(text string) ([]Entry, error) {
	return Load("e", fstest.MapFS{FileName: {Data: []byte(text)}})
}

func TestOnlyTheSameFailureIsExcused(t *testing.T) {
	entries, err := load(format1)
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		change func(*results.Cell)
		want   string
	}{
		"as recorded":          {func(*results.Cell) {}, "forgets"},
		"a version by pattern": {func(c *results.Cell) { c.Engine = "e@2.5" }, "forgets"},
		"with a known rule":    {func(c *results.Cell) { c.Rules = []string{"dv-kept", "header"} }, "forgets"},
		"with a new rule":      {func(c *results.Cell) { c.Rules = []string{"dv-kept", "other"} }, ""},
		"without its rule":     {func(c *results.Cell) { c.Rules = []string{"header"} }, ""},
		"another version":      {func(c *results.Cell) { c.Engine = "e@1.1" }, ""},
		"another engine":       {func(c *results.Cell) { c.Engine = "f@1.10" }, ""},
		"another symptom":      {func(c *results.Cell) { c.Symptom = results.RowsLost }, ""},
		"another operation":    {func(c *results.Cell) { c.Operation = "merge" }, ""},
		"another scenario":     {func(c *results.Cell) { c.Scenario = "plain" }, ""},
		"another step":         {func(c *results.Cell) { c.Step = 8 }, ""},
		"another role":         {func(c *results.Cell) { c.Roles["earlier"] = "b@2" }, ""},
		"on v2":                {func(c *results.Cell) { c.FormatVersion = 2 }, ""},
		"a known error": {func(c *results.Cell) {
			c.Outcome, c.Symptom, c.Rules, c.Error = results.Refused, results.Error, nil, "Shy: v3"
		}, "shy"},
		"another error": {func(c *results.Cell) {
			c.Outcome, c.Symptom, c.Rules, c.Error = results.Refused, results.Error, nil, "Bold: v3"
		}, ""},
	} {
		cell := results.Cell{
			Scenario:      "shared-delete",
			Roles:         vocab.Roles{"earlier": "a@9"},
			Step:          7,
			Operation:     "delete",
			Engine:        "e@1.10",
			FormatVersion: 3,
			Outcome:       results.Corrupt,
			Symptom:       results.RowsReturned,
			Rules:         []string{"dv-kept"},
		}
		test.change(&cell)
		got := ""
		if entry := Match(entries, &cell); entry != nil {
			got = entry.ID
		}
		if got != test.want {
			t.Errorf("%s: excused by %q", name, got)
		}
	}
}

func TestLooseOrFaultyEntriesAreRefused(t *testing.T) {
	for _, test := range [][3]string{
		{"outcome: corrupt", "outcome: corupt", `e/known.yaml:3: unknown failing outcome "corupt"; did you mean "corrupt"?`},
		{"outcome: corrupt", "outcome: ok", "unknown failing outcome"},
		{"rules: header, ", "", "needs `rules`"},
		{`error: "^Shy: v\\d", `, "", "needs `error`"},
		{`"^Shy`, `"(Shy`, "missing closing"},
		{"format: 1", "format: 2", "format 1 only"},
	} {
		_, err := load(strings.Replace(format1, test[0], test[1], 1))
		if err == nil ||
			!strings.Contains(err.Error(), test[2]) {
			t.Errorf("%q: %v", test[1], err)
		}
	}
}

func TestAnEntryCanPinTheRowsThatDiffer(t *testing.T) {
	entries, err := load(strings.Replace(format1, "    steps: [7]", "    rows: {unexpected: [1, 11]}", 1))
	if err != nil {
		t.Fatal(err)
	}
	rows := func(id string) []table.Row { return []table.Row{{table.Text(id), table.Text("Oslo")}} }
	for name, c := range map[string]struct {
		change  func(*results.Cell)
		excused bool
	}{
		"a pinned row":             {func(*results.Cell) {}, true},
		"another row":              {func(c *results.Cell) { c.Unexpected = rows("2") }, false},
		"a pinned row is missing":  {func(c *results.Cell) { c.Missing, c.MissingCount = rows("1"), 1 }, false},
		"more rows than are shown": {func(c *results.Cell) { c.UnexpectedCount = 30 }, false},
	} {
		cell := results.Cell{
			Scenario: "shared-delete", Roles: vocab.Roles{"earlier": "a@9"}, Operation: "delete", Engine: "e@1.10",
			FormatVersion: 3, Outcome: results.Corrupt, Symptom: results.RowsReturned, Rules: []string{"dv-kept"},
			Unexpected: rows("11"), UnexpectedCount: 1,
		}
		c.change(&cell)
		if excused := Match(entries, &cell) != nil; excused != c.excused {
			t.Errorf("%s: excused is %t", name, excused)
		}
	}
}

func TestABrokenRuleExcusesOnlyTheErrorsThatItIsKnownToCause(t *testing.T) {
	entries, err := load(
		strings.Replace(format1, "rules: header, ", "rules: header, trips-others: true, trips-error: header, ", 1),
	)
	if err != nil {
		t.Fatal(err)
	}
	cause := &results.Cell{
		Engine:  "e@1",
		Outcome: results.Nonconforming,
		Symptom: results.BrokenRule,
		Rules:   []string{"header"},
	}
	if !Trips(entries, cause, &results.Cell{Error: "bad header"}) ||
		Trips(entries, cause, &results.Cell{Error: "no vectors"}) {
		t.Error("the pattern does not decide")
	}
}

func TestEachPartOfATriggerCanRuleAFaultOut(t *testing.T) {
	const trigger = "    trigger: {types: [variant], within: [map], states: [shared-puffins], written-by: {a: [merge]}}"
	entries, err := load(strings.Replace(format1, "    steps: [7]", trigger, 1))
	if err != nil {
		t.Fatal(err)
	}
	for want, change := range map[string]func(*Situation){
		"":                        func(s *Situation) { s.Writers = map[string][]string{"": {"merge"}} },
		"does not declare delete": func(s *Situation) { s.Does = []string{"read"} },
		"no variant column":       func(s *Situation) { s.Types = s.Types[1:] },
		"no map column":           func(s *Situation) { s.Types = s.Types[:1] },
		"state shared-puffins":    func(s *Situation) { s.States = nil },
		"comes from a":            func(s *Situation) { s.Writers = map[string][]string{"a": {"insert"}, "b": {"merge"}} },
	} {
		s := Situation{
			Does: []string{
				"delete",
			},
			Types:   []table.Kind{table.Variant, table.Map},
			States:  []string{vocab.SharedPuffins},
			Writers: map[string][]string{"a": {"merge"}},
		}
		change(&s)
		if got := entries[0].Holds(s); got != (want == "") {
			t.Errorf("%q: got %v", want, got)
		}
	}
	if _, err := load(
		strings.Replace(format1, "    steps: [7]", "    trigger: {states: shared-puffin}", 1),
	); err == nil {
		t.Error("a misspelt state was accepted")
	}
}

func TestAnOperationThatLeavesTheSameFilesMeetsATrigger(t *testing.T) {
	inserts := Trigger{WrittenBy: map[string][]string{"a": {"insert"}}}
	for operation, want := range map[string]bool{"overwrite": true, "replace": true, "compact": true, "truncate": false, "tag": false} {
		if got := inserts.isWritten(Situation{Writers: map[string][]string{"a": {operation}}}); got != want {
			t.Errorf("%s: %v", operation, got)
		}
	}
}
