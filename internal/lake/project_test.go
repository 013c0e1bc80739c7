package lake_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/variant"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
)

func TestTypes(t *testing.T) {
	point := base64.StdEncoding.EncodeToString(
		[]byte("\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\xf0\x3f\x00\x00\x00\x00\x00\x00\x00\x40"),
	)
	for _, c := range []struct{ typ, stored, want string }{
		{"boolean", `true`, "true"},
		{"int", `-2147483648`, "-2147483648"},
		{"long", `9223372036854775807`, "9223372036854775807"},
		{"float", `0.1`, "0.1"},
		{"double", `"NaN"`, "NaN"},
		{"double", `"-Inf"`, "-Infinity"},
		{"decimal(9,2)", `"-0.50"`, "-0.50"},
		{"decimal(38,10)", `"-1234567890123456789012345678.0123456789"`, "-1234567890123456789012345678.0123456789"},
		{"date", `"1582-10-10"`, "1582-10-10"},
		{"time", `"23:59:59.999999"`, "23:59:59.999999"},
		{"timestamp", `"1969-12-31T23:59:59.999999"`, "1969-12-31T23:59:59.999999"},
		{"timestamptz", `"2024-02-29T13:05:00Z"`, "2024-02-29T13:05:00.000000+00:00"},
		{"timestamp_ns", `"1969-12-31T23:59:59.999999999"`, "1969-12-31T23:59:59.999999999"},
		{"timestamptz_ns", `"2024-02-29T13:05:00.000000001Z"`, "2024-02-29T13:05:00.000000001+00:00"},
		{"string", `"Zürich"`, "Zürich"},
		{"string", `""`, ""},
		{"uuid", `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`, "f79c3e09-677c-4bbd-a479-3f349cb785e7"},
		{"fixed[2]", `"AP8="`, "00ff"},
		{"binary", `"AP8="`, "00ff"},
		{"geometry", `"` + point + `"`, "POINT (1 2)"},
		{"list<int>", `[]`, "[]"},
		{"list<list<int>>", `[[1,null],null,[],[2]]`, `[["1",null],null,[],["2"]]`},
		{"map<string,list<int>>", `[{"key":"b","value":[1]},{"key":"a","value":null}]`, `{"a":null,"b":["1"]}`},
		{"struct<a:int,b:struct<c:string>>", `{"a":null,"b":{"c":null}}`, `{"a":null,"b":{"c":null}}`},
		{"list<struct<a:int,b:list<int>>>", `[{"a":1,"b":[1,2]},null,{"a":2,"b":[]}]`, `[{"a":"1","b":["1","2"]},null,{"a":"2","b":[]}]`},
	} {
		t.Run(c.typ, func(t *testing.T) {
			b := laketest.New(t, 3, "id int", "v "+c.typ, "nothing unknown")
			b.Append(b.Data(`{"id":1,"v":`+c.stored+`}`, `{"id":2,"v":null}`, `{"id":3,"v":`+c.stored+`}`))
			wantRows(t, b, "1 "+c.want+" null", "2 null null", "3 "+c.want+" null")
		})
	}
}

func TestVariants(t *testing.T) {
	texts := []string{
		`{"a":1,"b":[1,"x",null],"c":{"d":1.5}}`,
		`{"a":"text"}`,
		`{}`,
		`[1,2]`,
		`"plain"`,
		`null`,
		`true`,
		`{"a":null,"b":[]}`,
	}
	for name, typ := range map[string]*extensions.VariantType{
		"unshredded": extensions.NewDefaultVariantType(),
		"as string":  extensions.NewShreddedVariantType(arrow.BinaryTypes.String),
	} {
		t.Run(name, func(t *testing.T) {
			builder := extensions.NewVariantBuilder(memory.DefaultAllocator, typ)
			for _, text := range texts {
				value, err := variant.ParseJSON(text, false)
				if err != nil {
					t.Fatal(err)
				}
				builder.Append(value)
			}
			b := laketest.New(t, 3, "v variant")
			schema := arrow.NewSchema([]arrow.Field{laketest.ArrowField(1, "v", typ)}, nil)
			b.Append(b.Record(array.NewRecordBatch(schema, []arrow.Array{builder.NewArray()}, int64(len(texts)))))
			wantRows(t, b, texts...)
		})
	}
}

