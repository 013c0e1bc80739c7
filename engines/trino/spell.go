package trino

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/icetrial/icetrial/engines/internal/dialect"
	"github.com/icetrial/icetrial/harness/table"
)

// speller spells Trino's names, types and literals.
type speller struct{}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// quoteText escapes control characters, so that a statement can be printed and pasted.
func quoteText(text string) string {
	text = strings.ReplaceAll(text, "'", "''")
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return "'" + text + "'"
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || r == '\\' {
			fmt.Fprintf(&out, `\%04X`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return "U&'" + out.String() + "'"
}

func (speller) Name(name string) string { return quoteName(name) }

func (speller) Column(name string) string {
	if name == table.RowID || name == table.LastUpdated {
		name = "$" + name[1:]
	}
	return quoteName(name)
}

var typeNames = map[table.Kind]string{
	table.Boolean: "boolean", table.Int: "integer", table.Long: "bigint", table.Float: "real", table.Double: "double",
	table.Date: "date", table.Time: "time(6)", table.Timestamp: "timestamp(6)", table.TimestampNs: "timestamp(9)",
	table.TimestampTz: "timestamp(6) with time zone", table.TimestampTzNs: "timestamp(9) with time zone",
	table.String: "varchar", table.UUID: "uuid", table.Binary: "varbinary", table.Variant: "variant",
	table.Geometry: "geometry", table.Geography: "sphericalgeography", table.Unknown: "unknown",
}

func (speller) Type(t table.Type) (string, error) {
	if t.Has(table.Fixed) {
		return "", dialect.Lacks("Trino cannot declare a column of type fixed")
	}
	return valueType(t), nil
}

// valueType is the type that Trino gives to a column of type t.
func valueType(t table.Type) string {
	child := func(f table.Column) string { return valueType(f.Type) }
	switch t.Kind {
	case table.Decimal:
		return fmt.Sprintf("decimal(%d, %d)", t.Precision, t.Scale)
	case table.Fixed:
		return "varbinary"
	case table.List:
		return "array(" + dialect.List(t.Fields, child) + ")"
	case table.Map:
		return "map(" + dialect.List(t.Fields, child) + ")"
	case table.Struct:
		return "row(" + dialect.List(
			t.Fields,
			func(f table.Column) string { return quoteName(f.Name) + " " + child(f) },
		) + ")"
	}
	return typeNames[t.Kind]
}

func (s speller) Literal(t table.Type, v table.Value) (string, error) {
	text := v.String()
	switch {
	case v.IsNull() && t.Kind != table.Struct:
		return "NULL", nil
	case t.Nested():
		nested, err := s.nested(t, v)
		return "CAST(" + nested + " AS " + valueType(t) + ")", err
	}
	switch t.Kind {
	case table.Boolean, table.Int, table.Long:
		return text, nil
	case table.String:
		return quoteText(text), nil
	case table.Float, table.Double, table.Decimal, table.Date, table.Time, table.UUID:
		keyword, _, _ := strings.Cut(valueType(t), "(")
		return strings.ToUpper(keyword) + " " + quoteText(text), nil
	case table.Timestamp, table.TimestampNs, table.TimestampTz, table.TimestampTzNs:
		return "TIMESTAMP " + quoteText(strings.NewReplacer("T", " ", "+00:00", " UTC").Replace(text)), nil
	case table.Binary, table.Fixed:
		return "X" + quoteText(text), nil
	case table.Variant:
		return "CAST(JSON " + quoteText(text) + " AS variant)", nil
	case table.Geometry:
		return "ST_GeometryFromText(" + quoteText(text) + ")", nil
	case table.Geography:
		return "to_spherical_geography(ST_GeometryFromText(" + quoteText(text) + "))", nil
	}
	return "", fmt.Errorf("a value of type %s can only be null", t)
}

func (s speller) nested(t table.Type, v table.Value) (string, error) {
	if v.IsNull() {
		return "NULL", nil
	}
	children, err := t.Split(v)
	w := dialect.Writer{Speller: s, Err: err}
	// Lists and structs fill the first part; a map's values go to the second.
	var parts [2][]string
	for i, child := range children {
		part := 0
		if t.Kind == table.Map {
			part = i % 2
		}
		parts[part] = append(parts[part], w.Literal(t.Child(i), child))
	}
	first, second := strings.Join(parts[0], ", "), strings.Join(parts[1], ", ")
	switch {
	case t.Kind == table.List:
		return "ARRAY[" + first + "]", w.Err
	case t.Kind == table.Struct:
		return "ROW(" + first + ")", w.Err
	case len(children) == 0:
		return "MAP()", w.Err
	}
	return "MAP(ARRAY[" + first + "], ARRAY[" + second + "])", w.Err
}
