package rehearsal

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/verdict"
)

func surveyOf(t *testing.T, built *laketest.Table, consumers ...string) (surveyor, *Subject) {
	registry, err := engines.Load()
	must(t, err)
	v := surveyor{inventory: teamOf(t, "", consumers...).Inventory, engines: registry.All()}
	s := &Subject{Facts: &verdict.Facts{}}
	s.load = func(context.Context) (*lake.Table, lake.Store, error) { return built.Load(), built.Store, nil }
	must(t, v.survey(t.Context(), s))
	return v, s
}

func TestStates(t *testing.T) {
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
		if _, s := surveyOf(t, built, "etl spark read"); strings.Join(s.States, " ") != want {
			t.Errorf("want %s, got %s", want, s.States)
		}
	}
}

func TestWritersAreKnownByTheirSignaturesAndVersions(t *testing.T) {
	built := laketest.New(t, 2, "id long")
	for _, summary := range []laketest.Object{
		{"engine-name": "spark", "engine-version": "4.1.2", "iceberg-version": "Apache Iceberg 1.12.0 (commit abc)"},
		{"engine-name": "spark", "engine-version": "3.5.5", "iceberg-version": "Apache Iceberg 1.10.1 (commit def)"},
		{"engine-name": "parquet-cpp-arrow version 21.0.0"},
		// With no summary, the file's own signature counts. That is the Parquet library of iceberg-go.
		{},
	} {
		summary["operation"] = "append"
		built.Commit(
			laketest.Commit{
				Add:          []*laketest.File{built.Data(`{"id": 1}`)},
				EditSnapshot: func(s laketest.Object) { s["summary"] = summary },
			},
		)
	}
	v, s := surveyOf(
		t,
		built,
		"etl spark@4.1.2+1.12.0 insert",
		"ml pyiceberg@0.12.0 insert",
		"api iceberg-go@0.7.0 insert",
	)
	if unlisted := v.inventory.Unlisted(s.Commits); len(unlisted) != 1 || unlisted[0].Writer != "spark 3.5.5" {
		t.Errorf("unlisted: %v", unlisted)
	}
	var references []string
	for _, w := range s.Profile.Writers {
		_, reference := EngineOf(v.engines, w)
		references = append(references, reference)
	}
	if slices.Sort(
		references,
	); strings.Join(
		references,
		" ",
	) != "iceberg-go pyiceberg spark@3.5.5+1.10.1 spark@4.1.2+1.12.0" {
		t.Error(references)
	}
}
