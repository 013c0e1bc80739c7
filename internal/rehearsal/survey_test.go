package rehearsal

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/record"
)

func surveyOf(t *testing.T, built *laketest.Table, consumers ...string) (surveyor, *Subject) {
	registry, err := engines.Load()
	must(t, err)
	v := surveyor{inventory: teamOf(t, "", consumers...).Inventory, engines: registry.All()}
	s := &Subject{Facts: &record.Facts{}}
	s.load = func(context.Context) (*lake.Table, lake.Store, error) { return built.Load(), built.Store, nil }
	must(t, v.survey(t.Context(), s))
	return v, s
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
		t, built, "etl spark@4.1.2+1.12.0 insert", "ml pyiceberg@0.12.0 insert", "api iceberg-go@0.7.0 insert",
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
