package enginetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
)

// Each group is a table, with a column for each list: a type, then its values.
var edgeGroups = []struct {
	name    string
	version int
	// creator, and engines, are empty where either engine will do.
	creator string
	engines []string
	columns [][]string
}{
	{name: "primitives", version: 2, columns: [][]string{
		{"boolean", "true", "false"},
		{"int", "-2147483648", "2147483647"},
		{"long", "-9223372036854775808", "9223372036854775807", "9007199254740993"},
		{"float", "0.1", "-0", "NaN", "Infinity", "-Infinity", "1e-45", "3.4028235e38"},
		{"double", "0.1", "-0", "NaN", "Infinity", "-Infinity", "5e-324", "1.7976931348623157e308"},
		{"decimal(38,0)", strings.Repeat("9", 38), "-" + strings.Repeat("9", 38), "0"},
		{"decimal(38,38)", "0." + strings.Repeat("9", 38), "-1e-38", "0"},
		{"decimal(9,2)", "-0.01", "9999999.99"},
		{"decimal(18,18)", "0." + strings.Repeat("9", 18), "-1e-18"},
		{"date", "0001-01-01", "9999-12-31", "1582-10-10", "1969-12-31"},
		{
			"timestamp",
			"0001-01-01T00:00:00",
			"9999-12-31T23:59:59.999999",
			"1969-12-31T23:59:59.999999",
			"1582-10-10T01:02:03",
		},
		{"timestamptz", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z", "2024-03-31T02:30:00.000001+02:00"},
		{"string", "", "null", " a ", "\x00", "😀"},
		{"binary", "", "00ff"},
	}},
	{name: "nested", version: 2, columns: [][]string{
		{"list<float>", `[]`, `[null]`, `["0.1","NaN","-0"]`},
		{"list<binary>", `["00ff",""]`},
		{"list<timestamptz>", `["0001-01-01T00:00:00.000001Z"]`},
		{"list<list<long>>", `[[],null,["9007199254740993"]]`},
		{"map<string,decimal(9,2)>", `{}`, `{"a":null,"":"1.5"}`},
		{"map<binary,timestamp>", `{"00ff":"2024-02-29T01:02:03.000004"}`},
		{"map<date,map<int,binary>>", `{"0001-01-01":{"1":"ff"},"2024-02-29":null}`},
		{"struct<a:int,b:struct<c:string,d:date>>", `{}`, `{"a":1,"b":{"c":"null","d":"9999-12-31"}}`, `{"b":{}}`},
		{"list<struct<m:map<int,double>>>", `[null,{},{"m":{"1":"-Infinity"}}]`},
	}},
	{name: "uuid", version: 2, creator: "trino", engines: []string{"spark", "trino"}, columns: [][]string{
		{"uuid", "00000000-0000-0000-0000-000000000000", "f79c3e09-677c-4bbd-a479-3f349cb785e7"},
	}},
	{name: "variant", version: 3, columns: [][]string{
		{"variant", `{"a":[1,2.5,null,"it's \\"]}`, `null`, `"text"`, `9007199254740993`},
		{"struct<v:variant>", `{"v":{"a":1}}`, `{}`},
	}},
	{name: "time", version: 3, engines: []string{"trino"}, columns: [][]string{
		{"time", "00:00:00", "23:59:59.999999"},
		{"timestamp_ns", "1677-09-22T00:00:00.000000001", "2262-04-11T23:47:16.854775807"},
		{"timestamptz_ns", "1969-12-31T23:59:59.999999999Z"},
	}},
	{name: "shapes", version: 3, engines: []string{"spark"}, columns: [][]string{
		{"geometry", "POINT (1 2)", "LINESTRING (0 0, 0.1 1)"},
		{"geography", "POINT (-122.5 37.25)"},
		{"unknown"},
	}},
}

func edgeTable(t *testing.T, columns [][]string) ([]table.Column, []table.Row) {
	schema, all := Columns("id", "int"), make([]table.Row, 8)
	for i := range all {
		all[i] = make(table.Row, 1+len(columns))
		all[i][0] = table.Text(strconv.Itoa(i))
	}
	for j, column := range columns {
		schema = append(schema, Columns(fmt.Sprint("c", j), column[0])...)
		for i, text := range column[1:] {
			var err error
			if all[i][j+1], err = schema[j+1].Type.Parse(text); err != nil {
				t.Fatal(err)
			}
		}
	}
	return schema, all
}

// EdgeValues inserts and merges the extreme values of every type.
func EdgeValues(t *testing.T, b *Bench, writer string) {
	for _, group := range edgeGroups {
		if group.engines != nil && !slices.Contains(group.engines, writer) {
			continue
		}
		t.Run(group.name, func(t *testing.T) {
			if group.name == "shapes" && b.NoShapes {
				t.Skip("this version has no geometry")
			}
			schema, all := edgeTable(t, group.columns)
			creator := writer
			if group.creator != "" {
				creator = group.creator
			}
			s := b.Create(t, creator, group.version, schema)
			s.Writer = b.Engines[writer]
			s.Insert(all...)
			s.Expect(table.Query{}, all, group.engines...)
			s.ExpectFingerprint(all, group.engines...)

			// A merge spells the same values in another place.
			for i := range all {
				all[i][0] = table.Text(strconv.Itoa(len(all) - 1 - i))
			}
			s.Write(table.Op{Kind: table.Merge, Columns: schema, Key: []table.Field{Field(schema[0])}, Rows: all})
			s.Expect(table.Query{}, all, writer)
		})
	}
}

var hostilePieces = []string{
	"'",
	`"`,
	"`",
	`\`,
	`\\'`,
	"${x}",
	"${env:HOME}",
	"--",
	"/*",
	"*/",
	";",
	"?",
	":p",
	"%s",
	" ",
	".",
	",",
	"(",
	"select",
	"null",
	"é",
	"中",
	"😀",
}

// HostileText uses seeded random names and values that are made of SQL's own punctuation.
func HostileText(t *testing.T, b *Bench, writer string) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(pieces []string) (out string) {
		for range 1 + random.IntN(5) {
			out += pieces[random.IntN(len(pieces))]
		}
		return out
	}
	// Trino folds names to lower case, so these have no other.
	names := []string{"select", "t", "s"}
	for i := range 8 {
		names = append(names, strings.ToLower(text(hostilePieces))+strconv.Itoa(i))
	}
	var schema []table.Column
	for _, name := range names {
		schema = append(schema, Columns(name, "string")...)
	}
	all := make([]table.Row, 12)
	for i := range all {
		for range schema {
			all[i] = append(
				all[i],
				table.Text(
					strconv.Itoa(i)+":"+text(append(hostilePieces, "\n", "\r", "\t", "\x00", `\u0041`, "\u2028")),
				),
			)
		}
	}
	last := len(schema) - 1
	s := b.Create(t, writer, 2, schema, table.PartitionField{Column: names[last], Transform: "identity"})
	s.Insert(all[:10]...)
	if !b.NoDeletes {
		s.Write(table.Op{Kind: table.Delete, Where: Where(schema[3], table.In, all[0][3], all[1][3])})
		s.Write(
			table.Op{
				Kind:  table.Update,
				Where: Where(schema[4], table.Eq, all[2][4]),
				Set:   []table.Assignment{{Column: schema[5], Value: all[0][5]}},
			},
		)
		all[2][5], all = all[0][5], all[2:]
	}
	all[7][6] = all[0][6]
	s.Write(
		table.Op{
			Kind:    table.Merge,
			Columns: schema,
			Key:     []table.Field{Field(schema[1]), Field(schema[last])},
			Rows:    all[7:],
		},
	)
	s.Expect(table.Query{}, all)
	s.ExpectFingerprint(all)
	s.Expect(table.Query{Where: Where(schema[last], table.Eq, all[3][last])}, all[3:4], writer)
}
