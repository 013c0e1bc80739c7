package lake_test

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/lake/laketest"
)

// withFooter stores a Parquet file again, with its footer changed into one that the library would not write.
func withFooter(t *testing.T, b *laketest.Table, f *laketest.File, edit func(*metadata.FileMetaData)) *laketest.File {
	data := b.Store.Get(f.Path())
	start := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
	meta, err := metadata.NewFileMetaData(data[start:len(data)-8], nil)
	if err != nil {
		t.Fatal(err)
	}
	edit(meta)
	footer, err := meta.Serialize(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	size := binary.LittleEndian.AppendUint32(nil, uint32(len(footer)))
	return b.Opaque(slices.Concat(data[:start], footer, size, []byte("PAR1")), meta.NumRows)
}

func fresh[T any](*T) *T { return new(T) }

func TestDeltaEncodingOfAFixedLengthColumn(t *testing.T) {
	b := laketest.New(t, 2, "code fixed[3]")
	var rows, want []string
	for i := range 3000 {
		rows = append(rows, fmt.Sprintf(`{"code":"%03d"}`, i%1000))
		want = append(want, fmt.Sprintf("%x", fmt.Sprintf("%03d", i%1000)))
	}
	f := b.Parquet([]arrow.Field{laketest.ArrowField(1, "code", arrow.BinaryTypes.String)}, append(rows, `{}`),
		parquet.WithDictionaryDefault(false), parquet.WithEncoding(parquet.Encodings.DeltaByteArray),
		parquet.WithDataPageSize(500), parquet.WithBatchSize(100))
	b.Append(withFooter(t, b, f, func(meta *metadata.FileMetaData) {
		const fixedLength = 7
		column := meta.FileMetaData.Schema[1]
		*column.Type, column.TypeLength, column.LogicalType, column.ConvertedType = fixedLength, new(int32(3)), nil, nil
		meta.RowGroups[0].Columns[0].MetaData.Type = fixedLength
	}))
	wantRows(t, b, append(want, "null")...)
}

func TestHivesOldMapsAndNewerLogicalTypes(t *testing.T) {
	b := laketest.New(t, 2, "m map<string,int>", "s string")
	b.Append(withFooter(t, b, b.Data(`{"m":[{"key":"a","value":1}],"s":"x"}`), func(meta *metadata.FileMetaData) {
		elements := meta.FileMetaData.Schema
		entries := elements[2]
		entries.Name, entries.LogicalType = "map", fresh(entries.LogicalType)
		entries.LogicalType.UNKNOWN = fresh(entries.LogicalType.UNKNOWN)
	}))
	wantRows(t, b, `{"a":"1"} x`)
}

func TestUnsignedIntegersAreNotNegative(t *testing.T) {
	b := laketest.New(t, 2, "n long")
	b.Append(
		b.Parquet(
			[]arrow.Field{laketest.ArrowField(1, "n", arrow.PrimitiveTypes.Uint32)},
			[]string{`{"n":4000000000}`},
		),
	)
	wantRows(t, b, "4000000000")
}

func TestAFileWithNeitherIDsNorAMappingIsNeverAllNull(t *testing.T) {
	one, two := arrow.Field{
		Name: "one",
		Type: arrow.PrimitiveTypes.Int64,
	}, arrow.Field{
		Name: "two",
		Type: arrow.PrimitiveTypes.Int64,
	}
	b, row := laketest.New(t, 2, "one long", "two long"), []string{`{"one":1,"two":2}`}
	b.Append(b.Parquet([]arrow.Field{one, two}, row))
	wantRows(t, b, "1 2")
	b.Append(b.Parquet([]arrow.Field{two, one}, row))
	wantError(t, b, lake.ErrRowsNotChecked)
}

const avroMoney = `{"type":"fixed","name":"money","namespace":"of","size":4,"logicalType":"decimal","precision":9,"scale":2}`

func TestANamedAvroTypeKeepsItsScale(t *testing.T) {
	b := laketest.New(t, 2, "id long", "a decimal(9,2)", "b decimal(9,2)")
	b.Partition("identity 2", "identity 3")
	f := b.Parquet(b.ArrowFields()[:1], []string{`{"id":1}`}).In(big.NewRat(1, 10), big.NewRat(25, 2))
	b.Commit(commit{Add: files{f}, EditSchema: func(s string) string {
		return strings.Replace(strings.Replace(s, `"decimal(9,2)"`, avroMoney, 1), `"decimal(9,2)"`, `"of.money"`, 1)
	}})
	wantRows(t, b, "1 0.10 12.50")
}

func TestAnAvroTypeMayBeNamedFixed(t *testing.T) {
	b := laketest.New(t, 2, "id long", "a decimal(9,2)")
	b.Partition("identity 2")
	f := b.Parquet(b.ArrowFields()[:1], []string{`{"id":1}`}).In(big.NewRat(25, 2))
	b.Commit(commit{Add: files{f}, EditSchema: func(s string) string {
		return strings.Replace(s, `"decimal(9,2)"`,
			strings.Replace(avroMoney, `"money","namespace":"of"`, `"fixed"`, 1), 1)
	}})
	wantRows(t, b, "1 12.50")
}

func avroField(id int, name, typ string) string {
	return fmt.Sprintf(`{"name":%q,"field-id":%d,"type":["null",%s],"default":null}`, name, id, typ)
}

func TestAvroDataAndDeletes(t *testing.T) {
	b := laketest.New(
		t,
		2,
		"id long",
		"price decimal(9,2)",
		"at timestamptz",
		"day date",
		"tags map<string,list<double>>",
		"by_number map<int,string>",
		"place struct<city:string>",
		"added string",
	)
	id := avroField(1, "renamed", `"int"`)
	pairs := `{"type":"record","name":"kv","fields":[{"name":"key","type":"int","field-id":10},` + avroField(
		11, "value", `"string"`,
	) + `]}`
	data := b.Avro([]string{
		id,
		avroField(2, "price", avroMoney),
		avroField(3, "at", `{"type":"long","logicalType":"timestamp-micros"}`),
		avroField(4, "day", `{"type":"int","logicalType":"date"}`),
		avroField(5, "tags",
			`{"type":"map","key-id":6,"value-id":7,"values":{"type":"array","element-id":8,"items":"double"}}`),
		avroField(9, "by_number", `{"type":"array","logicalType":"map","items":`+pairs+`}`),
		avroField(12, "place", `{"type":"record","name":"r12","fields":[`+avroField(13, "city", `"string"`)+`]}`),
	}, object{
		"renamed": 1, "price": big.NewRat(-25, 2), "at": int64(-1), "day": int32(-1), "tags": object{"k": []any{1.5}},
		"by_number": []any{object{"key": 7, "value": "x"}}, "place": object{"city": "Oslo"},
	}, object{"renamed": 2}, object{"renamed": 3}, object{"renamed": 4})
	b.Append(data)
	positions, err := lake.EncodePositions(t.Context(), "AVRO", []decode.Position{{Path: data.Path(), Position: 1}})
	if err != nil {
		t.Fatal(err)
	}
	b.Delete(b.Opaque(positions, 1).With("content", 1).With("file_format", "AVRO"),
		b.Avro([]string{id}, object{"renamed": 3}).With("content", 2).With("equality_ids", []int{1}))
	wantRows(t, b, "4 null null null null null null null",
		`1 -12.50 1969-12-31T23:59:59.999999+00:00 1969-12-31 {"k":["1.5"]} {"7":"x"} {"city":"Oslo"} null`)

	whole := b.Store.Get(data.Path())
	b.Store.Put(data.Path(), whole[:len(whole)-20])
	wantError(t, b, lake.ErrUnreadable)
}
