package audit_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/store"
)

// summarized appends a file in the partition Oslo, or the null one, and gives its manifest a summary.
func summarized(city any, key string, damaged any) func(*trial) {
	return func(x *trial) {
		x.Partition("identity 2")
		row, _ := json.Marshal(object{"id": 4, "city": city})
		x.Commit(commit{Add: files{x.Data(string(row)).In(city)}, EditList: func(list []object) {
			summary := object{"contains_null": true, "lower_bound": []byte("Lima"), "upper_bound": []byte("Rome")}
			x.set(summary, key, damaged)
			list[0]["partitions"] = []object{summary}
		}})
	}
}

// deleteNaming commits a position delete that names x.a by another path, if the table is to be damaged.
func deleteNaming(respell func(string) string) func(*trial) {
	return func(x *trial) {
		named := *x.a
		named.Fields = object{"file_path": either(x, x.a.Path(), respell(x.a.Path()))}
		x.Delete(x.PositionDeletes(named.At(0)))
	}
}

// withMetrics appends two rows with a further column, whose fields have the ids from 3.
func withMetrics(column, values, name string, metrics func(*trial) []object) func(*trial) {
	return func(x *trial) {
		x.SetSchema(append(x.Fields(), x.Field(column))...)
		first, second, _ := strings.Cut(values, ";")
		x.Append(x.Data(`{"id":4,"c":`+first+`}`, `{"id":5,"c":`+second+`}`).With(name, metrics(x)))
	}
}

func metric[T any](id int, sound, damaged T) func(*trial) []object {
	return func(x *trial) []object { return []object{{"key": id, "value": either(x, sound, damaged)}} }
}

var withoutIDs = []arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}}

var sourceCases = []ruleCase{
	{"partition-summaries-match", harm, 2, summarized("Oslo", "lower_bound", []byte("Paris"))},
	{"partition-summaries-match", harm, 2, summarized("Oslo", "upper_bound", []byte("Nice"))},
	{"partition-summaries-match", harm, 2, summarized("Oslo", "lower_bound", nil)},
	{"partition-summaries-match", harm, 2, summarized(nil, "contains_null", false)},
	{"metrics-match-rows", harm, 2, func(x *trial) {
		bound := []object{{"key": 2147483546, "value": []byte(either(x, x.a, x.b).Path())}}
		x.Delete(x.PositionDeletes(x.a.At(0)).With("lower_bounds", bound))
	}},
	{"metrics-match-rows", harm, 2, func(x *trial) {
		x.Delete(x.EqualityDeletes([]int{1}, `{"id":2}`).With("upper_bounds", longBound(either[uint64](x, 2, 1))))
	}},
	{
		"metrics-match-rows",
		harm,
		2,
		withMetrics("c struct<d:double>", `{"d":1};null`, "null_value_counts", metric(4, 1, 0)),
	},
	{
		"metrics-match-rows",
		harm,
		2,
		withMetrics("c struct<d:double>", `{"d":1};null`, "null_value_counts", metric(3, 1, 0)),
	},
	{"metrics-match-rows", harm, 2, withMetrics("c list<int>", `[1];null`, "null_value_counts", metric(3, 1, 0))},
	{
		"metrics-match-rows",
		violation,
		2,
		withMetrics("c list<int>", `[1];[null]`, "null_value_counts", metric(4, 1, 0)),
	},
	{
		"metrics-match-rows",
		violation,
		2,
		withMetrics("c struct<d:double>", `{"d":1};null`, "nan_value_counts", metric(4, 0, 1)),
	},
	{
		"metrics-match-rows",
		violation,
		2,
		withMetrics("c list<struct<s:string>>", `[{"s":"a"}];[{"s":"m"}]`, "upper_bounds",
			metric(5, []byte("m"), []byte("l"))),
	},
	{"metrics-match-rows", violation, 2, withMetrics("c string", `"aô";"b"`, "lower_bounds",
		metric(3, []byte("a"), []byte("aô")[:2]))},
	{"partition-statistics-match", violation, 2, func(x *trial) {
		counts := x.Parquet([]arrow.Field{
			laketest.ArrowField(3, "rows", arrow.PrimitiveTypes.Int64),
			laketest.ArrowField(4, "files", arrow.PrimitiveTypes.Int32),
		}, []string{either(x, `{"rows":5,"files":2}`, `{"rows":3,"files":2}`)})
		x.Meta["partition-statistics"] = []object{
			{"snapshot-id": x.Meta["current-snapshot-id"], "statistics-path": counts.Path()},
		}
		x.Save()
	}},
	{"position-delete-path-matches", harm, 2, deleteNaming(func(uri string) string { return "s3a" + uri[2:] })},
	{
		"position-deletes-dangling",
		note,
		2,
		deleteNaming(func(string) string { return "s3://lake/t/data/gone.parquet" }),
	},
	{"field-ids-or-mapping", violation, 2, func(x *trial) {
		mapping := object{"schema.name-mapping.default": `[{"field-id":1,"names":["id"]}]`}
		x.Meta["properties"] = either(x, mapping, object{})
		x.Append(x.Parquet(withoutIDs, []string{`{"id":4}`}))
	}},
}

