package scenario

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

func rows(n node, columns []table.Column) []table.Row {
	items := must(n.List())
	if len(items) == 0 {
		n.Failf("rows needs at least one row")
	}
	out := make([]table.Row, len(items))
	for r, item := range items {
		cells := item.Items()
		if len(cells) != len(columns) {
			item.Failf("a row needs %d values, as in [[%s]], and this has %d",
				len(columns), strings.Join(names(columns), ", "), len(cells))
		}
		for c, cell := range cells {
			out[r] = append(out[r], value(cell, columns[c].Type))
		}
	}
	return out
}

var yamlFloats = map[string]string{".nan": "NaN", ".inf": "Infinity", "+.inf": "Infinity", "-.inf": "-Infinity"}

// value reads by the column's type, never by YAML's guess.
func value(n node, t table.Type) table.Value {
	var text string
	switch {
	case n.IsNull():
		return table.Value{}
	case t.Nested():
		var values []table.Value
		for i, child := range children(n, t) {
			values = append(values, value(child, t.Child(i)))
		}
		return t.Join(values)
	case t.Kind == table.Variant:
		text = variantJSON(n)
	default:
		text = must(n.Text())
	}
	if spelt, ok := yamlFloats[strings.ToLower(text)]; ok && t.Has(table.Float, table.Double) {
		text = spelt
	}
	v, err := t.Parse(text)
	if err != nil {
		n.Failf("%v", err)
	}
	return v
}

// children returns a list's elements, a map's keys and values in turn, or a struct's fields.
func children(n node, t table.Type) (items []node) {
	switch t.Kind {
	case table.List:
		items = must(n.List())
	case table.Map:
		for _, entry := range must(n.Entries()) {
			if entry.Key.IsNull() {
				entry.Key.Failf("a map's key cannot be null")
			}
			items = append(items, entry.Key, entry.Value)
		}
	default:
		fields := must(n.Fields(names(t.Fields)...))
		for _, f := range t.Fields {
			items = append(items, fields[f.Name])
		}
	}
	return items
}

// variantJSON spells YAML as JSON. A bare scalar is a number, boolean or null
// only if JSON would read it so; anything else, and anything quoted, is a string.
func variantJSON(n node) string {
	var parts []string
	switch {
	case n.IsNull():
		return "null"
	case n.IsList():
		for _, item := range n.Items() {
			parts = append(parts, variantJSON(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case n.IsMap():
		for _, entry := range must(n.Entries()) {
			parts = append(parts, string(must(json.Marshal(entry.Name)))+":"+variantJSON(entry.Value))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	text := must(n.Text())
	if n.IsQuoted() || !json.Valid([]byte(text)) {
		return string(must(json.Marshal(text)))
	}
	return text
}

func assignments(n node, from []table.Column) (out []table.Assignment) {
	for _, entry := range must(n.Entries()) {
		c := pickColumn(entry.Key, from)
		out = append(out, table.Assignment{Column: c, Value: value(entry.Value, c.Type)})
	}
	return out
}

// updates is assignments, in which a column of a plain type may also be given {from: COLUMN, add: VALUE}.
func updates(n node, from []table.Column) (out []table.Assignment) {
	for _, entry := range must(n.Entries()) {
		set := table.Assignment{Column: pickColumn(entry.Key, from)}
		t := set.Column.Type
		if !entry.Value.IsMap() || !Comparable(t) {
			set.Value = value(entry.Value, t)
			out = append(out, set)
			continue
		}
		f := must(entry.Value.Fields("from!", "add"))
		source := pickColumn(f["from"], from)
		set.From, set.Value = source.Name, value(f["add"], t)
		switch {
		case source.Type.String() != t.String():
			f["from"].Failf("%s is a %s, and %s a %s", source.Name, source.Type, set.Column.Name, t)
		case !set.Value.IsNull() && !t.Has(table.Int, table.Long, table.String):
			f["add"].Failf("add is for int, long and string columns")
		}
		out = append(out, set)
	}
	return out
}

// combination reads the list under an `or`, or the predicate under a `not`.
func combination(entry yamlfile.Entry, from []table.Column) table.Condition {
	c, parts := table.Condition{Is: table.Comparison(entry.Name)}, []node{entry.Value}
	if c.Is == table.Or {
		parts = must(entry.Value.List())
	}
	for _, part := range parts {
		c.Of = append(c.Of, predicate(part, from))
	}
	if len(c.Of) == 0 || slices.ContainsFunc(c.Of, func(p table.Predicate) bool { return len(p) == 0 }) {
		entry.Value.Failf("%s needs a condition", entry.Name)
	}
	return c
}

func predicate(n node, from []table.Column) (where table.Predicate) {
	for _, entry := range must(n.Entries()) {
		is := table.Comparison(entry.Name)
		if (is == table.Or || is == table.Not) &&
			table.Index(from, entry.Name) < 0 {
			where = append(where, combination(entry, from))
			continue
		}
		f := field(entry.Key, from)
		tests := []yamlfile.Entry{{Name: string(table.Eq), Key: entry.Key, Value: entry.Value}}
		if entry.Value.IsMap() {
			tests = must(entry.Value.Entries())
		}
		if len(tests) == 0 {
			entry.Value.Failf("%s needs a value or a comparison", f)
		}
		for _, test := range tests {
			where = append(where, condition(f, test))
		}
	}
	return where
}

// Comparisons lists the tests that a where can make.
var Comparisons = []string{"eq", "ne", "lt", "le", "gt", "ge", "in", "not-null"}

func condition(f table.Field, test yamlfile.Entry) table.Condition {
	test.Key.CheckWord("comparison", test.Name, Comparisons)
	c := table.Condition{Field: f, Is: table.Comparison(test.Name)}
	operands := []node{test.Value}
	switch {
	case c.Is == table.NotNull && must(test.Value.Bool()):
		return c
	case c.Is == table.NotNull, c.Is == table.Eq && test.Value.IsNull():
		return table.Condition{Field: f, Is: table.IsNull}
	case c.Is == table.In:
		operands = test.Value.Items()
	}
	if len(operands) == 0 {
		test.Value.Failf("in needs at least one value")
	}
	if !Comparable(f.Type) {
		test.Value.Failf("a %s can only be tested for null", f.Type)
	}
	for _, operand := range operands {
		if operand.IsList() {
			operand.Failf("to match any of several values, write {%s: {in: [...]}}", f)
		}
		v := value(operand, f.Type)
		if v.IsNull() || (v.String() == "NaN" && f.Type.Has(table.Float, table.Double)) {
			operand.Failf("%s cannot be compared with %s; for nulls write {%[2]s: null} or {%[2]s: {not-null: true}}",
				v, f)
		}
		c.Values = append(c.Values, v)
	}
	return c
}
