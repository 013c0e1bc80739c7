package lake

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake/decode"
)

// Schema is one of a table's schemas.
type Schema struct {
	ID     int
	Fields []Field
}

// UnmarshalJSON reads a schema in the form of the spec's Appendix C.
func (s *Schema) UnmarshalJSON(data []byte) error {
	var stored map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&stored); err != nil {
		return err
	}
	s.ID, _ = jsonID(stored["schema-id"]) // optional in v1
	var err error
	s.Fields, err = parseStruct(stored, 0)
	return err
}

func jsonID(v any) (int, bool) {
	n, _ := v.(json.Number)
	id, err := strconv.ParseInt(string(n), 10, 32)
	return int(id), err == nil
}

func parseStruct(stored map[string]any, depth int) ([]Field, error) {
	items, ok := stored["fields"].([]any)
	if !ok {
		return nil, errors.New("a struct has no list of fields")
	}
	fields := make([]Field, len(items))
	for i, item := range items {
		item, _ := item.(map[string]any)
		name, _ := item["name"].(string)
		f, err := parseField(name, item["id"], item["required"], item["type"], depth)
		if err != nil {
			return nil, err
		}
		f.InitialDefault, f.WriteDefault = item["initial-default"], item["write-default"]
		fields[i] = f
	}
	return fields, nil
}

func parseField(name string, id, required, typ any, depth int) (f Field, err error) {
	fieldID, ok := jsonID(id)
	f.ID, f.Name, f.Required = fieldID, name, required == true
	if !ok {
		return f, fmt.Errorf("field %q has no id", name)
	} else if depth > decode.MaxNesting {
		return f, decode.OverLimit("the nesting of the schema", decode.MaxNesting)
	}
	if text, ok := typ.(string); ok {
		if f.Type, err = parsePrimitive(text); err != nil {
			err = fmt.Errorf("field %q: %w", name, err)
		}
		return f, err
	}
	nested, _ := typ.(map[string]any)
	kind, _ := nested["type"].(string)
	switch f.Type.Kind = table.Kind(kind); f.Type.Kind {
	case table.Struct:
		f.Children, err = parseStruct(nested, depth+1)
	case table.List:
		f.Children = make([]Field, 1)
		f.Children[0], err = parseField(
			"element", nested["element-id"], nested["element-required"], nested["element"], depth+1,
		)
	case table.Map:
		key, keyErr := parseField("key", nested["key-id"], true, nested["key"], depth+1)
		value, valueErr := parseField("value", nested["value-id"], nested["value-required"], nested["value"], depth+1)
		f.Children, err = []Field{key, value}, errors.Join(keyErr, valueErr)
	default:
		err = fmt.Errorf("field %q has no valid type", name)
	}
	f.Type.Fields = Columns(f.Children)
	return f, err
}

func parsePrimitive(text string) (table.Type, error) {
	name, _, _ := strings.Cut(text, "(")
	if kind := table.Kind(strings.TrimSpace(name)); kind == table.Geometry || kind == table.Geography {
		return table.Type{Kind: kind}, nil // the CRS does not change the stored values
	}
	t, err := table.ParseType(text)
	if t.Nested() {
		return t, fmt.Errorf("%q is not a primitive type", text)
	}
	return t, err
}

// Columns gives fields in the shared vocabulary. Default is the write default.
func Columns(fields []Field) []table.Column {
	var columns []table.Column
	for _, f := range fields {
		// An invalid default is the audit's to report. It does not change stored rows.
		value, _ := f.DefaultValue(f.WriteDefault, func(child Field) any { return child.WriteDefault })
		columns = append(columns, table.Column{Name: f.Name, Type: f.Type, Required: f.Required, Default: value})
	}
	return columns
}

// Columns returns the columns of the current schema.
func (t *Table) Columns() []table.Column { return Columns(t.CurrentSchema().Fields) }

// Placed is a field with its place in a schema.
type Placed struct {
	Field
	Path     string // dotted
	ParentID int    // 0 for a column
	Repeated bool   // inside a list or a map
}

// All yields every field at any depth, parents first.
func (s *Schema) All() iter.Seq[Placed] {
	return func(yield func(Placed) bool) { walkFields(Placed{Field: Field{Children: s.Fields}}, yield) }
}

// Inside yields the fields directly under this one.
func (p Placed) Inside() iter.Seq2[int, Placed] {
	return func(yield func(int, Placed) bool) {
		for i, f := range p.Children {
			child := Placed{f, f.Name, p.ID, p.Repeated || p.Type.Kind == table.List || p.Type.Kind == table.Map}
			if p.Type.Kind != "" {
				child.Path = p.Path + "." + f.Name
			}
			if !yield(i, child) {
				return
			}
		}
	}
}

func walkFields(parent Placed, yield func(Placed) bool) bool {
	for _, p := range parent.Inside() {
		if !yield(p) || !walkFields(p, yield) {
			return false
		}
	}
	return true
}

// Find returns the field with the given id, at any depth.
func (s *Schema) Find(id int) (Placed, bool) {
	for f := range s.All() {
		if f.ID == id {
			return f, true
		}
	}
	return Placed{}, false
}

// FindField looks in the current schema, then in earlier ones, as a dropped column may still be a delete's key.
func (t *Table) FindField(id int) (Placed, bool) {
	if f, ok := t.CurrentSchema().Find(id); ok {
		return f, true
	}
	for _, s := range slices.Backward(t.Schemas) {
		if f, ok := s.Find(id); ok {
			return f, true
		}
	}
	return Placed{}, false
}

// FieldFor returns a field as the files of a manifest are to be read with it. That is its latest form,
// unless REPLACE TABLE has given its id to a column of another type since the manifest's snapshot.
func (t *Table) FieldFor(m *Listed, id int) (Placed, bool) {
	latest, ok := t.FindField(id)
	if then, had := m.schema.Find(id); had && !Promotes(then.Type, latest.Type, t.FormatVersion) {
		return then, true
	}
	return latest, ok
}

// Promotes reports whether the spec lets a field of one type become one of the other.
func Promotes(from, to table.Type, version int) bool {
	switch {
	case from.Kind == table.Decimal && to.Kind == table.Decimal:
		return to.Scale == from.Scale && to.Precision >= from.Precision
	case from.Kind == to.Kind:
		return from.Length == to.Length
	case from.Kind == table.Date:
		return version >= 3 && (to.Kind == table.Timestamp || to.Kind == table.TimestampNs)
	}
	return from.Kind == table.Unknown || from.Kind == table.Int && to.Kind == table.Long ||
		from.Kind == table.Float && to.Kind == table.Double
}
