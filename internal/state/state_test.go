package state

import (
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/vocab"
)

func TestMeasure(t *testing.T) {
	for want, change := range map[string]func(*laketest.Table, []*laketest.File){
		"on-v2":                           func(*laketest.Table, []*laketest.File) {},
		"v2-snapshots row-ids-unassigned": func(b *laketest.Table, _ []*laketest.File) { b.Upgrade() },
		"v2-snapshots v2-branches branches": func(b *laketest.Table, _ []*laketest.File) {
			b.SetRef("old", "branch", 1001)
			b.Upgrade()
			b.Append(b.Data(`{"id": 9}`))
		},
		"v2-snapshots deletion-vectors": func(b *laketest.Table, files []*laketest.File) {
			b.Upgrade()
			b.Delete(b.Vector(files[0].At(0)))
		},
		// Only one vector of the shared file is still live.
		"v2-snapshots deletion-vectors shared-puffins": func(b *laketest.Table, files []*laketest.File) {
			b.Upgrade()
			shared := b.Vectors(laketest.PuffinEdits{}, files[0].At(0), files[1].At(0))
			b.Delete(shared...)
			b.Commit(laketest.Commit{Operation: "delete", Add: []*laketest.File{b.Vector(files[1].At(0, 1))}, Remove: shared[1:]})
		},
		"on-v2 sort-order": func(b *laketest.Table, _ []*laketest.File) { b.Meta["default-sort-order-id"] = 1 },
		"on-v2 dropped-columns reverted-schema": func(b *laketest.Table, _ []*laketest.File) {
			b.SetSchema(append(b.Fields(), b.Field("more string"))...)
			b.Meta["current-schema-id"] = 0
		},
		"on-v2 equality-deletes": func(b *laketest.Table, _ []*laketest.File) {
			b.SetRef("tagged", "tag", b.Delete(b.EqualityDeletes([]int{1}, `{"id": 1}`)))
			b.SetRef("main", "branch", 1001)
		},
		"on-v2 partitioned bucket-partitions mixed-partition-specs partitioned-by-int": func(b *laketest.Table, _ []*laketest.File) { b.Partition("bucket[4] 1") },
		"on-v2 partitioned mixed-partition-specs null-partitions partitioned-by-string": func(b *laketest.Table, _ []*laketest.File) {
			b.Partition("identity 2")
			b.Append(b.Data(`{"id": 9}`).In(nil))
		},
		// A dropped partition field is null in every file.
		"on-v2 partitioned mixed-partition-specs partitioned-by-string": func(b *laketest.Table, _ []*laketest.File) {
			b.Partition("void 1", "identity 2")
			b.Append(b.Data(`{"id": 9, "name": "a"}`).In(nil, "a"))
		},
		"on-v2 added-columns dropped-columns renamed-columns widened-columns": func(b *laketest.Table, _ []*laketest.File) {
			fields := b.Fields()
			fields[0]["name"], fields[0]["type"] = "key", "long"
			b.SetSchema(fields[0], b.Field("more string"))
		},
	} {
		built := laketest.New(t, 2, "id int", "name string")
		files := []*laketest.File{
			built.Data(`{"id": 1}`, `{"id": 2}`),
			built.Data(`{"id": 3}`, `{"id": 4}`, `{"id": 5}`),
		}
		built.Append(files...)
		change(built, files)
		built.Save()
		features, err := Measure(t.Context(), built.Load(), nil)
		states := slices.DeleteFunc(
			slices.Clone(vocab.States),
			func(name string) bool { return !features.Has(name) || name == vocab.CopyOnWrite },
		)
		if err != nil || strings.Join(states, " ") != want {
			t.Errorf("want %s, got %s, %v", want, states, err)
		}
	}
}

func TestAFileKnowsWhoLeftItsDeletesAndWhen(t *testing.T) {
	b := laketest.New(t, 3, "id int")
	files := []*laketest.File{b.Data(`{"id": 1}`, `{"id": 2}`), b.Data(`{"id": 3}`, `{"id": 4}`)}
	b.Append(files...)
	deleted := b.Delete(b.Vector(files[0].At(0)))
	features, err := Measure(t.Context(), b.Load(), Writers{deleted: "trino"})
	if err != nil || !slices.Contains(features, Feature{vocab.DeletionVectors, "trino", true}) {
		t.Fatal(features, err)
	}
	for bounds, beyond := range map[Feature]bool{{Name: vocab.DeletionVectors, By: "trino"}: false, {Name: vocab.DeletionVectors, By: "spark"}: true} {
		if features.Beyond(Set{bounds}).Has(vocab.DeletionVectors) != beyond {
			t.Errorf("%v is beyond %v: want %v", features, bounds, beyond)
		}
	}
}

func TestPredictGivesVectorsOnlyToWorkThatLeavesThem(t *testing.T) {
	today := Set{{Name: vocab.CopyOnWrite}, {Name: vocab.OnV2}}
	deletes := []string{"delete"}
	for _, c := range []struct {
		work Work
		want bool
	}{
		{Work{Does: deletes, CopiesOnWrite: true}, false},
		{Work{Does: deletes, MergesOnRead: true}, true},
		{Work{Does: deletes, CopiesOnWrite: true, SetsUp: []string{vocab.DeletionVectors}}, true},
		{Work{Does: []string{"insert", "rewrite-deletes"}, MergesOnRead: true}, false},
	} {
		if Predict(today, c.work).Has(vocab.DeletionVectors) != c.want {
			t.Errorf("%+v: want %v", c.work, c.want)
		}
	}
}
