package probe

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/column"
	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func request(write table.OpKind) Request {
	p := must(
		platform.FromYAML(
			must(
				yamlfile.Parse(
					"p.yaml",
					[]byte("{format: 1, name: p, title: P, as-of: 2026-01-01, dialect: {row-id: _row_id}}"),
				),
			),
		),
	)
	return Request{
		Engine:  "p",
		Dialect: p.Dialect,
		Table:   "s.t",
		Name:    []string{"s", "t"},
		CopyOf:  "real.t",
		Write:   write,
	}
}

// orders is an upgraded table of one file, whose second row a vector deletes.
type orders struct {
	*laketest.Table
	data, vector *laketest.File
}

func newOrders(t *testing.T) orders {
	b := laketest.New(t, 2, "id long", "city string")
	data := b.Data(`{"id":-10,"city":"Oslo"}`, `{"id":20,"city":"Lisbon"}`, `{"id":10003}`, `{"id":40,"city":"Oslo"}`)
	b.Append(data)
	b.Upgrade()
	vector := b.Vector(data.At(1))
	b.Delete(vector)
	return orders{b, data, vector}
}

func planOf(t *testing.T, b *laketest.Table, write table.OpKind) *Probe {
	t.Helper()
	p, err := New(t.Context(), b.Load(), request(write))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := p.Save(dir); err != nil {
		t.Fatal(err)
	}
	return must(ReadPlan(dir))
}

