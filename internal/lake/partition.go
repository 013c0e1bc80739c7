package lake

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/icetrial/icetrial/harness/table"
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

func decodePartition(file *avroRecord) (*Partition, error) {
	if len(file.node.child(102, "partition").children) == 0 {
		return &Partition{}, nil
	}
	record := file.record(102, "partition")
	p := &Partition{}
	var parts []string
	for _, field := range record.node.children {
		value, err := plainAvro(field, record.values[field.name])
		if err != nil {
			return nil, err
		}
		p.Values, p.ids = append(p.Values, value), append(p.ids, field.id)
		if data, ok := value.([]byte); ok {
			parts = append(parts, strconv.Quote(string(data)))
		} else {
			parts = append(parts, fmt.Sprint(value)) // keeps -0 apart from 0, and makes all NaNs one
		}
	}
	p.Key = strings.Join(parts, ",")
	return p, nil
}

// plainAvro undoes the Avro library's decoding of logical types.
func plainAvro(field *avroNode, value any) (any, error) {
	switch v := value.(type) {
	case nil, bool, int64, float64, []byte:
		return v, nil
	case int32:
		return int64(v), nil
	case float32:
		return float64(v), nil
	case [16]byte:
		return v[:], nil
	case string:
		if id, err := uuid.Parse(v); field.logical == "uuid" && err == nil {
			return id[:], nil
		}
		return []byte(v), nil
	case time.Duration:
		return v.Microseconds(), nil
	case time.Time:
		if field.logical == "date" {
			return v.Unix() / secondsPerDay, nil
		} else if strings.HasSuffix(field.logical, "nanos") {
			return v.UnixNano(), nil
		}
		return v.UnixMicro(), nil
	case *big.Rat:
		return new(big.Rat).Mul(v, new(big.Rat).SetInt(pow10(min(field.scale, math.MaxInt8)))).Num(), nil
	}
	return nil, fmt.Errorf("partition field %q is not a primitive", field.name)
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
	switch name, _, known := field.Parse(); {
	case value == nil:
		return table.Value{}, nil
	case !known || source.Kind == "":
		return table.Text(fmt.Sprint(value)), nil
	case name == "identity" || name == "truncate":
		return canonical(source, value, 0)
	case name == "day":
		return canonical(table.Type{Kind: table.Date}, value, 0)
	}
	return canonical(table.Type{Kind: table.Int}, value, 0)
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
