// Package values makes up column types and values, for the fuzzer and for a rehearsal's search.
package values

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness/table"
)

// Types are what a column can be given.
var Types = strings.Fields(
	`boolean int long float double decimal(9,2) decimal(18,0) decimal(38,10) date time timestamp timestamptz
	string uuid fixed[3] binary list<int> map<string,int> struct<k:int,v:string>
	timestamp_ns timestamptz_ns variant geometry geography unknown`,
)

// Promotions gives the types that each kind can be widened to.
var Promotions = map[table.Kind][]string{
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
	// A file of all these has one bound with a fraction of a second, and one without.
	table.TimestampNs: {
		"1970-01-01T00:00:00", "1969-12-31T00:00:00", "1969-12-31T23:59:59.999999999", "2024-02-29T13:05:00.000000001",
	},
	table.TimestampTzNs: {
		"1970-01-01T00:00:00Z",
		"1969-12-31T00:00:00Z",
		"1969-12-31T23:59:59.999999999Z",
		"2024-02-29T13:05:00.000000001Z",
	},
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

func edgeTexts(t table.Type) []string {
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

// Edges returns the edge values of a type, without null. A nested value is empty, or has an edge value or a null in
// each child.
func Edges(t table.Type) (all []table.Value) {
	for _, text := range edgeTexts(t) {
		v, _ := t.Parse(text) // a test parses each
		all = append(all, v)
	}
	if !t.Nested() {
		return all
	}
	if t.Kind != table.Struct {
		all = append(all, t.Join(nil))
	}
	for n := range 4 {
		children := make([]table.Value, len(t.Fields))
		for i, f := range t.Fields {
			if edges := Edges(f.Type); len(edges) > 0 && (n > 0 || f.Required) {
				children[i] = edges[(len(edges)*4-n)%len(edges)]
			}
		}
		all = append(all, t.Join(children))
	}
	return all
}

// Sample returns the n-th made-up value of a type, from 1, or null if the type has none.
func Sample(t table.Type, n int) table.Value {
	text := strconv.Itoa(n)
	switch t.Kind {
	case table.Int, table.Long:
		text = strconv.Itoa(-n) // real keys mostly count upwards
	case table.Boolean:
		text = strconv.FormatBool(n%2 == 1)
	case table.Decimal:
		digits := fmt.Sprintf("%0*d", t.Scale+1, n)
		text = digits[:len(digits)-t.Scale] + "." + digits[len(digits)-t.Scale:] + "0"
	case table.Date, table.Timestamp, table.TimestampTz, table.TimestampNs, table.TimestampTzNs, table.Time:
		return t.FromTime(time.Date(2001, 2, 3+n, 4, 5, 6, 123456789, time.UTC).Truncate(precision(t.Kind)))
	case table.String:
		text = "icetrial-" + text
	case table.UUID:
		text = fmt.Sprintf("00000000-0000-4000-8000-%012x", n)
	case table.Binary, table.Fixed:
		text = fmt.Sprintf("%0*x", 2*cmp.Or(t.Length, 4), n)
	case table.Variant:
		text = `{"n":` + text + "}"
	case table.Geometry, table.Geography:
		text = "POINT (" + text + " 2)"
	case table.Unknown:
		return table.Value{}
	case table.List, table.Map, table.Struct:
		var children []table.Value
		for _, field := range t.Fields {
			children = append(children, Sample(field.Type, n))
		}
		return t.Join(children)
	}
	v, _ := t.Parse(text) // null where the type is too narrow for it
	return v
}

func precision(kind table.Kind) time.Duration {
	switch kind {
	case table.Date:
		return 24 * time.Hour
	case table.TimestampNs, table.TimestampTzNs:
		return time.Nanosecond
	}
	return time.Microsecond
}
