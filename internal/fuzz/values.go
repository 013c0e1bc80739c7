package fuzz

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
)

// types are what a column can be given. Those that need v3 are added after the upgrade.
var types = strings.Fields(
	`boolean int long float double decimal(9,2) decimal(18,0) decimal(38,10) date time timestamp timestamptz
	string uuid fixed[3] binary list<int> map<string,int> struct<k:int,v:string>
	timestamp_ns timestamptz_ns variant geometry geography unknown`,
)

// promotions gives the types that each kind can be widened to.
var promotions = map[table.Kind][]string{
	table.Int: {"long"}, table.Float: {"double"}, table.Decimal: {"decimal(20,2)", "decimal(19,0)"},
	table.Date: {"timestamp", "timestamp_ns"}, table.Unknown: {"int", "string"},
}

// edges holds values at which encodings, bounds and transforms change, beside a few plain ones.
var edges = map[table.Kind][]string{
	table.Boolean: {"true", "false"},
	table.Int:     {"0", "-1", "7", "128", "2147483647", "-2147483647"},
	table.Long: {
		"0",
		"-1",
		"7",
		"2147483648",
		"9007199254740993",
		"9223372036854775807",
		"-9223372036854775807",
	},
	table.Float: {"0.1", "-1.5", "0", "-0", "NaN", "Infinity", "-Infinity", "3.4028235e+38", "1e-45"},
	table.Double: {
		"0.1",
		"-1.5",
		"0",
		"-0",
		"NaN",
		"Infinity",
		"-Infinity",
		"1.7976931348623157e+308",
		"5e-324",
	},
	table.Date: {"1970-01-01", "1969-12-31", "2024-02-29", "2024-03-01", "1900-01-01", "2200-12-31"},
	table.Time: {"00:00:00", "13:05:00.5", "23:59:59.999999"},
	table.Timestamp: {
		"1970-01-01T00:00:00",
		"1969-12-31T23:59:59.999999",
		"2024-02-29T00:00:00",
		"2024-02-29T13:05:00.000001",
		"9999-12-31T23:59:59.999999",
	},
	table.TimestampTz: {
		"1970-01-01T00:00:00Z",
		"1969-12-31T23:59:59.999999Z",
		"2024-02-29T23:30:00-01:00",
		"2024-02-29T13:05:00.000001Z",
	},
	table.TimestampNs:   {"1970-01-01T00:00:00", "1969-12-31T23:59:59.999999999", "2024-02-29T13:05:00.000000001"},
	table.TimestampTzNs: {"1970-01-01T00:00:00Z", "1969-12-31T23:59:59.999999999Z", "2024-02-29T13:05:00.000000001Z"},
	table.String: {
		"Oslo",
		"Lima",
		"",
		"null",
		"O'Neil",
		"a/b=c d",
		"é",
		"😀",
		"a value longer than a truncated bound 1",
		"a value longer than a truncated bound 2",
	},
	table.UUID: {
		"00000000-0000-0000-0000-000000000000",
		"7fffffff-0000-4000-8000-000000000001",
		"80000000-0000-4000-8000-000000000001",
		"ffffffff-ffff-ffff-ffff-ffffffffffff",
	},
	table.Binary:    {"", "00", "7f", "80", "a1a1", "b2b2", "ffff"},
	table.Variant:   {"1", "1.5", `"text"`, "true", `{"a":1}`, `[1,"a"]`},
	table.Geometry:  {"POINT (1 2)", "POINT (-179 89)"},
	table.Geography: {"POINT (1 2)", "POINT (-179 89)"},
}

func edgesOf(t table.Type) []string {
	switch t.Kind {
	case table.Decimal:
		unit := "e-" + strconv.Itoa(t.Scale)
		most := strings.Repeat("9", t.Precision) + unit
		// Truncate rounds down, and the format has no answer for a result beyond the precision.
		least := "-9" + strings.Repeat("0", t.Precision-1) + unit
		return []string{"0", "1" + unit, "-1" + unit, "5" + unit, most, least}
	case table.Fixed:
		return []string{
			strings.Repeat("00", t.Length),
			strings.Repeat("7f", t.Length),
			strings.Repeat("80", t.Length),
			strings.Repeat("ff", t.Length),
		}
	}
	return edges[t.Kind]
}

// value draws one of a type, which is sometimes null.
func (g *generator) value(t table.Type) table.Value {
	if g.IntN(6) == 0 {
		return table.Value{}
	}
	return g.present(t)
}

// present draws a value that is null only if the type has no other.
func (g *generator) present(t table.Type) table.Value {
	if !t.Nested() {
		if t.Kind == table.Unknown {
			return table.Value{}
		}
		v, _ := t.Parse(oneOf(g.Rand, edgesOf(t))) // a test parses each
		return v
	}
	entries := map[table.Kind]int{table.List: g.IntN(3), table.Map: g.IntN(2), table.Struct: 1}[t.Kind]
	children := make([]table.Value, entries*len(t.Fields))
	for i := range children {
		if children[i] = g.value(t.Child(i)); t.Kind == table.Map && i == 0 {
			children[i] = g.present(t.Child(i))
		}
	}
	return t.Join(children)
}

// defaultOf draws a default as a scenario spells it. Metadata is JSON, which has no NaN and no infinity.
func (g *generator) defaultOf(t table.Type) string {
	for {
		text := spell(t, g.present(t))
		if text != "NaN" && !strings.HasSuffix(text, "Infinity") {
			return text
		}
	}
}

// spell writes a value as a scenario does.
func spell(t table.Type, v table.Value) string {
	var children []table.Value
	if t.Nested() && !v.IsNull() {
		children, _ = t.Split(v) // the value is our own
	}
	parts := make([]string, 0, len(children))
	for i, child := range children {
		switch text := spell(t.Child(i), child); {
		case t.Kind == table.Struct:
			parts = append(parts, quote(t.Fields[i].Name)+": "+text)
		case t.Kind == table.Map && i%2 == 1:
			parts[i/2] += ": " + text
		default:
			parts = append(parts, text)
		}
	}
	switch {
	case v.IsNull(), t.Kind == table.Variant:
		return v.String()
	case t.Kind == table.List:
		return "[" + strings.Join(parts, ", ") + "]"
	case t.Nested():
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return quote(v.String())
}

var bare = regexp.MustCompile(`^-?\w[\w.-]*$`)

// quote returns text as YAML that reads back the same.
func quote(text string) string {
	if bare.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// properties change how files are written, indexed, merged or pruned.
var properties = []string{
	"write.format.default: orc",
	"write.format.default: avro",
	"write.parquet.compression-codec: snappy",
	"write.parquet.compression-codec: gzip",
	"write.parquet.page-row-limit: 1",
	"write.parquet.dict-size-bytes: 1",
	"write.parquet.bloom-filter-enabled.column.c1: true",
	"write.metadata.metrics.default: none",
	"write.metadata.metrics.default: counts",
	"write.metadata.metrics.default: truncate(2)",
	"write.metadata.metrics.default: full",
	"commit.manifest.min-count-to-merge: 1",
	"write.distribution-mode: none",
	"write.delete.distribution-mode: none",
	"write.delete.granularity: partition",
	"write.delete.granularity: file",
	"read.split.target-size: 1024",
}

// transforms are patterns for a partition field.
var transforms = map[string]string{
	"identity": "%s", "year": "year(%s)", "month": "month(%s)", "day": "day(%s)", "hour": "hour(%s)",
	"bucket": "bucket(2, %s)", "truncate": "truncate(2, %s)",
}
