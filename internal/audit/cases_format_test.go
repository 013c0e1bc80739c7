package audit_test

import (
	"encoding/binary"
	"strings"
)

// Shorthands for a step that appends one file, with one stored value damaged.

func inList(key string, value any) func(*trial) {
	return func(x *trial) {
		x.Commit(commit{Add: files{x.ids(4)}, EditList: func(list []object) { x.set(list[0], key, value) }})
	}
}

func inSnapshot(key string, value any) func(*trial) {
	return func(x *trial) {
		x.Commit(commit{Add: files{x.ids(4)}, EditSnapshot: func(s object) { x.set(s, key, value) }})
	}
}

func inTable(key string, value any) func(*trial) {
	return func(x *trial) {
		x.Commit(commit{Add: files{x.ids(4)}, EditTable: func(meta object) { x.set(meta, key, value) }})
	}
}

func inDataFile(key string, value any) func(*trial) {
	return func(x *trial) {
		x.Commit(commit{Add: files{x.ids(4)}, EditEntry: func(_, file object) { x.set(file, key, value) }})
	}
}

func inHeader(key, value string) func(*trial) {
	return func(x *trial) {
		x.Commit(
			commit{Add: files{x.ids(4)}, EditHeader: func(h map[string]string) { h[key] = either(x, h[key], value) }},
		)
	}
}

func inRewrittenEntry(key string, value any) func(*trial) {
	return func(x *trial) {
		x.Commit(
			commit{
				Operation:        "replace",
				RewriteManifests: true,
				EditEntry:        func(entry, _ object) { x.set(entry, key, value) },
			},
		)
	}
}

func longBound(n uint64) []object {
	return []object{{"key": 1, "value": binary.LittleEndian.AppendUint64(nil, n)}}
}

// withStatistics is a step that leaves a list of statistics of the given form, or else an empty one.
func withStatistics(key string, damaged any) func(*trial) {
	return func(x *trial) {
		x.Meta[key] = either[any](x, []object{}, damaged)
		x.Append(x.ids(4))
	}
}

var formatCases = []ruleCase{
	{"metadata-required-fields", violation, 2, withStatistics("statistics", object{})},
	{"metadata-required-fields", violation, 2, withStatistics("statistics", []any{"s3://lake/t/a.stats", nil})},
	{"metadata-required-fields", violation, 3, withStatistics("statistics", []object{{"statistics-path": 7}})},
	{"metadata-required-fields", violation, 2, withStatistics("partition-statistics", []object{
		{"snapshot-id": "1", "statistics-path": "s3://lake/t/a.parquet", "file-size-in-bytes": 1.5},
	})},
	{"file-exists", harm, 2, func(x *trial) { x.Store.Remove(either(x, "none", x.a.Path())) }},
	{"file-exists", harm, 2, func(x *trial) { x.Append(x.ids(4).With("record_count", either[int64](x, 1, 2))) }},
	{"file-exists", violation, 2, inDataFile("file_size_in_bytes", 7)},
	{"file-decodes", harm, 2, func(x *trial) { x.Append(either(x, x.ids(4), x.Opaque([]byte("PAR1 cut short"), 1))) }},
	{"file-decodes", harm, 2, inDataFile("file_format", "CSV")},
	{"file-live-once", harm, 2, func(x *trial) { x.Append(either(x, x.ids(1, 2, 3), x.a)) }},
	{"version-monotonic", violation, 3, func(x *trial) { x.set(x.Meta, "format-version", 2); x.Save() }},
	{
		"uuid-stable",
		violation,
		2,
		func(x *trial) { x.set(x.Meta, "table-uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7"); x.Upgrade() },
	},
	{"metadata-required-fields", violation, 3, inTable("next-row-id", nil)},
	{"metadata-required-fields", violation, 2, inSnapshot("summary", nil)},
	{"main-ref-current", harm, 2, inTable("current-snapshot-id", 1001)},
	{"sequence-monotonic", harm, 2, inSnapshot("sequence-number", 1)},
	{"sequence-monotonic", harm, 2, inTable("last-sequence-number", int64(1))},
	{"v3-fields-absent-in-v2", warning, 2, inTable("next-row-id", 0)},
	{
		"operation-matches-change",
		violation,
		2,
		func(x *trial) { x.Commit(commit{Operation: either(x, "delete", "append"), Remove: files{x.b}}) },
	},
	{"operation-matches-change", harm, 2, func(x *trial) {
		x.Commit(commit{Operation: "replace", Remove: files{x.b}, Add: files{x.ids(11, either(x, 12, 13))}})
	}},
	{"manifest-header", violation, 2, inHeader("content", "deletes")},
	{"manifest-header", violation, 2, inHeader("format-version", "")},
	{"header-without-schema-id", note, 2, inHeader("schema-id", "")},
	{"manifest-field-ids", violation, 2, func(x *trial) {
		x.Commit(
			commit{
				Add:        files{x.ids(4)},
				EditSchema: func(s string) string { return either(x, s, strings.Replace(s, `"field-id":103,`, "", 1)) },
			},
		)
	}},
	{"manifest-one-kind", violation, 2, inList("partition_spec_id", 9)},
	{"manifest-one-kind", violation, 2, func(x *trial) {
		second := x.ids(5)
		x.Commit(commit{Add: files{x.ids(4), second}, EditEntry: func(_, file object) {
			if file["file_path"] == second.Path() {
				x.set(file, "content", 2)
			}
		}})
	}},
	{"manifest-list-accurate", violation, 2, inList("added_rows_count", 9)},
	{"manifest-list-accurate", violation, 2, inList("manifest_length", 9)},
	{"manifest-list-accurate", violation, 2, inList("min_sequence_number", 1)},
	{"entry-sequence-explicit", violation, 2, inRewrittenEntry("file_sequence_number", nil)},
	{"entry-sequence-stable", harm, 2, inRewrittenEntry("sequence_number", 2)},
	{
		"metrics-match-rows",
		harm,
		2,
		func(x *trial) { x.Append(x.ids(4, 6).With("upper_bounds", longBound(either[uint64](x, 6, 5)))) },
	},
	{
		"metrics-match-rows",
		harm,
		2,
		func(x *trial) { x.Append(x.ids(4, 6).With("lower_bounds", longBound(either[uint64](x, 4, 5)))) },
	},
	{"metrics-match-rows", harm, 2, func(x *trial) {
		x.Append(x.ids(4).With("null_value_counts", []object{{"key": 2, "value": either(x, 1, 0)}}))
	}},
	{"partition-matches-rows", harm, 2, func(x *trial) {
		x.Partition("truncate[10] 1")
		x.Append(x.ids(21, either(x, 29, 30)).In(20))
	}},
	{"summary-counters", warning, 2, func(x *trial) {
		x.Commit(
			commit{
				Add:          files{x.ids(4)},
				EditSnapshot: func(s object) { s["summary"].(object)["total-records"] = either(x, "6", "1") },
			},
		)
	}},
	{"format-case", note, 2, inDataFile("file_format", "parquet")},
}
