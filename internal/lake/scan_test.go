package lake_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
)

type (
	commit = laketest.Commit
	files  = []*laketest.File
	object = laketest.Object
)

func scan(loaded *lake.Table, opts lake.ScanOptions) ([]string, error) {
	var rows []string
	_, err := loaded.Scan(context.Background(), opts, func(row table.Row) error {
		parts := make([]string, len(row))
		for i, v := range row {
			parts[i] = v.String()
		}
		rows = append(rows, strings.Join(parts, " "))
		return nil
	})
	slices.Sort(rows)
	return rows, err
}

func wantRowsWith(t *testing.T, b *laketest.Table, opts lake.ScanOptions, want ...string) {
	t.Helper()
	got, err := scan(b.Load(), opts)
	if slices.Sort(want); err != nil || !slices.Equal(got, want) {
		t.Fatalf("error %v\n got %q\nwant %q", err, got, want)
	}
}

func wantRows(t *testing.T, b *laketest.Table, want ...string) {
	t.Helper()
	wantRowsWith(t, b, lake.ScanOptions{}, want...)
}

func wantError(t *testing.T, b *laketest.Table, want error) {
	t.Helper()
	if _, err := scan(b.Load(), lake.ScanOptions{}); !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func ids(values ...int) []string {
	var rows []string
	for _, id := range values {
		rows = append(rows, fmt.Sprintf(`{"id":%d}`, id))
	}
	return rows
}

func TestVectorSupersedesPositionDeletes(t *testing.T) {
	b := laketest.New(t, 2, "id long")
	a, other := b.Data(ids(1, 2, 3)...), b.Data(ids(4, 5)...)
	first := b.Append(a, other)
	b.Delete(b.PositionDeletes(a.At(0), other.At(1)))
	wantRows(t, b, "2", "3", "4")
	b.Upgrade()
	b.Delete(b.Vector(a.At(1)))
	wantRows(t, b, "1", "3", "4")
	wantRowsWith(t, b, lake.ScanOptions{Snapshot: first}, "1", "2", "3", "4", "5")
}

func TestPositionDeleteScope(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(entry, file object)
		want []string
	}{
		"in scope":        {func(_, _ object) {}, []string{"2 a"}},
		"equal sequence":  {func(entry, _ object) { entry["sequence_number"] = 1 }, []string{"2 a"}},
		"older":           {func(entry, _ object) { entry["sequence_number"] = 0 }, []string{"1 a", "2 a"}},
		"other partition": {func(_, file object) { file["partition"] = object{"p1000": "b"} }, []string{"1 a", "2 a"}},
		"other data file": {func(_, file object) { file["referenced_data_file"] = "s3://lake/other" }, []string{"1 a", "2 a"}},
	} {
		for _, version := range []int{2, 3} {
			t.Run(fmt.Sprint(name, " v", version), func(t *testing.T) {
				b := laketest.New(t, version, "id long", "city string")
				b.Partition("identity 2")
				data := b.Data(`{"id":1,"city":"a"}`, `{"id":2,"city":"a"}`).In("a")
				b.Append(data)
				deletes := b.PositionDeletes(data.At(0))
				if version == 3 {
					deletes = b.Vector(data.At(0))
				}
				b.Commit(commit{Operation: "delete", Add: files{deletes}, EditEntry: c.edit})
				wantRows(t, b, c.want...)
			})
		}
	}
}

