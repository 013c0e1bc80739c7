package laketest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/icetrial/icetrial/harness/table"
)

// File is a data or delete file that is stored and can be committed.
type File struct {
	// Fields is the entry's data_file record, by the spec's field names.
	Fields Object
	// Partition holds a value for each field of the spec.
	Partition []any
	spec      int
}

// Path returns the file's URI.
func (f *File) Path() string { return f.Fields["file_path"].(string) }

// In sets the file's partition values.
func (f *File) In(partition ...any) *File {
	f.Partition = partition
	return f
}

// With sets a field of the file's entry.
func (f *File) With(name string, value any) *File {
	f.Fields[name] = value
	return f
}

// Opaque stores bytes as a data file that claims so many rows.
func (t *Table) Opaque(data []byte, rows int64) *File {
	path := t.path("data", ".parquet")
	t.Put(path, data)
	return &File{spec: t.Meta["default-spec-id"].(int), Fields: Object{
		"content":            0,
		"file_path":          path,
		"file_format":        "PARQUET",
		"record_count":       rows,
		"file_size_in_bytes": len(data),
	}}
}

// ArrowField makes a nullable field with an Iceberg field id.
func ArrowField(id int, name string, typ arrow.DataType) arrow.Field {
	return arrow.Field{
		Name:     name,
		Type:     typ,
		Nullable: true,
		Metadata: arrow.NewMetadata([]string{"PARQUET:field_id"}, []string{strconv.Itoa(id)}),
	}
}

// ArrowFields returns the current schema's stored columns.
func (t *Table) ArrowFields() []arrow.Field { return t.arrowFields(t.Fields()) }

func (t *Table) arrowFields(fields []Object) []arrow.Field {
	var out []arrow.Field
	for _, f := range fields {
		if f["type"] != "unknown" {
			out = append(out, ArrowField(f["id"].(int), f["name"].(string), t.arrowType(f["type"])))
		}
	}
	return out
}

func (t *Table) arrowType(stored any) arrow.DataType {
	if nested, ok := stored.(Object); ok {
		child := func(name string) arrow.Field {
			return ArrowField(nested[name+"-id"].(int), name, t.arrowType(nested[name]))
		}
		switch nested["type"] {
		case "list":
			return arrow.ListOfField(child("element"))
		case "map":
			key := child("key")
			key.Nullable = false
			return arrow.MapOfFields(key, child("value"))
		}
		return arrow.StructOf(t.arrowFields(nested["fields"].([]Object))...)
	}
	typ, err := table.ParseType(stored.(string))
	t.check(err)
	return map[table.Kind]arrow.DataType{
		table.Boolean: arrow.FixedWidthTypes.Boolean, table.Int: arrow.PrimitiveTypes.Int32, table.Long: arrow.PrimitiveTypes.Int64,
		table.Float: arrow.PrimitiveTypes.Float32, table.Double: arrow.PrimitiveTypes.Float64,
		table.Decimal: &arrow.Decimal128Type{Precision: int32(typ.Precision), Scale: int32(typ.Scale)},
		table.Date:    arrow.FixedWidthTypes.Date32, table.Time: arrow.FixedWidthTypes.Time64us,
		table.Timestamp: &arrow.TimestampType{Unit: arrow.Microsecond}, table.TimestampTz: arrow.FixedWidthTypes.Timestamp_us,
		table.TimestampNs: &arrow.TimestampType{Unit: arrow.Nanosecond}, table.TimestampTzNs: arrow.FixedWidthTypes.Timestamp_ns,
		table.String: arrow.BinaryTypes.String, table.UUID: extensions.NewUUIDType(), table.Variant: extensions.NewDefaultVariantType(),
		table.Fixed: &arrow.FixedSizeBinaryType{ByteWidth: typ.Length}, table.Binary: arrow.BinaryTypes.Binary,
		table.Geometry: arrow.BinaryTypes.Binary, table.Geography: arrow.BinaryTypes.Binary,
	}[typ.Kind]
}

// Record stores a batch as a Parquet data file.
func (t *Table) Record(batch arrow.RecordBatch, options ...parquet.WriterProperty) *File {
	var out bytes.Buffer
	props := parquet.NewWriterProperties(
		append([]parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Snappy)}, options...)...)
	writer, err := pqarrow.NewFileWriter(batch.Schema(), &out, props, pqarrow.DefaultWriterProps())
	t.check(err)
	t.check(writer.Write(batch))
	t.check(writer.Close())
	return t.Opaque(out.Bytes(), batch.NumRows())
}

