package lake_test

import (
	"testing"

	"github.com/icetrial/icetrial/internal/lake"
)

func TestHidePartitions(t *testing.T) {
	for text, want := range map[string]string{
		"s3://lake/t/data/city=Oslo/day=2026-01-01/a.parquet":  "s3://lake/t/data/.../a.parquet",
		"s3://lake/t/data/0110/city=New York: NY/a.parquet: x": "s3://lake/t/data/.../a.parquet: x",
		"s3://old/New York/2026/000000_0 is encrypted":         "s3://old/.../000000_0 is encrypted",
		"s3://lake/city=Oslo/data/a.parquet":                   "s3://lake/.../a.parquet",
		"s3://lake/t/data/kind=x/metadata/a.parquet":           "s3://lake/t/data/.../a.parquet",
		`Get "http://store/lake/t/city%3DOslo/a.parquet": EOF`: `Get "http://store/.../a.parquet": EOF`,
		"file:/t/data/c=Oslo/a, as /t/data/c=Lima/b names it":  "file:/t/data/.../a, as /t/data/.../b names it",
		"rule|/t/data/c=Oslo/a.parquet|field":                  "rule|/t/data/.../a.parquet|field",
		"s3://l/t/metadata/m.avro s3://l/t/data/c=Oslo/a":      "s3://l/t/metadata/m.avro s3://l/t/data/.../a",
		"s3://lake/t/data/a.parquet":                           "",
		"s3://lake/t/metadata/v1.metadata.json: 1 of 2":        "",
	} {
		if want == "" {
			want = text
		}
		if got := lake.HidePartitions(text); got != want || lake.HidePartitions(got) != got {
			t.Errorf("%s gave %s", text, got)
		}
	}
}