func TestPositionsCountAcrossRowGroups(t *testing.T) {
	b := laketest.New(t, 3, "id long", "tags list<int>")
	var rows, want []string
	for i := range 5000 {
		rows = append(rows, fmt.Sprintf(`{"id":%d,"tags":[%d,null]}`, i, i))
		if i != 0 && i != 2000 && i != 4999 {
			want = append(want, fmt.Sprintf(`%d ["%d",null] %d 1`, i, i, i))
		}
	}
	data := b.Parquet(
		b.ArrowFields(),
		rows,
		parquet.WithMaxRowGroupLength(2000),
		parquet.WithDataPageSize(500),
		parquet.WithBatchSize(100),
	)
	b.Append(data)
	b.Delete(b.Vector(data.At(0, 2000, 4999)))
	wantRowsWith(t, b, lake.ScanOptions{Lineage: true}, want...)
	if layout, err := b.Load().Layout(t.Context()); err != nil || layout.Counts()["row-groups"] != 3 {
		t.Fatalf("layout %+v, %v", layout, err)
	}
}

func TestEqualityDeletes(t *testing.T) {
	t.Run("only older rows, and null matches null", func(t *testing.T) {
		b := laketest.New(t, 2, "id long", "city string")
		b.Append(b.Data(`{"id":1,"city":"old"}`, `{"city":"none"}`, `{"id":2,"city":"kept"}`))
		b.Commit(
			commit{
				Operation: "overwrite",
				Add:       files{b.EqualityDeletes([]int{1}, `{"id":1}`, `{}`), b.Data(`{"id":1,"city":"new"}`)},
			},
		)
		wantRows(t, b, "1 new", "2 kept")
	})
	t.Run("a stream of upserts, by two keys", func(t *testing.T) {
		b := laketest.New(t, 2, "id long", "city string")
		b.Append(b.Data(`{"id":1,"city":"a"}`, `{"id":2,"city":"a"}`, `{"id":3,"city":"z"}`))
		for _, row := range []string{`{"id":1,"city":"b"}`, `{"id":2,"city":"z"}`, `{"id":1,"city":"c"}`} {
			b.Commit(commit{Operation: "overwrite", Add: files{b.EqualityDeletes([]int{1}, row), b.Data(row)}})
			if strings.Contains(row, "b") {
				b.Delete(b.EqualityDeletes([]int{2}, `{"city":"z"}`))
			}
		}
		wantRows(t, b, "1 c", "2 z")
	})
	t.Run("partitioned and global", func(t *testing.T) {
		b := laketest.New(t, 2, "id long", "city string")
		global := b.EqualityDeletes([]int{1}, `{"id":2}`)
		b.Partition("identity 2")
		b.Append(
			b.Data(`{"id":1,"city":"a"}`, `{"id":2,"city":"a"}`).In("a"),
			b.Data(`{"id":1,"city":"b"}`, `{"id":2,"city":"b"}`).In("b"),
		)
		b.Delete(b.EqualityDeletes([]int{1}, `{"id":1}`).In("a"), global)
		wantRows(t, b, "1 b")
	})
	t.Run("nested key, later dropped", func(t *testing.T) {
		b := laketest.New(t, 2, "id long", "s struct<k:int>")
		b.Append(b.Data(`{"id":1,"s":{"k":7}}`, `{"id":2,"s":{"k":8}}`, `{"id":3,"s":null}`))
		b.Delete(b.EqualityDeletes([]int{3}, `{"s":{"k":7}}`, `{"s":{"k":null}}`))
		wantRows(t, b, `2 {"k":"8"}`)
		b.SetSchema(b.Fields()[0])
		b.Save()
		wantRows(t, b, "2")
	})
	t.Run("promoted key, beside a vector", func(t *testing.T) {
		b := laketest.New(t, 3, "id int")
		data := b.Data(ids(1, 2, 3)...)
		b.Append(data)
		fields := b.Fields()
		fields[0]["type"] = "long"
		b.SetSchema(fields...)
		b.Delete(b.EqualityDeletes([]int{1}, `{"id":1}`), b.Vector(data.At(1)))
		wantRows(t, b, "3")
	})
}

