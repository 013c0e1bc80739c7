package main

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/variant"
	ice "github.com/apache/iceberg-go/table"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
)

func only(record arrow.RecordBatch) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) { yield(record, nil) }
}

func onlySource(record string) string {
	return "func(yield func(arrow.RecordBatch, error) bool) { yield(" + record + ", nil) }"
}

// builder binds fields and b for the named columns, typed as the library itself maps them to Arrow.
func (s *session) builder(names []string) *array.RecordBuilder {
	var fields *arrow.Schema
	s.call(
		fmt.Sprintf(
			"fields := must(table.SchemaToArrowSchema(must(tbl.Schema().Select(true, %#v...)), nil, true, false))",
			names,
		),
		func() error {
			selected, err := s.loaded.Schema().Select(true, names...)
			if err == nil {
				fields, err = ice.SchemaToArrowSchema(selected, nil, true, false)
			}
			return err
		},
	)
	if s.err != nil {
		return nil
	}
	s.note("b := array.NewRecordBuilder(memory.DefaultAllocator, fields)")
	return array.NewRecordBuilder(memory.DefaultAllocator, fields)
}

func (s *session) finish(b *array.RecordBuilder) arrow.RecordBatch {
	if s.err != nil {
		return nil
	}
	s.note("record := b.NewRecordBatch()")
	return b.NewRecordBatch()
}

func (s *session) insertRecord(op table.Op) arrow.RecordBatch {
	names := make([]string, len(op.Columns))
	for i, c := range op.Columns {
		names[i] = c.Name
	}
	b := s.builder(names)
	if s.err != nil {
		return nil
	}
	for i, field := range b.Schema().Fields() {
		at, source := table.Index(op.Columns, field.Name), fmt.Sprintf("b.Field(%d)", i)
		if op.Generate != nil {
			s.generate(b.Field(i), source, op.Columns[at].Type, *op.Generate)
		}
		for _, row := range op.Rows {
			s.add(b.Field(i), source, op.Columns[at].Type, row[at])
		}
	}
	return s.finish(b)
}

func (s *session) generate(b array.Builder, source string, t table.Type, g table.Generate) {
	if t.Kind != table.Int && t.Kind != table.Long && t.Kind != table.String {
		s.note("%s.AppendNulls(%d)", source, g.Count)
		b.AppendNulls(int(g.Count))
		return
	}
	s.note(
		"for n := range int64(%d) {\n\tcheck(%s.AppendValueFromString(strconv.FormatInt(%d+n, 10)))\n}",
		g.Count,
		source,
		g.From,
	)
	for n := range g.Count {
		s.fail(b.AppendValueFromString(strconv.FormatInt(g.From+n, 10)))
	}
}

// keyRecord holds an equality delete's keys, and the columns by which the library routes them to a partition.
func (s *session) keyRecord(op table.Op) arrow.RecordBatch {
	keys, rows := slices.Clone(op.Key), slices.Clone(op.Rows)
	find := func(path ...string) int {
		return slices.IndexFunc(keys, func(key table.Field) bool { return slices.Equal(key.Path, path) })
	}
	for _, a := range op.Set {
		at := find(a.Column.Name)
		if at < 0 {
			keys = append(keys, table.Field{Path: []string{a.Column.Name}, Type: a.Column.Type})
		}
		for i, row := range rows {
			if at < 0 {
				rows[i] = append(slices.Clone(row), a.Value)
			} else if row[at] != a.Value {
				s.fail(adapter.Lacksf("iceberg-go cannot put a key in a partition other than its own"))
			}
		}
	}
	unrouted := slices.ContainsFunc(
		s.table.PartitionBy,
		func(p table.PartitionField) bool { return find(p.Column) < 0 },
	)
	evolved := len(s.table.PartitionBy) > 0 && len(op.Set) == 0 && len(s.loaded.Metadata().PartitionSpecs()) > 1
	if unrouted {
		s.fail(adapter.Lacksf("iceberg-go cannot write an equality delete that spans the partitions of a table"))
	} else if evolved {
		s.fail(adapter.Unsupportedf("the delete would not reach the files of the table's earlier partition specs"))
	}
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.String()
	}
	b := s.builder(names)
	if s.err != nil {
		return nil
	}
	var add func(b array.Builder, source string, path []string, row table.Row)
	add = func(b array.Builder, source string, path []string, row table.Row) {
		if at := find(path...); at >= 0 {
			s.add(b, source, keys[at].Type, row[at])
			return
		}
		put(s, b, source, true, "true")
		for i, field := range b.Type().(*arrow.StructType).Fields() {
			add(
				b.(*array.StructBuilder).FieldBuilder(i),
				fmt.Sprintf("%s.(%T).FieldBuilder(%d)", source, b, i),
				append(slices.Clone(path), field.Name),
				row,
			)
		}
	}
	for i, field := range b.Schema().Fields() {
		for _, row := range rows {
			add(b.Field(i), fmt.Sprintf("b.Field(%d)", i), []string{field.Name}, row)
		}
	}
	return s.finish(b)
}

