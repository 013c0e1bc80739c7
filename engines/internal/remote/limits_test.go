//go:build integration

package remote_test

import (
	"errors"
	"regexp"

	"github.com/icetrial/icetrial/harness"
)

// limits are the engines' own limits and faults that these tests run into. Each
// is three patterns: for the engine, the test's name and the symptom.
var limits = []struct{ engine, test, symptom, why string }{
	{
		"duckdb",
		"",
		"no call for (compact|rewrite-manifests|expire-snapshots|remove-orphans|equality-delete|rollback|branch)$",
		"DuckDB has no maintenance",
	},
	{"duckdb", "branch", "cannot name a branch", "DuckDB has no branches"},
	{"duckdb", `fixed\[`, "no name for the type fixed", "DuckDB cannot declare fixed"},
	{
		"duckdb",
		"timestamptz_ns|geography|unknown",
		"(?i)timestamptz_ns|geography|type NULL|type: unknown",
		"DuckDB lacks these types",
	},
	{
		"duckdb",
		"duckdb.*/timestamp_ns",
		"Date out of range in timestamp_ns",
		"DuckDB cannot write the type's first day",
	},
	{
		"duckdb",
		"duckdb.*/struct<.*map<",
		`NOT NULL constraint failed: \S+\.key`,
		"DuckDB refuses a null struct that has a map",
	},
	{"duckdb", "iceberg-go.*/geometry", "from type BLOB to GEOMETRY", "iceberg-go stores a geometry as plain bytes"},
	{
		"duckdb",
		"equality-delete/partitioned",
		"Comparison on NULL values",
		"DuckDB fails on a null partition beside an equality delete",
	},
	{
		"duckdb",
		"StructFields.*equality-delete",
		"no schema has a column with that field id",
		"DuckDB reads no equality delete on a struct's field",
	},

	{
		"pyiceberg",
		"",
		"no call for (update|compact|rewrite-manifests|remove-orphans|equality-delete)$",
		"PyIceberg lacks these calls",
	},
	{"pyiceberg", "upgrade|defaults", "Unsupported table format version: 3", "PyIceberg cannot upgrade"},
	{
		"pyiceberg",
		"Lineage|_ns|unknown",
		"Cannot write manifest for table version: 3|not safely convertible to microseconds",
		"PyIceberg cannot write v3",
	},
	{"pyiceberg", "uuid", "has no kernel matching", "PyArrow cannot compare uuids"},
	{
		"pyiceberg",
		"geometry|geography",
		"unsupported type: extension<geoarrow|Cannot promote an binary",
		"PyIceberg can only create these",
	},
	{"pyiceberg|polars|daft", "Lineage", "_row_id|_last_updated_sequence_number", "PyIceberg has no lineage"},
	{
		"pyiceberg|polars|daft",
		"variant",
		"no VariantType|Unsupported field type: 'variant'",
		"PyIceberg has no variant",
	},
	{
		"pyiceberg|polars|daft",
		"equality-delete",
		"does not yet support equality deletes",
		"PyIceberg reads no equality deletes",
	},
	{"pyiceberg|daft", "_ns", `Cannot convert \w+Literal into timestamp`, "PyIceberg has no nanosecond literal"},

	{"iceberg-go", "", "no call for (update|merge)$", "iceberg-go lacks these calls"},
	{"iceberg-go", "/duckdb", "only parquet format is implemented", "iceberg-go wants the file format in upper case"},
	{"iceberg-go", "Lineage", "could not bind reference '_last_updated", "iceberg-go cannot filter on lineage"},
	{"iceberg-go", "schema", "expected 8 bytes for int64 value, got 4", "iceberg-go cannot filter on a widened column"},

	{
		`pyiceberg@0\.[89]\.|iceberg-go@0\.6\.`,
		"",
		"this version has no|in this version, ",
		"the older release lacks the call",
	},
	{
		`pyiceberg@0\.[89]\.`,
		"StructFields",
		`No match for FieldRef\.Name\(code\)`,
		"it cannot filter on a struct's field",
	},
	{`pyiceberg@0\.[89]\.`, "/schema/", "unpack requires a buffer of 8 bytes", "it cannot filter on a widened column"},
	{`pyiceberg@0\.9\.`, `decimal\(4,2\)`, "Unexpected physical type FIXED_LEN", "it cannot write a short decimal"},
	{`pyiceberg@0\.8\.`, "Lineage", "does not match any of the expected tags: 1, 2", "it cannot load a v3 table"},
	{`pyiceberg@0\.8\.`, "repartition", "Not all partition types are supported", "it cannot write to buckets"},
	{`iceberg-go@0\.6\.`, "upgrade|defaults", "metadata indicates version 2", "it cannot read an upgraded table"},
	{`iceberg-go@0\.6\.`, "decimal", `not \*iceberg\.DecimalType`, "it cannot filter on a decimal"},
	{`iceberg-go@0\.6\.`, "_ns", "unhandled bound reference type", "it cannot filter on nanoseconds"},
	{`iceberg-go@0\.6\.`, "geometry|geography", "unrecognized field type", "it lacks these types"},
	{`iceberg-go@0\.6\.`, "branch", `branch "side" has changed`, "it expects a branch to be where main is"},
	{
		`iceberg-go@0\.6\.`,
		"StructFields",
		`could not bind reference 'code'|"who\.code" not found in delete file|the adapter did not answer: .*EOF`,
		"it cannot find a struct's field, and a delete by one ends the process",
	},

	{"clickhouse|daft", "defaults", `^got \["2021-01-01"\] \[null\]`, "it ignores initial defaults"},
	{
		"clickhouse",
		"StructFields.*equality-delete",
		`Not found column who\.code in block`,
		"ClickHouse reads no equality delete on a struct's field",
	},
	{"clickhouse", "list<|map<|struct<", `^got `, "ClickHouse has no null array, map or tuple"},
	{"clickhouse", "variant", `^got .*,true\]}"\] \["1"`, "ClickHouse drops an empty object"},
	{
		"clickhouse",
		"geometry|geography|unknown",
		"allow_geo_types_in_iceberg|Unknown Iceberg type",
		"ClickHouse lacks these types through a catalog",
	},
	{"clickhouse", "branch", "cannot name a branch", "ClickHouse has no branches"},
	{"polars", "geometry|geography", "data type mismatch", "Polars expects plain bytes"},
	{"daft", "list<uuid>", "ArrowNotImplementedError: extension", "Daft fails on the statistics of a nested uuid"},
	{"daft", "upgrade", "puffin is not a valid parquet file", "Daft reads no deletion vectors"},
}

// limitOf never excuses a fault that the adapter reports as its own.
func limitOf(test string, engine harness.Participant, err error, symptom string) string {
	if err != nil && !errors.As(err, new(*harness.Refusal)) && !errors.Is(err, harness.ErrUnsupported) &&
		!errors.Is(err, harness.ErrGone) {
		return ""
	}
	matches := func(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
	for _, l := range limits {
		if matches(l.engine, engine.ID()) && matches(l.test, test) && matches(l.symptom, symptom) {
			return l.why
		}
	}
	return ""
}