func TestLineage(t *testing.T) {
	lineage := lake.ScanOptions{Lineage: true}
	b := laketest.New(t, 2, "id long")
	gone := b.Data(ids(9)...)
	b.Append(gone, b.Data(ids(1, 2)...))
	b.Upgrade()
	wantRowsWith(t, b, lineage, "9 null null", "1 null null", "2 null null")
	moved := b.Data(ids(3, 4)...)
	b.Commit(commit{Operation: "overwrite", Add: files{moved}, Remove: files{gone}})
	wantRowsWith(t, b, lineage, "3 0 2", "4 1 2", "1 2 1", "2 3 1")
	rewritten := b.Data(`{"id":3,"_row_id":0,"_last_updated_sequence_number":2}`, `{"id":40,"_row_id":1}`, `{"id":5}`)
	b.Commit(commit{Operation: "overwrite", Add: files{rewritten}, Remove: files{moved}})
	wantRowsWith(t, b, lineage, "3 0 2", "40 1 3", "5 6 3", "1 2 1", "2 3 1")
}

func TestRefsChooseTheSchema(t *testing.T) {
	b := laketest.New(t, 2, "id long")
	first := b.Append(b.Data(ids(1)...))
	b.SetRef("dev", "branch", first)
	b.SetRef("v1", "tag", first)
	b.SetSchema(append(b.Fields(), b.Field("city string"))...)
	b.Commit(commit{Branch: "dev", Add: files{b.Data(`{"id":2,"city":"a"}`)}})
	wantRows(t, b, "1 null")
	wantRowsWith(t, b, lake.ScanOptions{Ref: "dev"}, "1 null", "2 a")
	wantRowsWith(t, b, lake.ScanOptions{Ref: "v1"}, "1")
	wantRowsWith(t, b, lake.ScanOptions{Snapshot: first}, "1")
	if _, err := scan(b.Load(), lake.ScanOptions{Ref: "nope"}); err == nil || errors.Is(err, lake.ErrUnreadable) {
		t.Fatalf("an unknown ref gave %v", err)
	}
}

func TestGzippedV1WithoutManifestList(t *testing.T) {
	b := laketest.New(t, 1, "id long")
	var manifest any
	id := b.Commit(
		commit{Add: files{b.Data(ids(1)...)}, EditList: func(list []object) { manifest = list[0]["manifest_path"] }},
	)
	meta := object{
		"format-version":      1,
		"location":            "s3://lake/t",
		"schema":              object{"type": "struct", "fields": b.Fields()},
		"partition-spec":      []object{},
		"current-snapshot-id": id,
		"snapshots":           []object{{"snapshot-id": id, "manifests": []any{manifest}}},
	}
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	if err := errors.Join(json.NewEncoder(writer).Encode(meta), writer.Close()); err != nil {
		t.Fatal(err)
	}
	b.Put(b.MetadataLocation, zipped.Bytes())
	wantRows(t, b, "1")
}

func TestUnreadableAndUnchecked(t *testing.T) {
	start := func() (*laketest.Table, *laketest.File) {
		b := laketest.New(t, 3, "id long")
		data := b.Data(ids(1, 2)...)
		b.Append(data)
		wantRows(t, b, "1", "2") // fills the cache, which must hide nothing
		return b, data
	}
	b, data := start()
	b.Store.Remove(data.Path())
	wantError(t, b, lake.ErrUnreadable)
	wantError(t, b, fs.ErrNotExist)

	b, data = start()
	b.Put(data.Path(), b.Store.Get(b.Data(ids(7, 8)...).Path()))
	wantRows(t, b, "7", "8")

	b, data = start()
	b.Delete(b.Vector(data.At(0)), b.Vector(data.At(1)))
	wantError(t, b, lake.ErrUnreadable)

	b, _ = start()
	b.Append(b.Opaque([]byte("sealed"), 1).With("key_metadata", []byte("key")))
	wantError(t, b, lake.ErrRowsNotChecked)

	b, _ = start()
	b.Append(b.Data(ids(3)...).With("key_metadata", []byte("key")))
	wantError(t, b, lake.ErrRowsNotChecked)
}

