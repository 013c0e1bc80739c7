package lake

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake/avro"
	"github.com/icetrial/icetrial/internal/lake/decode"
)

// Spec is a partition spec as stored.
type Spec struct {
	ID     int         `json:"spec-id"`
	Fields []SpecField `json:"fields"`
}

// SpecField is one field of a partition spec or sort order, as stored.
type SpecField struct {
	Name      string   `json:"name"`
	FieldID   Optional `json:"field-id"`
	SourceID  Optional `json:"source-id"`
	SourceIDs []int    `json:"source-ids"`
	Transform string   `json:"transform"`
}

// Source returns the id of the field's one source column.
func (f SpecField) Source() int {
	if !f.SourceID.Set && len(f.SourceIDs) > 0 {
		return f.SourceIDs[0]
	}
	return int(f.SourceID.Value)
}

// Parse splits the transform into name and width, and says whether the spec defines it.
func (f SpecField) Parse() (name string, width int, known bool) {
	name, argument, sized := strings.Cut(strings.ToLower(f.Transform), "[")
	if !sized {
		return name, 0, slices.Contains([]string{"identity", "year", "month", "day", "hour", "void"}, name)
	}
	width, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(argument, "]")))
	return name, width, err == nil && width > 0 && (name == "bucket" || name == "truncate") && len(f.SourceIDs) < 2
}

func (s *Spec) unpartitioned() bool {
	return s != nil && !slices.ContainsFunc(s.Fields, func(f SpecField) bool { return f.Transform != "void" })
}

// PartitionBy returns the current partition spec, without its void fields. A nested source has a dotted name.
func (t *Table) PartitionBy() []table.PartitionField {
	spec := t.Spec(t.DefaultSpecID)
	if spec == nil {
		return nil
	}
	var fields []table.PartitionField
	for _, f := range spec.Fields {
		source, _ := t.FindField(f.Source())
		if name, width, _ := f.Parse(); name != "void" {
			fields = append(fields, table.PartitionField{Column: source.Path, Transform: name, Width: width})
		}
	}
	return fields
}

// Partition is a file's partition tuple.
type Partition struct {
	// Key is equal for equal tuples, whichever Avro types a writer chose and across type promotions.
	Key string
	// Values holds nil, bool, int64, float64, []byte, or *big.Int for a decimal's unscaled digits.
	Values []any
	ids    []Optional
}

func decodePartition(file *avro.Record) (*Partition, error) {
	ids, values, err := file.Tuple(102, "partition")
	if err != nil {
		return nil, err
	}
	p := &Partition{Values: values, ids: ids}
	var parts []string
	for _, value := range values {
		if data, ok := value.([]byte); ok {
			parts = append(parts, strconv.Quote(string(data)))
		} else {
			parts = append(parts, fmt.Sprint(value)) // keeps -0 apart from 0, and makes all NaNs one
		}
	}
	p.Key = strings.Join(parts, ",")
	return p, nil
}

// PartitionValue returns a file's value for the i-th field of its spec.
// source is the type of the field's source column, which depends on the schema being read.
func (t *Table) PartitionValue(f Tracked, i int, source table.Type) (table.Value, error) {
	field := t.Spec(f.In.SpecID).Fields[i]
	if at := slices.Index(f.Partition.ids, field.FieldID); field.FieldID.Set && at >= 0 {
		i = at
	} else if i >= len(f.Partition.Values) {
		return table.Value{}, fmt.Errorf("the partition has no field %q", field.Name)
	}
	value := f.Partition.Values[i]
	switch _, _, known := field.Parse(); {
	case value == nil:
		return table.Value{}, nil
	case !known || source.Kind == "":
		return table.Text(fmt.Sprint(value)), nil
	}
	return decode.Value(field.ResultType(source), value, 0)
}

// InNullPartition reports whether a file has null for a partition field. A void field has nothing else, and does not
// count.
func (t *Table) InNullPartition(f Tracked) bool {
	spec := t.Spec(f.In.SpecID)
	if spec == nil || !slices.Contains(f.Partition.Values, nil) {
		return false
	}
	for i, field := range spec.Fields {
		if field.Transform == "void" {
			continue
		}
		// A value that is missing cannot be ruled out as null.
		if value, err := t.PartitionValue(f, i, table.Type{}); err != nil || value.IsNull() {
			return true
		}
	}
	return false
}

// ResultType returns the type of the values that a known transform gives.
func (f SpecField) ResultType(source table.Type) table.Type {
	switch name, _, _ := f.Parse(); name {
	case "identity", "truncate":
		return source
	case "day":
		return table.Type{Kind: table.Date}
	}
	return table.Type{Kind: table.Int}
}

// identityValue returns the value that a file's partition gives to a column, if any.
func (t *Table) identityValue(f Tracked, column Field) (_ table.Value, found bool, _ error) {
	if spec := t.Spec(f.In.SpecID); spec != nil {
		for i, field := range spec.Fields {
			if field.Transform == "identity" && field.Source() == column.ID {
				value, err := t.PartitionValue(f, i, column.Type)
				return value, true, err
			}
		}
	}
	return table.Value{}, false, nil
}
