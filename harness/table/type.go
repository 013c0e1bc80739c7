// Package table is the vocabulary that scenarios, the model, the reference
// reader and the engines share: types, values, predicates and operations.
// Everything in it has a JSON form, which the adapter protocol carries.
package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Kind is the name of an Iceberg type, without its parameters.
type Kind string

// The kinds, spelt as in the Iceberg spec.
const (
	Boolean       Kind = "boolean"
	Int           Kind = "int"
	Long          Kind = "long"
	Float         Kind = "float"
	Double        Kind = "double"
	Decimal       Kind = "decimal"
	Date          Kind = "date"
	Time          Kind = "time"
	Timestamp     Kind = "timestamp"
	TimestampTz   Kind = "timestamptz"
	TimestampNs   Kind = "timestamp_ns"
	TimestampTzNs Kind = "timestamptz_ns"
	String        Kind = "string"
	UUID          Kind = "uuid"
	Fixed         Kind = "fixed"
	Binary        Kind = "binary"
	Variant       Kind = "variant"
	Geometry      Kind = "geometry"
	Geography     Kind = "geography"
	Unknown       Kind = "unknown"
	List          Kind = "list"
	Map           Kind = "map"
	Struct        Kind = "struct"
)

// Kinds lists every kind.
func Kinds() []Kind {
	return []Kind{
		Boolean, Int, Long, Float, Double, Decimal, Date, Time, Timestamp, TimestampTz, TimestampNs, TimestampTzNs,
		String, UUID, Fixed, Binary, Variant, Geometry, Geography, Unknown, List, Map, Struct,
	}
}

// Type is an Iceberg type.
type Type struct {
	Kind      Kind `json:"kind"`
	Precision int  `json:"precision,omitempty"` // decimal
	Scale     int  `json:"scale,omitempty"`     // decimal
	Length    int  `json:"length,omitempty"`    // fixed
	// Fields holds a struct's fields, a list's "element", or a map's "key" and "value".
	Fields []Column `json:"fields,omitempty"`
}

// Column is a column of a table, or a child of a nested type.
type Column struct {
	Name     string `json:"name"`
	Type     Type   `json:"type"`
	Required bool   `json:"required,omitempty"`
	// Default is what a writer stores when an insert leaves the column out.
	Default Value `json:"default,omitzero"`
}

// The row lineage columns, both of type long. Each engine maps them to its own spelling.
const (
	RowID       = "_row_id"
	LastUpdated = "_last_updated_sequence_number"
)

// LineageColumns returns the two row lineage columns.
func LineageColumns() []Column {
	return []Column{{Name: RowID, Type: Type{Kind: Long}}, {Name: LastUpdated, Type: Type{Kind: Long}}}
}

// Nested reports whether t is a list, map or struct.
func (t Type) Nested() bool { return t.Kind == List || t.Kind == Map || t.Kind == Struct }

// Has reports whether t is, or holds at any depth, one of the kinds.
func (t Type) Has(kinds ...Kind) bool {
	return slices.Contains(kinds, t.Kind) ||
		slices.ContainsFunc(t.Fields, func(f Column) bool { return f.Type.Has(kinds...) })
}

// NeedsV3 reports whether a v2 table cannot hold t.
func (t Type) NeedsV3() bool {
	return t.Has(TimestampNs, TimestampTzNs, Variant, Geometry, Geography, Unknown)
}

// String spells t as ParseType reads it.
func (t Type) String() string {
	switch {
	case t.Kind == Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == Fixed:
		return fmt.Sprintf("fixed[%d]", t.Length)
	case t.Nested():
		parts := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			parts[i] = f.Type.String()
			if t.Kind == Struct {
				parts[i] = f.Name + ":" + parts[i]
			}
		}
		return string(t.Kind) + "<" + strings.Join(parts, ",") + ">"
	}
	return string(t.Kind)
}

const maxTypeDepth = 16

// ParseType reads a type such as long, decimal(10,2), fixed[16], list<int>,
// map<string,variant> or struct<k:int,v:string>.
func ParseType(text string) (Type, error) { return parseType(text, 0) }

func parseType(text string, depth int) (Type, error) {
	if depth > maxTypeDepth {
		return Type{}, fmt.Errorf("a type may nest %d deep at most", maxTypeDepth)
	}
	text = strings.TrimSpace(text)
	name, args := text, []string(nil)
	if open := strings.IndexAny(text, "(<["); open >= 0 {
		closer := map[byte]byte{'(': ')', '<': '>', '[': ']'}[text[open]]
		if text[len(text)-1] != closer {
			return Type{}, fmt.Errorf("type %q does not end in %q", text, string(closer))
		}
		name, args = strings.TrimSpace(text[:open]), splitArguments(text[open+1:len(text)-1])
	}
	t := Type{Kind: Kind(strings.ToLower(name))}
	switch {
	case !slices.Contains(Kinds(), t.Kind):
		return Type{}, &UnknownTypeError{Name: name}
	case t.Kind == Decimal:
		n := integers(args)
		if len(n) != 2 || n[0] < 1 || n[0] > 38 || n[1] < 0 || n[1] > n[0] {
			return Type{}, fmt.Errorf("type %q: write decimal(P,S), with P from 1 to 38 and S from 0 to P", text)
		}
		t.Precision, t.Scale = n[0], n[1]
	case t.Kind == Fixed:
		n := integers(args)
		if len(n) != 1 || n[0] < 1 {
			return Type{}, fmt.Errorf("type %q: write fixed[LENGTH]", text)
		}
		t.Length = n[0]
	case t.Nested():
		return parseChildren(t, text, args, depth)
	case args != nil:
		return Type{}, fmt.Errorf("type %s takes no parameters", t.Kind)
	}
	return t, nil
}

func parseChildren(t Type, text string, args []string, depth int) (Type, error) {
	names := map[Kind][]string{List: {"element"}, Map: {"key", "value"}}[t.Kind]
	if len(args) == 0 || (t.Kind != Struct && len(args) != len(names)) {
		return Type{}, fmt.Errorf("type %q: write list<TYPE>, map<KEY,VALUE> or struct<NAME:TYPE,...>", text)
	}
	for i, arg := range args {
		var field Column
		if t.Kind == Struct {
			name, rest, ok := strings.Cut(arg, ":")
			field.Name, arg = strings.TrimSpace(name), rest
			if !ok || field.Name == "" || Index(t.Fields, field.Name) >= 0 {
				return Type{}, fmt.Errorf("type %q: each field is NAME:TYPE, with a name of its own", text)
			}
		} else {
			field.Name, field.Required = names[i], names[i] == "key"
		}
		var err error
		if field.Type, err = parseType(arg, depth+1); err != nil {
			return Type{}, err
		}
		t.Fields = append(t.Fields, field)
	}
	return t, nil
}

// UnknownTypeError is ParseType's error for a name that is no Kind.
type UnknownTypeError struct{ Name string }

func (e *UnknownTypeError) Error() string { return fmt.Sprintf("unknown type %q", e.Name) }

// splitArguments splits at the commas that no bracket encloses.
func splitArguments(text string) []string {
	var parts []string
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case strings.ContainsRune("(<[", r):
			depth++
		case strings.ContainsRune(")>]", r):
			depth--
		case r == ',' && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// integers returns nil unless every argument is an integer.
func integers(args []string) []int {
	out := make([]int, len(args))
	for i, arg := range args {
		var err error
		if out[i], err = strconv.Atoi(strings.TrimSpace(arg)); err != nil {
			return nil
		}
	}
	return out
}

// Index returns the position of the named column, or -1.
func Index(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.Name == name })
}
