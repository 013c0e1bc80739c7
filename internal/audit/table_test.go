package audit_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/store"
)

var update = flag.Bool("update", false, "rewrite the stored samples")

func wantStored(t *testing.T, path string, got []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Fatalf(
			"%s is out of date (%v); check the change, then run go test ./internal/audit -update. It would be:\n%s",
			path, err, got,
		)
	}
}

func TestStoredForms(t *testing.T) {
	x := &trial{Table: laketest.New(t, 2, "id long", "city string"), t: t}
	signed := func(s object) {
		maps.Copy(
			s["summary"].(object),
			object{"engine-name": "loader\x1b[2J", "engine-version": "1.2", "iceberg-version": "library 3"},
		)
	}
	a, b := x.ids(1, 2, 3), x.ids(11, 12)
	x.Commit(commit{Add: files{a, b}, EditSnapshot: signed})
	x.Commit(commit{Operation: "delete", Add: files{x.PositionDeletes(a.At(0))}, EditSnapshot: signed})
	x.Upgrade()
	x.addColumn("seen timestamp_ns", object{"write-default": "2024-02-29T00:00:00.000000000"})
	x.Delete(x.Vectors(puffin{}, a.At(1), b.At(0))...)
	result := x.auditTable(false)
	// Sizes depend on the Parquet library's version.
	result.Profile.Data.Bytes, result.Profile.PositionDeletes.Bytes = 1000, 100

	var text bytes.Buffer
	if err := result.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	wantStored(t, "testdata/result.txt", text.Bytes())
	stored, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	wantStored(t, "testdata/result-1.json", append(stored, '\n'))
}

func TestADeepAuditCountsOnlyRowsThatItCanRead(t *testing.T) {
	x := &trial{Table: laketest.New(t, 2, "id long"), t: t}
	a := x.ids(1, 2, 3, 4)
	x.Append(a)
	x.Delete(x.PositionDeletes(a.At(0)), x.EqualityDeletes([]int{1}, `{"id":3}`))
	if rows := x.auditTable(true).LiveRows; rows == nil || *rows != 2 || x.auditTable(false).LiveRows != nil {
		t.Errorf("it counts %v", rows)
	}
	current, _ := x.Load().Current()
	x.Store.Remove(current.ManifestList)
	if rows := x.auditTable(true).LiveRows; rows != nil {
		t.Errorf("without a manifest list it counts %d", *rows)
	}
}

func TestOnlyDeepRulesNeedTheData(t *testing.T) {
	for _, rule := range audit.Rules() {
		found := slices.ContainsFunc(allCases(), func(c ruleCase) bool {
			if c.rule != rule.ID || c.severity != rule.Severity {
				return false
			}
			x := newTrial(t, c.version, true)
			c.build(x)
			return has(x.auditTable(false).Findings, c.rule, c.severity)
		})
		if rule.LeftOut == "" && found == rule.Deep {
			t.Errorf("%s: deep is %v, and an audit without the data finds it: %v", rule.ID, rule.Deep, found)
		}
	}
}

func TestEncryptedFilesAreNeverAPassOnRows(t *testing.T) {
	x := newTrial(t, 3, false)
	x.Append(x.ids(4).With("key_metadata", []byte("key")))
	for _, deep := range []bool{false, true} {
		if r := x.auditTable(deep); r.Fails() || r.RowsChecked || r.Complete == deep || len(r.NotChecked) != 1 {
			t.Errorf("encrypted, deep %v: %+v", deep, r)
		}
	}
	x.Meta["encryption-keys"] = []object{{"key-id": "k", "encrypted-key-metadata": "a2V5"}}
	id := x.Commit(commit{Add: files{x.ids(4)}, EditSnapshot: func(s object) { s["key-id"] = "k" }})
	x.Put(x.Snapshot(id)["manifest-list"].(string), []byte("ciphertext"))
	if r := x.auditTable(false); r.Fails() || r.Complete {
		t.Errorf("encrypted: %+v", r)
	}
}

func TestManyVectorsAreAllRead(t *testing.T) {
	x := newTrial(t, 3, false)
	var data, vectors files
	for i := range 100 {
		data = append(data, x.Opaque([]byte("not read"), 5))
		vectors = append(vectors, x.Vector(data[i].At(1)).With("record_count", int64(2)))
	}
	x.Append(data...)
	x.Delete(vectors...)
	r := x.auditTable(false)
	if len(r.Findings) != 100 ||
		!slices.Equal(failing(r.Findings), []string{"dv-cardinality"}) {
		t.Fatalf("%d findings of %v", len(r.Findings), failing(r.Findings))
	}
}

// FuzzAudit replaces one file of a table. The audit must give a result, whatever the file holds.
func FuzzAudit(f *testing.F) {
	b, paths := laketest.Sample(f)
	kinds, originals := slices.Sorted(maps.Keys(paths)), map[string][]byte{}
	for i, kind := range kinds {
		originals[kind] = b.Store.Get(paths[kind])
		for _, mutant := range laketest.Mutations(originals[kind], 40) {
			f.Add(uint8(i), mutant)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		kind := kinds[int(which)%len(kinds)]
		b.Store.Put(paths[kind], bytes.Clone(data))
		defer b.Store.Put(paths[kind], originals[kind])
		result, err := audit.Current(t.Context(), b.Store, b.MetadataLocation, true)
		if err != nil && !strings.Contains(err.Error(), "is newer than") {
			t.Fatal(err)
		}
		if cut := len(data) < len(originals[kind]) && bytes.HasPrefix(originals[kind], data); cut && !result.Fails() {
			t.Fatalf("a %s file that is cut short passes", kind)
		}
	})
}

// slowStore counts how often a request is sent while no other is under way, which is how often its delay is waited for.
type slowStore struct {
	lake.Store
	underWay, waits atomic.Int64
}

func (s *slowStore) Open(ctx context.Context, uri string) (store.File, error) {
	if s.underWay.Add(1) == 1 {
		s.waits.Add(1)
	}
	defer s.underWay.Add(-1)
	time.Sleep(30 * time.Millisecond)
	return s.Store.Open(ctx, uri)
}

func TestALongHistoryIsFetchedManyFilesAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := laketest.New(t, 2, "id long")
		var lost string
		for i := range 60 {
			f := b.Data(fmt.Sprintf(`{"id":%d}`, i))
			b.Append(f)
			if i == 40 {
				lost = f.Path()
			}
		}
		for _, damaged := range []bool{false, true} {
			if damaged {
				b.Store.Remove(lost)
			}
			files := &slowStore{Store: b.Store}
			result, err := audit.Since(t.Context(), b.Load().On(files), true, audit.Checked{})
			if err != nil || result.LacksFiles() != damaged || result.RowsChecked == damaged ||
				files.waits.Load() > 20 {
				t.Errorf("after %d waits for 240 files: %+v, %v", files.waits.Load(), result, err)
			}
		}
	})
}
