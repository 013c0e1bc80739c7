package spark

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/icetrial/icetrial/engines/internal/dialect"
	"github.com/icetrial/icetrial/harness/table"
)

// speller spells Spark's names, types and literals.
type speller struct{}

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// quoteText also breaks up ${, so that a pasted statement is safe from variable substitution.
func quoteText(text string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range text {
		switch {
		case r == '\\' || r == '\'':
			out.WriteString(`\` + string(r))
		case unicode.IsControl(r) || (r == '{' && previous == '$'):
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteRune(r)
		}
		previous = r
	}
	return "'" + out.String() + "'"
}

func (speller) Name(name string) string   { return quoteName(name) }
func (speller) Column(name string) string { return quoteName(name) }

// Spark sees a uuid as a string and a fixed as a binary, so it cannot declare either.
var typeNames = map[table.Kind]string{
	table.Boolean: "boolean", table.Int: "int", table.Long: "bigint", table.Float: "float", table.Double: "double",
	table.Date: "date", table.Time: "time", table.Timestamp: "timestamp_ntz", table.TimestampTz: "timestamp_ltz",
	table.String: "string", table.Binary: "binary", table.Variant: "variant", table.Unknown: "void",
	table.Geometry: "geometry(4326)", table.Geography: "geography(4326)",
}

func (s speller) Type(t table.Type) (string, error) {
	w := dialect.Writer{Speller: s}
	child := func(f table.Column) string { return w.Type(f.Type) }
	text, ok := typeNames[t.Kind]
	switch {
	case t.Kind == table.Decimal:
		text = fmt.Sprintf("decimal(%d, %d)", t.Precision, t.Scale)
	case t.Kind == table.List:
		text = "array<" + dialect.List(t.Fields, child) + ">"
	case t.Kind == table.Map:
		text = "map<" + dialect.List(t.Fields, child) + ">"
	case t.Kind == table.Struct:
		text = "struct<" + dialect.List(
			t.Fields,
			func(f table.Column) string { return quoteName(f.Name) + ": " + child(f) },
		) + ">"
	case !ok:
		return "", dialect.Lacks("Spark cannot declare a column of type %s", t)
	}
	return text, w.Err
}

func (s speller) Literal(t table.Type, v table.Value) (string, error) {
	if v.IsNull() {
		return "NULL", nil
	}
	text := v.String()
	switch t.Kind {
	case table.Boolean, table.Int, table.Long:
		return text, nil
	case table.String, table.UUID, table.TimestampNs, table.TimestampTzNs:
		// Nanoseconds stay text, since a timestamp literal would silently cut them.
		return quoteText(text), nil
	case table.Float, table.Double, table.Decimal:
		name, err := s.Type(t)
		return "CAST(" + quoteText(text) + " AS " + name + ")", err
	case table.Date, table.Time, table.Timestamp, table.TimestampTz:
		return strings.ToUpper(typeNames[t.Kind]) + " " + quoteText(text), nil
	case table.Binary, table.Fixed:
		return "X" + quoteText(text), nil
	case table.Variant:
		return "parse_json(" + quoteText(text) + ")", nil
	case table.Geometry:
		wkb, err := t.Bytes(v)
		return fmt.Sprintf("st_setsrid(st_geomfromwkb(X'%x'), 4326)", wkb), err
	case table.Geography:
		wkb, err := t.Bytes(v)
		return fmt.Sprintf("st_geogfromwkb(X'%x')", wkb), err
	case table.List, table.Map, table.Struct:
		return s.nested(t, v)
	}
	return "", fmt.Errorf("a value of type %s can only be null", t)
}

func (s speller) nested(t table.Type, v table.Value) (string, error) {
	children, err := t.Split(v)
	w := dialect.Writer{Speller: s, Err: err}
	var parts []string
	for i, child := range children {
		if t.Kind == table.Struct {
			parts = append(parts, quoteText(t.Fields[i].Name))
		}
		literal := w.Literal(t.Child(i), child)
		if t.Has(table.Variant) {
			// Spark cannot cast a value that holds a variant, so the rows of a VALUES must have one type already.
			literal = "CAST(" + literal + " AS " + w.Type(t.Child(i)) + ")"
		}
		parts = append(parts, literal)
	}
	function := map[table.Kind]string{table.List: "array", table.Map: "map", table.Struct: "named_struct"}[t.Kind]
	return function + "(" + strings.Join(parts, ", ") + ")", w.Err
}
