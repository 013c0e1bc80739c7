package laketest

import (
	"bytes"
	"compress/flate"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

func (t *Table) writeAvro(schemaText string, header map[string]string, records []Object) (path string, length int) {
	schema, err := avro.Parse(schemaText)
	t.check(err)
	metadata := map[string][]byte{}
	for key, value := range header {
		metadata[key] = []byte(value)
	}
	var out bytes.Buffer
	options := []ocf.WriterOpt{ocf.WithSchema(schemaText), ocf.WithMetadata(metadata), ocf.WithSyncMarker([16]byte{1})}
	if !t.Plain {
		options = append(options, ocf.WithCodec(ocf.DeflateCodec(flate.BestSpeed)))
	}
	writer, err := ocf.NewWriter(&out, schema, options...)
	t.check(err)
	for _, record := range records {
		t.check(writer.Encode(record))
	}
	t.check(writer.Close())
	path = t.path("metadata", ".avro")
	t.Put(path, out.Bytes())
	return path, out.Len()
}

func required(id any, name, typ string) string {
	return fmt.Sprintf(`{"name":%q,"field-id":%d,"type":%s}`, name, id, typ)
}

func optional(id any, name, typ string) string {
	return fmt.Sprintf(`{"name":%q,"field-id":%d,"type":["null",%s],"default":null}`, name, id, typ)
}

func record(name string, fields ...string) string {
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(fields, ","))
}

const (
	avroInt    = `"int"`
	avroLong   = `"long"`
	avroString = `"string"`
	avroBytes  = `"bytes"`
)

// metric is a map keyed by field id. A test gives it as []Object{{"key": 1, "value": ...}}.
func metric(id int, name string, keyID int, value string) string {
	pair := record(
		fmt.Sprintf("k%d_v%d", keyID, keyID+1), required(keyID, "key", avroInt), required(keyID+1, "value", value),
	)
	return optional(id, name, `{"type":"array","logicalType":"map","items":`+pair+`}`)
}

// listSchema lets two counts be null, as on v1, and has the field of v3 at any version, unless strict is set.
func listSchema(strict bool, version int) string {
	count := optional
	if strict {
		count = required
	}
	summaries := `{"type":"array","element-id":508,"items":` + record("r508",
		required(509, "contains_null", `"boolean"`), optional(518, "contains_nan", `"boolean"`),
		optional(510, "lower_bound", avroBytes), optional(511, "upper_bound", avroBytes)) + `}`
	fields := []string{
		required(500, "manifest_path", avroString),
		required(501, "manifest_length", avroLong),
		required(502, "partition_spec_id", avroInt),
		required(517, "content", avroInt),
		required(515, "sequence_number", avroLong),
		required(516, "min_sequence_number", avroLong),
		required(503, "added_snapshot_id", avroLong),
		required(504, "added_files_count", avroInt),
		required(505, "existing_files_count", avroInt),
		required(506, "deleted_files_count", avroInt),
		count(512, "added_rows_count", avroLong),
		count(513, "existing_rows_count", avroLong),
		required(514, "deleted_rows_count", avroLong),
		optional(507, "partitions", summaries),
		optional(519, "key_metadata", avroBytes),
	}
	if version >= 3 || !strict {
		fields = append(fields, optional(520, "first_row_id", avroLong))
	}
	return record("manifest_file", fields...)
}

func (t *Table) entrySchema(spec []Object) string {
	var partition []string
	for _, field := range spec {
		partition = append(partition, optional(field["field-id"], field["name"].(string), t.partitionType(field)))
	}
	file := record(
		"r2",
		required(134, "content", avroInt),
		required(100, "file_path", avroString),
		required(101, "file_format", avroString),
		required(102, "partition", record("r102", partition...)),
		required(103, "record_count", avroLong),
		required(104, "file_size_in_bytes", avroLong),
		metric(108, "column_sizes", 117, avroLong),
		metric(109, "value_counts", 119, avroLong),
		metric(110, "null_value_counts", 121, avroLong),
		metric(137, "nan_value_counts", 138, avroLong),
		metric(125, "lower_bounds", 126, avroBytes),
		metric(128, "upper_bounds", 129, avroBytes),
		optional(131, "key_metadata", avroBytes),
		optional(135, "equality_ids", `{"type":"array","items":"int","element-id":136}`),
		optional(140, "sort_order_id", avroInt),
		optional(142, "first_row_id", avroLong),
		optional(143, "referenced_data_file", avroString),
		optional(144, "content_offset", avroLong),
		optional(145, "content_size_in_bytes", avroLong),
	)
	return record("manifest_entry",
		required(0, "status", avroInt), optional(1, "snapshot_id", avroLong), optional(3, "sequence_number", avroLong),
		optional(4, "file_sequence_number", avroLong), required(2, "data_file", file))
}

func (t *Table) partitionType(field Object) string {
	if transform := field["transform"].(string); transform == "day" {
		return `{"type":"int","logicalType":"date"}`
	} else if transform != "identity" && !strings.HasPrefix(transform, "truncate") {
		return avroInt
	}
	for _, schema := range slices.Backward(t.Meta["schemas"].([]Object)) {
		for _, column := range schema["fields"].([]Object) {
			if column["id"] == field["source-id"] {
				return fmt.Sprintf("%q", column["type"])
			}
		}
	}
	t.tb.Fatalf("laketest: no column has id %v", field["source-id"])
	return ""
}

// Avro stores records as an Avro data file with the given fields, each a field's JSON.
func (t *Table) Avro(fields []string, records ...Object) *File {
	path, size := t.writeAvro(record("table", fields...), nil, records)
	return &File{spec: t.Meta["default-spec-id"].(int), Fields: Object{
		"content":            0,
		"file_path":          path,
		"file_format":        "AVRO",
		"record_count":       int64(len(records)),
		"file_size_in_bytes": size,
	}}
}