// Parquet stores rows, each a JSON object in Arrow's JSON form, with the given columns.
func (t *Table) Parquet(fields []arrow.Field, rows []string, options ...parquet.WriterProperty) *File {
	text := strings.NewReader("[" + strings.Join(rows, ",") + "]")
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), text)
	t.check(err)
	defer batch.Release()
	return t.Record(batch, options...)
}

// Data stores rows with the current schema, and with the lineage columns if a row names one.
func (t *Table) Data(rows ...string) *File {
	fields := t.ArrowFields()
	if slices.ContainsFunc(rows, func(row string) bool {
		return strings.Contains(row, table.RowID) || strings.Contains(row, table.LastUpdated)
	}) {
		fields = append(fields, ArrowField(2147483540, table.RowID, arrow.PrimitiveTypes.Int64),
			ArrowField(2147483539, table.LastUpdated, arrow.PrimitiveTypes.Int64))
	}
	return t.Parquet(fields, rows)
}

// EqualityDeletes stores rows as an equality delete file keyed on the given field ids.
func (t *Table) EqualityDeletes(ids []int, rows ...string) *File {
	return t.Data(rows...).With("content", 2).With("equality_ids", ids)
}

// Deleted names positions in a data file.
type Deleted struct {
	File      *File
	Positions []uint64
}

// At names positions in the file.
func (f *File) At(positions ...uint64) Deleted { return Deleted{f, positions} }

// PositionDeletes stores a position delete file, in the order given and in the first data file's partition.
func (t *Table) PositionDeletes(deleted ...Deleted) *File {
	var rows []string
	for _, d := range deleted {
		for _, position := range d.Positions {
			rows = append(rows, fmt.Sprintf(`{"file_path":%s,"pos":%d}`, t.json(d.File.Path()), position))
		}
	}
	fields := []arrow.Field{
		ArrowField(2147483546, "file_path", arrow.BinaryTypes.String),
		ArrowField(2147483545, "pos", arrow.PrimitiveTypes.Int64),
	}
	f := t.Parquet(fields, rows, signed).With("content", 1)
	f.spec, f.Partition = deleted[0].File.spec, deleted[0].File.Partition
	return f
}

// PuffinEdits change a Puffin file on its way to the store. Each may be nil.
type PuffinEdits struct {
	Bitmap   func([]byte) []byte // before it is framed
	Blob     func([]byte) []byte
	Metadata func(blob Object)
	File     func([]byte) []byte
}

func apply(edit func([]byte) []byte, data []byte) []byte {
	if edit == nil {
		return data
	}
	return edit(data)
}

// Vector stores one deletion vector in a Puffin file of its own.
func (t *Table) Vector(deleted Deleted) *File { return t.Vectors(PuffinEdits{}, deleted)[0] }

// Vectors stores deletion vectors in one Puffin file.
func (t *Table) Vectors(edits PuffinEdits, deleted ...Deleted) []*File {
	path, data := t.path("data", ".puffin"), []byte("PFA1")
	var files []*File
	var blobs []Object
	for _, d := range deleted {
		bitmap := roaring64.BitmapOf(d.Positions...)
		portable, err := bitmap.ToBytes()
		t.check(err)
		body := append([]byte{0xD1, 0xD3, 0x39, 0x64}, apply(edits.Bitmap, portable)...)
		blob := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
		blob = apply(edits.Blob, binary.BigEndian.AppendUint32(blob, crc32.ChecksumIEEE(body)))
		meta := Object{
			"type":            "deletion-vector-v1",
			"fields":          []int{},
			"snapshot-id":     -1,
			"sequence-number": -1,
			"offset":          len(data),
			"length":          len(blob),
			"properties": Object{
				"referenced-data-file": d.File.Path(),
				"cardinality":          fmt.Sprint(bitmap.GetCardinality()),
			},
		}
		if edits.Metadata != nil {
			edits.Metadata(meta)
		}
		blobs = append(blobs, meta)
		files = append(files, &File{spec: d.File.spec, Partition: d.File.Partition, Fields: Object{
			"content": 1, "file_path": path, "file_format": "PUFFIN", "record_count": int64(bitmap.GetCardinality()),
			"referenced_data_file": d.File.Path(), "content_offset": len(data), "content_size_in_bytes": len(blob),
		}})
		data = append(data, blob...)
	}
	payload := t.json(Object{"blobs": blobs})
	data = binary.LittleEndian.AppendUint32(slices.Concat(data, []byte("PFA1"), payload), uint32(len(payload)))
	data = apply(edits.File, append(data, "\x00\x00\x00\x00PFA1"...))
	t.Put(path, data)
	for _, f := range files {
		f.Fields["file_size_in_bytes"] = len(data)
	}
	return files
}
