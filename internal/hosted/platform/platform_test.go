package platform

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

const samplePath = "testdata/format1.yaml"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample() *Platform { return must(parse(yamlfile.Read(samplePath))) }

func TestAnUnstatedDetailLeavesALimitOpen(t *testing.T) {
	nested := Traits{Has: []string{"struct"}}
	tier := func(word string) map[string][]string { return map[string][]string{"tier": {word}} }
	for name, c := range map[string]struct {
		use  Use
		want string
	}{
		"nothing stated":       {Use{Traits: nested}, "open: tier version"},
		"tier cannot matter":   {Use{}, "open: version"},
		"one condition is met": {Use{Traits: nested, Details: tier("basic")}, "applies"},
		"2.9 is below 2.10":    {Use{Version: "2.9"}, "applies"},
		"ruled out":            {Use{Traits: nested, Details: tier("premium"), Version: "2.10.0"}, ""},
	} {
		got := ""
		if findings := sample().Check(c.use); len(findings) > 0 && findings[0].Unstated == nil {
			got = "applies"
		} else if len(findings) > 0 {
			got = "open: " + strings.Join(findings[0].Unstated, " ")
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTraitsComeFromTheRealTable(t *testing.T) {
	traits := func(b *laketest.Table) Traits {
		return TraitsOf(b.Load(), must(audit.Table(t.Context(), b.Load(), false)).Profile)
	}
	b := laketest.New(t, 2, "id long", "tags list<uuid>")
	data := b.Data(`{"id":1}`, `{"id":2}`)
	b.Append(data)
	b.Delete(b.PositionDeletes(data.At(0)))
	if got, want := traits(
		b,
	), (Traits{Has: []string{"list", "long", PositionDeletes, "uuid"}, DataFiles: 1}); !reflect.DeepEqual(
		got,
		want,
	) {
		t.Errorf("got %v, want %v", got, want)
	}
	b.Upgrade()
	for _, key := range []string{"write-default", "initial-default"} {
		field := b.Field(key[:5] + " int")
		field[key] = 7
		b.SetSchema(append(b.Fields(), field)...)
		b.Save()
		if has := traits(b).Has; !slices.Contains(has, "default-values") ||
			slices.Contains(has, InitialDefaults) != (key == "initial-default") {
			t.Errorf("with a %s: %v", key, has)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	text := string(must(os.ReadFile(samplePath)))
	for _, c := range [][3]string{
		{"format: 1", "format: 2", "format 1 only"},
		{"2026-10-24", "24/10/2026", ":4: write the date"},
		{"[struct,", "[structs,", `did you mean "struct"`},
		{"{tier: basic", "{teir: basic", `did you mean "tier"`},
		{"above: 100000", `above: "100,000"`, "thousands separator"},
		{"{below: 2.10}", "2.10", "is a number"},
		{"{tier: premium}", "{tier: []}", "takes words"},
		{"effect: warns", "effect: go", "unknown effect"},
		{"id: vectors", "id: tier", "used twice"},
		{"  tier:\n", "  has:\n", "cannot be named"},
		{"CAST({} AS", "CAST(x AS", "needs {}"},
		{"[insert]", "[compact]", "takes only"},
	} {
		_, err := parse(yamlfile.Parse("p.yaml", []byte(strings.Replace(text, c[0], c[1], 1))))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestBadDetailsNameTheCause(t *testing.T) {
	for want, details := range map[string]map[string][]string{
		`did you mean "tier"`: {"tiers": {"basic"}}, `did you mean "basic"`: {"tier": {"Basic"}},
		"one value": {"tier": {"basic", "premium"}}, "follows an @": {"version": {"2"}}, "digits and dots": nil,
	} {
		version := map[bool]string{true: "2 LTS"}[details == nil]
		if err := sample().Accepts(version, details); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOwnFileReplacesTheBuiltIn(t *testing.T) {
	builtIn := fstest.MapFS{"a.yaml": {Data: []byte("{format: 1, name: lakeshore, title: Old, as-of: 2020-01-01}")}}
	if p := must(Load(builtIn, samplePath))["lakeshore"]; !p.Own || p.Title != "Lakeshore" {
		t.Errorf("got %+v", p)
	}
	if _, err := Load(builtIn, samplePath, samplePath); err == nil {
		t.Error("two files for one platform were accepted")
	}
}

func TestNamesStayData(t *testing.T) {
	name := "a\"b`c]d\\{table}"
	for want, d := range map[string]Dialect{
		"\"a\"\"b`c]d\\{table}\"": {Quote: `"`}, "`a\"b``c]d\\{table}`": {Quote: "`"},
		"`a\"b\\`c]d\\\\{table}`": {Quote: "`", Backslash: true}, "[a\"b`c]]d\\{table}]": {Quote: "[]"},
	} {
		if got := must(d.Name(name)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for name, want := range map[string]string{"x];--": "REFRESH [s].[x]];--]", "x\n!ls": "REFRESH TABLE_NAME", "${env:HOME}": "REFRESH TABLE_NAME"} {
		if got := sample().Steps(Use{}, []string{"s", name})[0].Run; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOld(t *testing.T) {
	read := time.Date(2026, 10, 24, 0, 0, 0, 0, time.UTC)
	if p := sample(); p.Old(read.Add(MaxAge)) || !p.Old(read.Add(MaxAge+time.Hour)) {
		t.Error("the age at which documentation counts as old is wrong")
	}
}

func TestEvidenceKeepsTheWholePlatform(t *testing.T) {
	var stored *Platform
	err := json.Unmarshal(must(json.Marshal(sample())), &stored)
	if err != nil ||
		!reflect.DeepEqual(stored, sample()) {
		t.Errorf("got %+v, %v", stored, err)
	}
}