func TestWhatOtherWritersLawfullyLeavePasses(t *testing.T) {
	withoutParent := func(s object) { delete(s, "parent-snapshot-id") }
	for name, build := range map[string]func(*trial){
		"a v1 manifest from add_files": func(x *trial) {
			v2Field := regexp.MustCompile(`\{"name":"(content|sequence_number|file_sequence_number)"[^}]*\},`)
			x.Commit(commit{
				Add:        files{x.ids(4)},
				EditSchema: func(s string) string { return v2Field.ReplaceAllString(s, "") },
				EditHeader: func(h map[string]string) { h["format-version"] = "1"; delete(h, "content") },
			})
		},
		"a replace with no parent": func(x *trial) {
			x.Table = laketest.New(t, 2, "id long")
			x.Commit(commit{Operation: "replace", Add: files{x.ids(1)}, EditSnapshot: withoutParent})
		},
		"a key's type changed by REPLACE TABLE": func(x *trial) {
			x.Partition("identity 2")
			x.Append(x.Data(`{"id":4,"city":"Oslo"}`).In("Oslo"))
			x.Delete(x.EqualityDeletes([]int{2}, `{"city":"Oslo"}`).In("Oslo"))
			fields := x.Fields()
			fields[0]["type"], fields[1]["type"] = "string", "long"
			x.SetSchema(fields...)
			x.Partition()
			delete(x.Meta["refs"].(object), "main")
			x.Append(x.Data(`{"id":"one","city":1}`))
		},
		"an empty table replaced with other types": func(x *trial) {
			x.Table = laketest.New(t, 2, "id long")
			x.Save()
			fields := x.Fields()
			fields[0]["type"] = "string"
			x.SetSchema(fields...)
			x.Save()
		},
	} {
		x := newTrial(t, 2, false)
		build(x)
		if r := x.auditTable(true); r.Fails() || !r.RowsChecked {
			t.Errorf("%s: %v %v", name, r.Findings, r.NotChecked)
		}
	}
}

func TestManifestsWithoutCountsAreAHazard(t *testing.T) {
	x := newTrial(t, 1, false)
	found := func() bool {
		return slices.ContainsFunc(
			x.auditTable(false).Hazards,
			func(h audit.Hazard) bool { return h.ID == "manifests-without-counts" },
		)
	}
	before := found()
	x.Commit(commit{Add: files{x.ids(4)}, EditList: func(list []object) { list[0]["added_rows_count"] = nil }})
	if before || !found() || x.auditTable(true).Fails() {
		t.Errorf("with counts: %v, without: %+v", before, x.auditTable(true))
	}
}

func TestAnUnreachableLogEntryOnlyEndsTheHistory(t *testing.T) {
	x := newTrial(t, 2, false)
	x.MetadataLocation = "hdfs://old/t/metadata/v1.metadata.json"
	x.Save()
	here := store.Moves{"s3://lake": "s3://lake"}
	files := store.Mapped(here, x.Store, store.NewRemote(store.Settings{}))
	r, err := audit.Current(t.Context(), files, x.MetadataLocation, true)
	if err != nil || !r.RowsChecked || len(r.Limits) != 1 || !strings.Contains(r.Limits[0], "hdfs://old") {
		t.Errorf("%+v, %v", r, err)
	}
}
