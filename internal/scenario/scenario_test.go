package scenario

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/scenarios"
)

const sample = `name: sample
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2}
  - insert: {rows: [[1, no], [2, 1.10], [3, null], [4, "null"]]}
  - delete: {where: {id: 1}}
    by: earlier
  - upgrade: {to: 3}
  - require: {deletion-vectors: 2, shared-puffins: 1}
  - read: {lineage: true}
  - add-column: {name: doc, type: variant}
  - read: {}
`

func parse(t *testing.T, text string) *Scenario {
	t.Helper()
	s, err := Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestValuesAreReadByTheirColumnsType(t *testing.T) {
	got := fmt.Sprint(parse(t, sample).Steps[1].Op.Rows)
	if got != `[["1","no"] ["2","1.10"] ["3",null] ["4","null"]]` {
		t.Error(got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := []byte{0xff, 0xfe}
	for _, b := range []byte(sample) {
		utf16 = append(utf16, b, 0)
	}
	for name, text := range map[string]string{
		"CRLF":      strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM":       "\ufeff" + sample,
		"UTF-16":    string(utf16),
		"markers":   "---\n" + sample + "...\n---\n",
		"anchors":   strings.NewReplacer("- {name: id,", "- &id {name: id,", "{name: city,", "{<<: *id, name: city,").Replace(sample),
		"bare read": strings.Replace(sample, "read: {}", "read:", 1),
	} {
		if !reflect.DeepEqual(parse(t, text), parse(t, sample)) {
			t.Errorf("%s gives another scenario", name)
		}
	}
	s := parse(t, strings.NewReplacer("sample", "試験", "city", "город", "earlier", "前").Replace(sample))
	if s.Name != "試験" ||
		s.Roles()[0] != "前" {
		t.Errorf("%+v", s)
	}
}

func TestFaultsNameFileLineCauseAndNearestWord(t *testing.T) {
	bomb := "a: &a [x,x,x,x,x,x,x,x,x,x]\n"
	for c := 'b'; c <= 'i'; c++ {
		bomb += fmt.Sprintf("%c: &%[1]c [%s]\n", c, strings.Repeat(fmt.Sprintf("*%c,", c-1), 10))
	}
	for _, test := range [][3]string{
		{"delete:", "delte:", `s.yaml:8: unknown operation "delte"; did you mean "delete"?`},
		{"columns:", "colums:", `s.yaml:2: unknown key "colums"; did you mean "columns"?`},
		{"{id: 1}", "{di: 1}", `s.yaml:8: unknown column "di"; did you mean "id"?`},
		{"{id: 1}", "{id: {gte: 1}}", `s.yaml:8: unknown comparison "gte"; did you mean "gt"?`},
		{"{id: 1}", "{id: [1, 2]}", `s.yaml:8: to match any of several values, write {id: {in: [...]}}`},
		{"{id: 1}", "{id: one}", `s.yaml:8: "one" is not a valid long: invalid syntax`},
		{"type: long", "type: bigint", `s.yaml:3: unknown type "bigint"; did you mean "long"?`},
		{"type: long", "type: decimal(10,2)", `s.yaml:3: type "decimal(10" is cut short`},
		{"[3, null]", "[3]", `s.yaml:7: a row needs 2 values`},
		{"deletion-vectors", "deletion-vector", `s.yaml:11: unknown key "deletion-vector"; did you mean "deletion-vectors"?`},
		{"  - create: {format-version: 2}\n", "", `s.yaml:6: insert needs a table`},
		{"  - upgrade: {to: 3}\n", "", `s.yaml:11: row lineage can be read only once the table is v3`},
		{"    by: earlier", "    read: {}", `s.yaml:9: a step has one operation`},
		{"    by: earlier", "\tby: earlier", `indent with spaces, not tabs`},
		{"read: {}", "read: {at: nowhere}", `s.yaml:14: unknown mark or branch "nowhere"`},
		{"{format-version: 2}", "{properties: {write.data.path: s3://theirs}}", `s.yaml:6: write.data.path would send files outside`},
		{"rows: [[1, no], [2, 1.10], [3, null], [4, \"null\"]]", "generate: {count: 2000000}", `s.yaml:7: expected a whole number from 1 to 1000000`},
		{"name: sample", "name: sample\nname: again", `s.yaml:2: key "name" is given twice`},
		{"name: sample", "name: sample\nformat: 2", `s.yaml:2: format "2": this icetrial reads scenario format 1 only`},
		{"name: sample", "name: caf\xe9", `save the file as UTF-8`},
		{"name: sample", "name: &a [*a]", `alias refers to itself`},
		{"name: sample", bomb, `once its aliases are expanded`},
		{"name: sample", "#" + strings.Repeat(" ", 5<<20), `larger than 4 MiB`},
		{sample, "", `s.yaml: the file is empty`},
	} {
		_, err := Parse("s.yaml", []byte(strings.Replace(sample, test[0], test[1], 1)))
		if err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%.40q: got %v, want %s", test[1], err, test[2])
		}
	}
}

func TestComparisonsOnWhichEnginesDifferAreRefused(t *testing.T) {
	for _, where := range []string{"{x: NaN}", "{x: {gt: 1}}", "{x: 0}"} {
		text := "name: x\ncolumns: [{name: x, type: double}]\nsteps: [create: {}, insert: {rows: [[.nan], [-0]]}, read: {where: " + where + "}]"
		if _, err := Parse("s.yaml", []byte(text)); err == nil {
			t.Errorf("%s was accepted", where)
		}
	}
}

func TestControlStaysAtV2(t *testing.T) {
	control := parse(t, strings.Replace(sample, "format-version: 2", "format-version: 1", 1)).Control()
	var operations []string
	for _, step := range control.Steps {
		operations = append(operations, step.Operation)
	}
	if !slices.Equal(operations, []string{"create", "insert", "delete", "", "require", "read", "", ""}) ||
		control.Steps[5].Lineage() ||
		control.Steps[0].Op.FormatVersion != 2 || fmt.Sprint(control.Steps[4].Require) != "map[position-deletes:1]" {
		t.Errorf("%q, %+v", operations, control.Steps[4])
	}
}

func TestFormat1StillLoadsWithEveryOperation(t *testing.T) {
	s, err := Load("testdata/format1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, operation := range Operations() {
		if !slices.ContainsFunc(s.Steps, func(step Step) bool {
			return step.Operation == operation ||
				slices.ContainsFunc(step.Parts, func(p Step) bool { return p.Operation == operation })
		}) {
			t.Errorf("the sample has no %s", operation)
		}
	}
}

func TestBuiltInScenarios(t *testing.T) {
	all, err := Library(scenarios.Files())
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, s := range all {
		if names[s.Name] || s.About == "" ||
			!slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Operation == Require }) {
			t.Errorf("%s needs a name of its own, an about and a require", s.Name)
		}
		names[s.Name] = true
	}
	if chosen, err := Select(all, []string{"races", "cached-reader", "testdata"}); err != nil || len(chosen) != 18 {
		t.Errorf("a tag, a name and a folder gave %d scenarios, %v", len(chosen), err)
	}
	if chosen, err := Select(all, []string{All}); err != nil || len(chosen) != len(all) {
		t.Errorf("all gave %d scenarios, %v", len(chosen), err)
	}
	if _, err := Select(all, []string{"each-upgrade"}); err == nil ||
		!strings.Contains(err.Error(), `did you mean "each-upgrader"`) {
		t.Error(err)
	}
}