func TestVariantShreddedAsObject(t *testing.T) {
	level := func(typed arrow.DataType, first ...arrow.Field) arrow.DataType {
		return arrow.StructOf(append(
			first,
			arrow.Field{
				Name:     "value",
				Type:     arrow.BinaryTypes.Binary,
				Nullable: true,
			},
			arrow.Field{Name: "typed_value", Type: typed, Nullable: true},
		)...)
	}
	stored := level(arrow.StructOf(
		arrow.Field{Name: "a", Type: level(arrow.FixedWidthTypes.Date32)},
		arrow.Field{Name: "b", Type: level(arrow.ListOfNonNullable(level(arrow.PrimitiveTypes.Int64)))},
	), arrow.Field{Name: "metadata", Type: arrow.BinaryTypes.Binary})
	rest, err := variant.ParseJSON(`{"c":1.5}`, false)
	if err != nil {
		t.Fatal(err)
	}
	encode := base64.StdEncoding.EncodeToString
	row := func(fields string) string {
		return fmt.Sprintf(`{"v":{"metadata":%q,%s}}`, encode(rest.Metadata().Bytes()), fields)
	}
	const null, yes = `"AA=="`, `"BA=="`
	b := laketest.New(t, 3, "v variant")
	b.Append(b.Parquet([]arrow.Field{laketest.ArrowField(1, "v", stored)}, []string{
		row(
			`"value":"` + encode(
				rest.Bytes(),
			) + `","typed_value":{"a":{"typed_value":"2024-02-29"},"b":{"typed_value":[{"typed_value":1},{"value":` + yes + `}]}}`,
		),
		row(`"typed_value":{"a":{},"b":{}}`),
		row(`"typed_value":{"a":{"value":` + null + `},"b":{"typed_value":[]}}`),
		row(`"value":` + yes),
	}))
	wantRows(t, b, `{"a":"2024-02-29","b":[1,true],"c":1.5}`, `{}`, `{"a":null,"b":[]}`, `true`)
}

func TestSchemaEvolution(t *testing.T) {
	b := laketest.New(t, 3, "n int", "f float", "d date", "old string", "s struct<gone:list<int>>")
	b.Append(b.Data(`{"n":1,"f":0.1,"d":"2024-02-29","old":"x","s":{"gone":[1,2]}}`, `{"n":2}`))
	fields := b.Fields()
	fields[0]["type"], fields[0]["name"], fields[1]["type"], fields[2]["type"] = "long", "renamed", "double", "timestamp"
	inner := b.Field("k int")
	inner["initial-default"] = 5
	fields[4]["type"].(object)["fields"] = []object{inner}
	reused := b.Field("old string")
	reused["initial-default"], reused["write-default"] = "initial", "written"
	b.SetSchema(fields[4], fields[0], fields[1], fields[2], reused)
	b.Append(b.Data(`{"renamed":3}`))
	wantRows(t, b, `{"k":"5"} 1 0.10000000149011612 2024-02-29T00:00:00.000000 initial`,
		"null 2 null null initial", "null 3 null null null")
	if got := b.Load().Columns()[4].Default; got != table.Text("written") {
		t.Fatalf("the column's default is %v", got)
	}
}

func TestNestedDefaults(t *testing.T) {
	b := laketest.New(t, 3, "id int")
	b.Append(b.Data(`{"id":1}`))
	point, list := b.Field("point struct<x:int>"), b.Field("list list<decimal(4,2)>")
	pairs := b.Field("pairs map<string,long>")
	point["type"].(object)["fields"].([]object)[0]["initial-default"] = 0
	point["initial-default"], list["initial-default"] = object{}, []any{"1.50"}
	pairs["initial-default"] = object{"keys": []any{"k"}, "values": []any{int64(9007199254740993)}}
	b.SetSchema(append(b.Fields(), point, list, pairs)...)
	b.Save()
	wantRows(t, b, `1 {"x":"0"} ["1.50"] {"k":"9007199254740993"}`)
}

func TestImportedFile(t *testing.T) {
	b := laketest.New(t, 2, "id long", "city string", "items list<struct<n:int>>")
	b.Partition("identity 2")
	b.Meta["properties"] = object{"schema.name-mapping.default": `[{"field-id":1,"names":["id","key"]},
		{"field-id":3,"names":["items"],"fields":[{"field-id":4,"names":["element"],"fields":[{"field-id":5,"names":["n"]}]}]}]`}
	item := arrow.StructOf(arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int32})
	fields := []arrow.Field{{Name: "items", Type: arrow.ListOf(item)}, {Name: "key", Type: arrow.PrimitiveTypes.Int64}}
	b.Append(b.Parquet(fields, []string{`{"key":1,"items":[{"n":4}]}`}).In("Oslo"))
	wantRows(t, b, `1 Oslo [{"n":"4"}]`)
}

func TestWrongStoredTypeIsUnreadable(t *testing.T) {
	for _, declared := range []string{"string", "struct<a:int>", "list<int>", "variant", "double"} {
		b := laketest.New(t, 3, fmt.Sprint("v ", declared))
		b.Append(b.Parquet([]arrow.Field{laketest.ArrowField(1, "v", arrow.PrimitiveTypes.Int64)}, []string{`{"v":1}`}))
		wantError(t, b, lake.ErrUnreadable)
	}
}