func word(p *Probe, q Query, numbers []int64) string {
	return fmt.Sprintf("icetrial_%s_%s_%s_end", p.ID, q.Name,
		strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", "_"))
}

func TestTheAnswersAreThoseWorkedOutByHand(t *testing.T) {
	p := planOf(t, newOrders(t).Table, "")
	got := map[string]string{}
	for _, q := range p.Queries {
		got[q.Name] = fmt.Sprint(q.Want, q.Ignoring["deletion-vectors"])
	}
	delete(got, "rows")
	want := map[string]string{
		"count":    "[3] [4]",
		"columns1": "[3 80 2 8] [4 100 3 14]",
		"filter":   "[2 70] [3 90]",
		"lineage":  "[5] [6]",
	}
	if !reflect.DeepEqual(got, want) || !p.Upgraded ||
		!slices.Equal(p.Exercises, []string{"deletion-vectors", "row-lineage"}) {
		t.Errorf("got %v, %+v", got, p.Subject)
	}
}

func TestTheHashOfWholeRowsSeesWhatSumsOfColumnsMiss(t *testing.T) {
	plan := func(cities ...string) *Probe {
		b, r := laketest.New(t, 3, "id long", "city string", "tags list<int>"), request("")
		b.Append(b.Data(`{"id":1,"city":"`+cities[0]+`"}`, `{"id":2,"city":"`+cities[1]+`"}`))
		r.Dialect.Numbers = map[table.Kind]string{table.String: "DIGEST({})"}
		return must(New(t.Context(), b.Load(), r))
	}
	p, swapped := plan("Oslo", "Lima"), plan("Lima", "Oslo")
	judge := func(change func(*Query)) Check {
		answers := p.Answers()
		for _, q := range swapped.Queries {
			change(&q)
			if err := answers.Add("x", strings.NewReader(word(p, q, q.Want))); err != nil {
				t.Fatal(err)
			}
		}
		return answers.Judge("file", time.Now()).Worst()
	}
	if c := judge(func(*Query) {}); c.Name != "rows" || c.Outcome != results.Wrong ||
		!slices.Equal(p.Unseen, []string{"tags"}) {
		t.Errorf("swapped values: %+v, with %q unseen", c, p.Unseen)
	}
	if c := judge(func(q *Query) { q.Want[0] += int64(q.Controls) }); c.Outcome != results.Inconclusive {
		t.Errorf("a template that is wrong for a constant: %+v", c)
	}
}

func TestAFeatureCountsOnlyWhereIgnoringItShows(t *testing.T) {
	build := func(rows ...string) (*laketest.Table, *laketest.File) {
		b := laketest.New(t, 3, "id long", "x double")
		data := b.Data(rows...)
		b.Append(data)
		return b, data
	}
	withDefault := func(b *laketest.Table) {
		field := b.Field("tier int")
		field["initial-default"] = 7
		b.SetSchema(append(b.Fields(), field)...)
		b.Save()
	}
	exercises := func(name string, b *laketest.Table, want ...string) {
		t.Helper()
		r := request("")
		r.Dialect.RowID = ""
		if got := must(New(t.Context(), b.Load(), r)).Exercises; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	b, data := build(`{"id":1}`, `{"id":2}`)
	exercises("no vector", b)
	vector := b.Vector(data.At(0))
	b.Delete(vector)
	exercises("a vector", b, "deletion-vectors")
	b.Delete(b.EqualityDeletes([]int{1}, `{"id":1}`))
	exercises("two deletes of one row hide each other", b)
	withDefault(b)
	exercises("a default", b, "initial-defaults")
	b.Commit(
		laketest.Commit{
			Operation: "replace",
			Add:       []*laketest.File{b.Data(`{"id":2,"tier":7,"_row_id":1,"_last_updated_sequence_number":1}`)},
			Remove:    []*laketest.File{data, vector},
		},
	)
	exercises("compaction has applied both", b)

	b, data = build(`{"id":1,"x":1}`, `{"id":1,"x":2}`)
	b.Delete(b.Vector(data.At(0)))
	exercises("no sum tells the rows apart", b)
	b, _ = laketest.Sample(t)
	exercises("each kind of delete", b, "deletion-vectors", "equality-deletes", "position-deletes")
}

func TestTermsThatPlatformsDisagreeOnAreNotAskedFor(t *testing.T) {
	for _, c := range [][3]string{
		{"long", "-9223372036854775808", fmt.Sprint(uint64(1<<63)%modulus, true)}, {"decimal(9,2)", "-9974.99", "1 true"}, {"date", "2024-02-29", "29 true"},
		{"string", "", "0 true"}, {"string", "é", "2 false"}, {"string", "a ", "2 false"}, {"date", "1500-03-01", "1 false"}, {"double", "1", "0 false"},
	} {
		b := column.New(must(table.ParseType(c[0])))
		if err := b.Append(table.Text(c[1])); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(term(b, 0)); got != c[2] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestCopiesThatCannotBeProbed(t *testing.T) {
	v2 := laketest.New(t, 2, "id long")
	v2.Save()
	if _, err := New(t.Context(), v2.Load(), request("")); !errors.Is(err, ErrInput) {
		t.Errorf("a v2 copy: %v", err)
	}
	b := newOrders(t)
	b.Store.Remove(b.vector.Path())
	if _, err := New(t.Context(), b.Load(), request("")); !errors.Is(err, ErrDamaged) {
		t.Errorf("a lost vector: %v", err)
	}
}

func TestNamesStayData(t *testing.T) {
	b, r := newOrders(t), request("")
	fields := b.Fields()
	fields[0]["name"], r.Name = `x"); DROP {} {n} %s`, []string{"s", `t"; --`}
	b.SetSchema(fields...)
	b.Save()
	for _, r.Write = range append([]table.OpKind{""}, platform.ProbeWrites...) {
		p := must(New(t.Context(), b.Load(), r))
		sql := ""
		if p.Write != nil {
			sql = p.Write.SQL
		}
		for _, q := range p.Queries {
			sql += q.SQL
		}
		if rest := strings.NewReplacer(`"x""); DROP {} {n} %s"`, "", `"s"."t""; --"`, "").
			Replace(sql); strings.ContainsAny(rest, ";%") ||
			!strings.Contains(sql, "DROP") {
			t.Errorf("a name escaped in %s", sql)
		}
	}
}

func TestExportsInAnyLayout(t *testing.T) {
	p := planOf(t, newOrders(t).Table, "")
	export := func(layout string, numbers func(Query) []int64) (text string) {
		for _, q := range p.Queries {
			text += strings.NewReplacer("WORD", word(p, q, numbers(q)), "SQL", q.SQL).Replace(layout)
		}
		return text
	}
	judge := func(text string) string {
		answers := p.Answers()
		if err := answers.Add("x.csv", strings.NewReader(text)); err != nil {
			return err.Error()
		}
		return fmt.Sprint(answers.Judge("file", time.Now()).Worst())
	}
	right, blind := func(q Query) []int64 { return q.Want }, func(q Query) []int64 { return q.Ignoring["deletion-vectors"] }
	utf16 := func(text string) string {
		return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
	}
	for _, layout := range []string{"\ufeff\"answer\"\r\n\"WORD\"\r\n", "Results;;\n\n#;answer;\n1;WORD;\n;;\n(1 row)\n", `[{"ANSWER":"WORD"}]`, "> SQL;\n+--+\n| WORD |\n+--+\n", "WORD\rWORD\r"} {
		for _, save := range []func(string) string{strings.Clone, strings.ToUpper, utf16} {
			if got := judge(save(export(layout, right))); got != "{count ok }" {
				t.Errorf("%q: %s", layout, got)
			}
			got := judge(save(export(layout, blind)))
			if !strings.Contains(got, "wrong the answer is that of an engine which ignores deletion vectors") {
				t.Errorf("%q, ignoring vectors: %s", layout, got)
			}
		}
	}
	clean := export("WORD\n", right)
	for want, text := range map[string]string{
		"holds no answer":                export("SQL\n", right),
		"cut short":                      strings.Replace(clean, "80_2_8_end", "80_2...", 1),
		"wrapped":                        strings.Replace(clean, "_80_", "_8\n0_", 1),
		"altered":                        strings.Replace(clean, "_80_", "_8.0E1_", 1),
		"run the statements of this":     strings.ReplaceAll(clean, p.ID, "00000000"),
		"two different answers":          clean + export("WORD\n", blind),
		"columns1 inconclusive":          strings.Split(clean, "\n")[0],
		"files in the nulls of city, th": strings.Replace(clean, "80_2_8_", "80_0_0_", 1),
	} {
		if got := judge(text); !strings.Contains(got, want) {
			t.Errorf("want %q, got %s", want, got)
		}
	}
}

func TestAnswersAreTiedToTheSnapshot(t *testing.T) {
	b := newOrders(t)
	p := planOf(t, b.Table, "")
	b.Save()
	if err := p.Same(b.Load()); err != nil {
		t.Error(err)
	}
	b.Append(b.Data(`{"id":5}`))
	if err := p.Same(b.Load()); !errors.Is(err, ErrInput) {
		t.Errorf("after a commit: %v", err)
	}
}

func TestWrites(t *testing.T) {
	type file = *laketest.File
	replace := func(b orders, positions []uint64, rows ...string) {
		c := laketest.Commit{
			Operation: "overwrite",
			Add:       []file{b.Vector(b.data.At(positions...))},
			Remove:    []file{b.vector},
		}
		if len(rows) > 0 {
			c.Add = append(c.Add, b.Data(rows...))
		}
		b.Commit(c)
	}
	for name, c := range map[string]struct {
		kind    table.OpKind
		commit  func(orders)
		refused bool
		want    string
	}{
		"a delete":             {table.Delete, func(b orders) { replace(b, []uint64{0, 1}) }, false, "ok"},
		"an update":            {table.Update, func(b orders) { replace(b, []uint64{0, 1}, `{"id":1,"city":"Oslo"}`) }, false, "ok"},
		"a merge":              {table.Merge, func(b orders) { replace(b, []uint64{0, 1}, `{"id":1,"city":"Oslo"}`) }, false, "ok"},
		"an insert":            {table.Insert, func(b orders) { b.Append(b.Data(`{"id":-10,"city":"Oslo"}`)) }, false, "ok"},
		"forgets the old row":  {table.Delete, func(b orders) { replace(b, []uint64{0}) }, false, "corrupt"},
		"deletes another":      {table.Delete, func(b orders) { replace(b, []uint64{1, 2}) }, false, "corrupt"},
		"loses a value":        {table.Update, func(b orders) { replace(b, []uint64{0, 1}, `{"id":1}`) }, false, "corrupt"},
		"leaves two vectors":   {table.Delete, func(b orders) { b.Delete(b.Vector(b.data.At(0, 1))) }, false, "corrupt"},
		"fails, yet commits":   {table.Delete, func(b orders) { replace(b, []uint64{0, 1}) }, true, "corrupt"},
		"refuses":              {table.Delete, func(orders) {}, true, "refused"},
		"was never run":        {table.Delete, func(orders) {}, false, "no new snapshot"},
		"is of another table":  {table.Delete, func(b orders) { b.Meta["table-uuid"] = "other"; replace(b, []uint64{0, 1}) }, false, "has the uuid"},
		"renumbers bystanders": {table.Delete, func(b orders) { replace(b, []uint64{0, 1, 2}, `{"id":10003}`) }, false, "lost their ids"},
	} {
		b := newOrders(t)
		p := planOf(t, b.Table, c.kind)
		c.commit(b)
		o, err := p.JudgeWrite(t.Context(), b.Load(), c.refused, time.Now())
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(o.Worst())
		}
		if !strings.Contains(got, " "+c.want) || err == nil && o.Proves("deletion-vectors") != (c.want == "ok") {
			t.Errorf("%s: want %s, got %s, after %s", name, c.want, got, p.Write.SQL)
		}
	}
}

// TestMain lets the test binary stand for a platform's CLI, which replays the answers of a plan.
func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[1] != "replay" {
		os.Exit(m.Run())
	}
	p, failing := must(ReadPlan(os.Args[2])), os.Args[3]
	sql := strings.TrimSuffix(string(must(io.ReadAll(os.Stdin))), ";\n") + strings.Join(os.Args[4:], "")
	for _, q := range append(p.Queries, p.Control) {
		switch {
		case q.SQL == sql && failing == "hang":
			time.Sleep(time.Hour)
		case q.SQL == sql && !regexp.MustCompile("^("+failing+")$").MatchString(q.Name):
			fmt.Println(word(p, q, q.Want))
			return
		}
	}
	fmt.Fprintln(os.Stderr, cmp.Or(os.Getenv("REPLAY_MESSAGE"), "no such column"))
	os.Exit(1)
}

func TestCommands(t *testing.T) {
	p, dir := planOf(t, newOrders(t).Table, ""), t.TempDir()
	if err := p.Save(dir); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][]string{
		{"count ok", "none"}, {"count ok", "none", "{}"}, {"columns1 refused the engine raised an error} no such column", "columns1"},
		{"fault is in the command", "control"}, {"argument of its own", "none", "echo {}"}, {"raise --timeout", "hang"},
	} {
		said := ""
		command := Command{
			Args:     append([]string{os.Args[0], "replay", dir}, c[1:]...),
			Timeout:  time.Minute,
			Messages: func(text string) { said += text },
		}
		if c[1] == "hang" {
			command.Timeout = 50 * time.Millisecond
		}
		answers, err := command.Run(t.Context(), p)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(answers.Judge("command", time.Now()).Worst(), " ", said)
		}
		if !strings.Contains(got, c[0]) {
			t.Errorf("%q: got %s", c, got)
		}
	}
	_, err := (Command{Args: os.Args[:1]}).Run(t.Context(), planOf(t, newOrders(t).Table, table.Delete))
	if !errors.Is(err, ErrInput) {
		t.Errorf("a write went to the command: %v", err)
	}
}

func TestStoredFormat(t *testing.T) {
	const dir = "testdata/format1"
	answers := must(ReadPlan(dir)).Answers()
	if err := answers.Add("export", strings.NewReader(string(must(os.ReadFile(dir+"/answers.csv"))))); err != nil {
		t.Fatal(err)
	}
	stored := must(ReadResult(dir))
	got := answers.Judge("file", stored.Judged)
	if !reflect.DeepEqual(got, stored) ||
		got.Worst().Outcome != results.OK {
		t.Errorf("got %+v, want %+v", got, stored)
	}
}

func TestJudgingAgainKeepsAFailure(t *testing.T) {
	dir := t.TempDir()
	for _, outcome := range []results.Outcome{results.Inconclusive, results.Wrong, results.OK, results.OK} {
		o := &Result{Subject: Subject{Format: Format, ID: "1"}, Checks: []Check{{Name: "count", Outcome: outcome}}}
		if err := o.Save(dir); err != nil {
			t.Fatal(err)
		}
	}
	if o := must(ReadResult(dir)); o.Passed() || o.Worst().Outcome != results.Wrong || len(o.Checks) != 2 {
		t.Errorf("%+v", o.Checks)
	}
}
