package main

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/parquet/variant"
	ice "github.com/apache/iceberg-go/table"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/column"
	"github.com/icetrial/icetrial/internal/fingerprint"
)

func (s *session) read(q table.Query) []table.Row {
	if q.Of != "" {
		return s.readOf(q)
	}
	var options []ice.ScanOption
	var sources []string
	option := func(o ice.ScanOption, format string, argument any) {
		options, sources = append(options, o), append(sources, fmt.Sprintf(format, argument))
	}
	if len(q.Where) > 0 {
		filter, source := s.filter(q.Where)
		option(ice.WithRowFilter(filter), "table.WithRowFilter(%s)", source)
	}
	if !q.Count {
		names := make([]string, len(q.Columns))
		for i, c := range q.Columns {
			names[i] = c.Name
		}
		option(ice.WithSelectedFields(names...), "table.WithSelectedFields(%#v...)", names)
	}
	if q.Limit > 0 {
		option(ice.WithLimit(int64(q.Limit)), "table.WithLimit(%d)", q.Limit)
	}
	if q.Snapshot != 0 {
		option(ice.WithSnapshotID(q.Snapshot), "table.WithSnapshotID(%d)", q.Snapshot)
	}
	s.load()
	var scan *ice.Scan
	s.call(
		"scan := tbl.Scan("+strings.Join(sources, ", ")+")",
		func() error { scan = s.loaded.Scan(options...); return nil },
	)
	if q.Branch != "" {
		s.call(fmt.Sprintf("scan = must(scan.UseRef(%q))", q.Branch), func() (err error) {
			scan, err = scan.UseRef(q.Branch)
			return err
		})
	}
	var result arrow.Table
	s.call("result := must(scan.ToArrowTable(ctx))", func() (err error) {
		result, err = scan.ToArrowTable(s.ctx)
		return err
	})
	if s.err != nil {
		return nil
	}
	defer result.Release()
	if q.Count {
		s.note("fmt.Println(result.NumRows())")
		return []table.Row{{table.Text(strconv.FormatInt(result.NumRows(), 10))}}
	}
	s.note("fmt.Println(result)")
	if q.Buckets > 0 {
		return s.fingerprint(result, q)
	}
	return rowsOf(result, q.Columns)
}

// fingerprint spells only a batch of the rows at a time.
func (s *session) fingerprint(result arrow.Table, q table.Query) []table.Row {
	answer, batches := fingerprint.CRC32.Answerer(q), array.NewTableReader(result, column.BatchRows)
	defer batches.Release()
	for s.err == nil && batches.Next() {
		batch := array.NewTableFromRecords(result.Schema(), []arrow.RecordBatch{batches.RecordBatch()})
		rows := rowsOf(batch, q.Columns)
		batch.Release()
		fingerprint.Canonical(q.Columns, rows)
		s.err = cmp.Or(answer.Add(rows), s.ctx.Err())
	}
	return answer.Rows()
}

func rowsOf(result arrow.Table, columns []table.Column) []table.Row {
	rows := make([]table.Row, result.NumRows())
	for i := range rows {
		rows[i] = make(table.Row, len(columns))
	}
	for j, c := range columns {
		found := result.Schema().FieldIndices(c.Name)
		if len(found) == 0 {
			for _, row := range rows {
				row[j] = table.Text("(the result has no such column)")
			}
			continue
		}
		next := 0
		for _, chunk := range result.Column(found[0]).Data().Chunks() {
			for i := range chunk.Len() {
				rows[next][j] = valueAt(chunk, i, c.Type)
				next++
			}
		}
	}
	return rows
}

// valueAt goes by the Arrow type that the library returned. An odd answer is
// spelt out rather than raised, so that it counts against the engine.
func valueAt(values arrow.Array, i int, t table.Type) table.Value {
	if values.IsNull(i) || values.DataType().ID() == arrow.NULL {
		return table.Value{}
	}
	switch a := values.(type) {
	case *extensions.VariantArray:
		value, err := a.Value(i)
		var text []byte
		if err == nil {
			text, err = json.Marshal(variantTree(value))
		}
		if err != nil {
			return table.Text("(" + err.Error() + ")")
		}
		return table.Text(string(text))
	case array.ExtensionArray:
		return valueAt(a.Storage(), i, t)
	case *array.Dictionary:
		return valueAt(a.Dictionary(), a.GetValueIndex(i), t)
	case *array.Float32:
		return t.FromFloat(float64(a.Value(i)))
	case *array.Float64:
		return t.FromFloat(a.Value(i))
	case *array.Decimal128:
		return table.Text(fmt.Sprintf("%se-%d", a.Value(i).BigInt(), a.DataType().(*arrow.Decimal128Type).Scale))
	case *array.Date32:
		return table.Type{Kind: table.Date}.FromTime(time.Unix(int64(a.Value(i))*86400, 0))
	case *array.Time64:
		return table.Text(a.Value(i).ToTime(a.DataType().(*arrow.Time64Type).Unit).Format("15:04:05.000000000"))
	case *array.Timestamp:
		held := a.DataType().(*arrow.TimestampType)
		spelling := table.Type{Kind: table.TimestampNs}
		if held.TimeZone != "" {
			spelling.Kind = table.TimestampTzNs
		}
		return spelling.FromTime(a.Value(i).ToTime(held.Unit))
	case interface{ Value(int) []byte }:
		return table.Text(hex.EncodeToString(a.Value(i)))
	}
	if children, ok := childrenAt(values, i, t); ok {
		return t.Join(children)
	}
	return table.Text(strings.Clone(values.ValueStr(i)))
}

func childrenAt(values arrow.Array, i int, t table.Type) (children []table.Value, ok bool) {
	switch a := values.(type) {
	case *array.Struct:
		if ok = t.Kind == table.Struct && a.NumField() == len(t.Fields); ok {
			for f := range t.Fields {
				children = append(children, valueAt(a.Field(f), i, t.Child(f)))
			}
		}
	case *array.Map:
		ok = t.Kind == table.Map
		for at, end := a.ValueOffsets(i); ok && at < end; at++ {
			children = append(children, valueAt(a.Keys(), int(at), t.Child(0)), valueAt(a.Items(), int(at), t.Child(1)))
		}
	case array.ListLike:
		ok = t.Kind == table.List
		for at, end := a.ValueOffsets(i); ok && at < end; at++ {
			children = append(children, valueAt(a.ListValues(), int(at), t.Child(0)))
		}
	}
	return children, ok
}

// variantTree leaves scalars for Arrow to spell. Its own JSON would turn an empty array into null.
func variantTree(v variant.Value) any {
	switch held := v.Value().(type) {
	case variant.ArrayValue:
		items := []any{}
		for item := range held.Values() {
			items = append(items, variantTree(item))
		}
		return items
	case variant.ObjectValue:
		fields := object{}
		for key, item := range held.Values() {
			fields[key] = variantTree(item)
		}
		return fields
	}
	return v
}