func TestLenientWhereThereIsOneMeaning(t *testing.T) {
	b := laketest.New(t, 3, "id long")
	data := b.Data(ids(1, 2)...).With("file_format", "parquet")
	b.Append(data)
	var length int
	bare := b.Vectors(laketest.PuffinEdits{
		Blob: func(blob []byte) []byte { length = len(blob); return blob },
		File: func(file []byte) []byte { return file[4 : 4+length] },
	}, data.At(0))[0].With("content_offset", 0).With("file_format", "puffin")
	b.Commit(
		commit{Operation: "delete", Add: files{bare}, EditHeader: func(h map[string]string) { h["content"] = "data" }},
	)
	wantRows(t, b, "2")
}

func TestLayout(t *testing.T) {
	b := laketest.New(t, 2, "id long")
	b.Partition("bucket[4] 1")
	x, y := b.Data(ids(1, 2)...).In(0), b.Data(ids(3, 4)...).In(3)
	b.Append(x, y)
	b.Delete(b.PositionDeletes(x.At(0)), b.EqualityDeletes([]int{1}, ids(9)...).In(0))
	b.Upgrade()
	b.Delete(b.Vectors(laketest.PuffinEdits{}, x.At(0, 1), y.At(0))...)
	layout, err := b.Load().Layout(t.Context())
	want := map[string]int{
		"data-files": 2, "position-deletes": 1, "equality-deletes": 1, "deletion-vectors": 2, "shared-puffins": 1,
		"row-groups": 1, "parquet-data-files": 2, "parquet-delete-files": 2,
	}
	if err != nil || !maps.Equal(layout.Counts(), want) {
		t.Fatalf("got %v, %v", layout.Counts(), err)
	}
	if v := layout.Vectors[0]; v.DataFile != x.Path() || v.Cardinality != 2 ||
		layout.DataFiles[1].Partition["p1000"] != table.Text("3") {
		t.Fatalf("got %+v", layout)
	}
	if got := fmt.Sprint(b.Load().PartitionBy()); got != "[bucket(4, id)]" {
		t.Fatalf("partitioned by %s", got)
	}
}

func TestATaskHasOnlyThePositionDeletesThatNameItsFile(t *testing.T) {
	b := laketest.New(t, 2, "id long")
	var data []*laketest.File
	for range 4 {
		data = append(data, b.Data(`{"id":1}`, `{"id":2}`))
	}
	bounded := func(first, last *laketest.File) *laketest.File {
		bound := func(f *laketest.File) []laketest.Object {
			return []laketest.Object{{"key": 2147483546, "value": []byte(f.Path())}}
		}
		return b.PositionDeletes(first.At(0), last.At(1)).
			With("lower_bounds", bound(first)).With("upper_bounds", bound(last))
	}
	b.Append(data...)
	b.Delete(bounded(data[0], data[0]), bounded(data[1], data[3]), b.PositionDeletes(data[3].At(0)))
	loaded := b.Load()
	reader := loaded.Reader()
	contents, err := reader.Contents(t.Context(), loaded.Snapshot(loaded.CurrentSnapshotID))
	if err != nil {
		t.Fatal(err)
	}
	var byBounds, byContent []int
	plan := loaded.Plan(contents)
	for _, f := range plan.Data {
		byBounds = append(byBounds, len(plan.Task(f).PositionFiles))
	}
	err = reader.EachTask(t.Context(), contents.Snapshot, func(task lake.Task) error {
		byContent = append(byContent, len(task.PositionFiles))
		return nil
	})
	if got := fmt.Sprint(byBounds, byContent, err); got != "[2 2 2 2] [1 1 0 2] <nil>" {
		t.Error(got)
	}
	if rows, err := loaded.Reader().Count(t.Context()); rows != 3 || err != nil {
		t.Errorf("%d rows, %v", rows, err)
	}
}