func put[T any](s *session, b array.Builder, source string, value T, valueSource string) {
	typed, ok := b.(interface{ Append(T) })
	if !ok {
		s.fail(fmt.Errorf("a %T takes no %T", b, value))
		return
	}
	s.note("%s.(%T).Append(%s)", source, b, valueSource)
	typed.Append(value)
}

// add appends one value to b, which source spells.
func (s *session) add(b array.Builder, source string, t table.Type, v table.Value) {
	text := v.String()
	if v.IsNull() {
		s.note("%s.AppendNull()", source)
		b.AppendNull()
		return
	}
	switch t.Kind {
	case table.Boolean:
		put(s, b, source, text == "true", text)
	case table.Int:
		put(s, b, source, int32(s.integer(v)), text)
	case table.Long:
		put(s, b, source, s.integer(v), text)
	case table.String:
		put(s, b, source, text, strconv.Quote(text))
	case table.Float:
		f, spelling := s.float(t, v)
		put(s, b, source, float32(f), spelling)
	case table.Double:
		f, spelling := s.float(t, v)
		put(s, b, source, f, spelling)
	case table.Decimal:
		n, spelling := s.decimal(v)
		put(s, b, source, n, spelling)
	case table.Date:
		n, spelling := s.ticks(t, v)
		put(s, b, source, arrow.Date32(n), spelling)
	case table.Time:
		n, spelling := s.ticks(t, v)
		put(s, b, source, arrow.Time64(n), spelling)
	case table.Timestamp, table.TimestampTz, table.TimestampNs, table.TimestampTzNs:
		n, spelling := s.ticks(t, v)
		put(s, b, source, arrow.Timestamp(n), spelling)
	case table.Variant:
		parsed, err := variant.ParseJSON(text, false)
		s.fail(err)
		put(s, b, source, parsed, "must(variant.ParseJSON("+quote(text)+", false))")
	case table.List, table.Map, table.Struct:
		s.addNested(b, source, t, v)
	default:
		if extension, ok := b.(interface{ StorageBuilder() array.Builder }); ok {
			b, source = extension.StorageBuilder(), source+".(interface{ StorageBuilder() array.Builder }).StorageBuilder()"
		}
		data, spelling := s.bytes(t, v)
		put(s, b, source, data, spelling)
	}
}

func (s *session) addNested(b array.Builder, source string, t table.Type, v table.Value) {
	children, err := t.Split(v)
	s.fail(err)
	put(s, b, source, true, "true")
	for i, value := range children {
		var child array.Builder
		var method string
		switch b := b.(type) {
		case *array.StructBuilder:
			child, method = b.FieldBuilder(i), fmt.Sprintf("FieldBuilder(%d)", i)
		case *array.ListBuilder:
			child, method = b.ValueBuilder(), "ValueBuilder()"
		case *array.MapBuilder:
			child, method = b.KeyBuilder(), "KeyBuilder()"
			if i%2 == 1 {
				child, method = b.ItemBuilder(), "ItemBuilder()"
			}
		default:
			s.fail(fmt.Errorf("a %T takes no %s", b, t.Kind))
			return
		}
		s.add(child, fmt.Sprintf("%s.(%T).%s", source, b, method), t.Child(i), value)
	}
}
