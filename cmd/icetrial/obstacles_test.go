package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/fleet"
)

// rewritten saves a file again with one text in place of another.
func rewritten(t *testing.T, file, old, new string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil || !strings.Contains(string(data), old) {
		t.Fatalf("%s lacks %q: %v", file, old, err)
	}
	if err := os.WriteFile(file, []byte(strings.Replace(string(data), old, new, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// wantEarly checks both commands that start no engine.
func wantEarly(t *testing.T, file string, texts ...string) string {
	t.Helper()
	wantOutput(t, statusOK, []string{"survey", file, "--out", t.TempDir()}, texts...)
	return wantOutput(t, statusOK, []string{"rehearse", file, "--dry-run"}, texts...)
}

func TestEachObstacleIsNamedEarlyAndItsLineRemovesIt(t *testing.T) {
	l := newTestLake(t)
	orders := l.withDeletes("sales.orders", 1)
	orders.Commit(signedBy("trino@476", "append", orders.Data(rowsFrom(20, 1)...)))
	l.withDeletes("sales.returns", 1)
	file := l.inventory(`tables: ["sales.*"]
consumers:
  - {name: etl, engine: spark, does: [insert, delete]}
  - {name: marts, engine: spark, sql: [job.sql], catalog: lake}
  - {name: mystery, engine: unknown, does: [read]}
  - {name: finance, engine: snowflake, does: [read], with: {catalog-source: iceberg-rest}}
`)
	job := "INSERT INTO lake.sales.orders SELECT * FROM lake.staging.events"
	if err := os.WriteFile(filepath.Join(filepath.Dir(file), "job.sql"), []byte(job), 0o600); err != nil {
		t.Fatal(err)
	}
	output := wantEarly(
		t,
		file,
		"In source.catalog, set `scratch: NAMESPACE`",
		"sales.orders and sales.returns",
		"`consumers: [{name: NAME, engine: trino@476, does: [insert]}]`",
		"`retired: [trino@476]`",
		"In consumer mystery, set `engine: ENGINE@VERSION`",
		"In consumer finance, add `probes: [FOLDER]`",
		"In consumer marts, add `inputs: [staging.events]`",
	)
	t.Log(output)
	var waivers []string
	for _, match := range regexp.MustCompile("`waivers: \\[(\\{for: \"untested:.*?)\\]`").FindAllStringSubmatch(output, -1) {
		waivers = append(waivers, match[1])
	}
	rewritten(t, file, "consumers:", "retired: [trino@476]\nwaivers: ["+strings.Join(waivers, ", ")+"]\nconsumers:")
	rewritten(t, file, "engine: unknown", "engine: trino")
	rewritten(t, file, "catalog: {", "catalog: {scratch: trials, ")
	wantEarly(t, file, "!   Why")
	wantOutput(t, statusOK, []string{"rehearse", file, "--dry-run", "--no-built-in"}, "Rehearse without --no-built-in")

	l.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/v1/namespaces/trials" {
			http.Error(w, `{"error":{"type":"NoSuchNamespaceException"}}`, http.StatusNotFound)
		}
		return r.URL.Path == "/v1/namespaces/trials"
	}
	wantEarly(t, file, "the catalog has no namespace trials", "the namespace trials exists")
}

func TestWhatACatalogIsKnownForIsSaidEarly(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	with := func(catalog, more string) string {
		const team = "tables: [sales.orders]\nconsumers:\n  - {name: etl, engine: spark, does: [insert, delete]}\n"
		return rewritten(t, l.inventory(team+more), "catalog: {", "catalog: {"+catalog)
	}
	const horizon = "software: snowflake-horizon, scratch: trials, "
	wantEarly(t, with(horizon, ""), "takes an upgrade only from snowflake", "`upgrade-by: snowflake`")
	wantEarly(t, with(horizon, "  - {name: dwh, engine: snowflake, does: [read]}\nupgrade-by: dwh"),
		"!only from snowflake")
	wantEarly(t, with("software: iceberg-rest-fixture, version: 1.10.1, ", ""), "!   Why")
	wantEarly(t, with("software: iceberg-rest-fixture, version: 1.9.0, ", ""), "`scratch: NAMESPACE`")

	file := with("scratch: trials, ", "  - {name: cleanup, engine: duckdb, does: [delete]}\n")
	t.Log(
		wantEarly(t, file, "   Likely", "sibling-vector",
			"`remedies: [{name: remedy-other-engine-commits-first, by: etl}]`"),
	)
	out := t.TempDir()
	wantOutput(t, statusOK, []string{"survey", with("", ""), "--out", out}, "1 ready to rehearse")
	s, err := fleet.Read(out)
	page, _ := os.ReadFile(filepath.Join(out, "survey.html"))
	if err != nil || !strings.Contains(fmt.Sprint(s.Actions), "scratch [NAMESPACE]") ||
		!strings.Contains(string(page), "scratch: NAMESPACE") {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestADryRunFitsAScreenForEachTable(t *testing.T) {
	l := newTestLake(t)
	for i := range 3 {
		l.withDeletes(fmt.Sprint("sales.t", i), 4)
	}
	file := l.inventory(`tables: ["sales.*"]
budget: {files: 1}
consumers: [{name: etl, engine: spark, does: [read, insert, delete, merge, compact]}]`)
	_, output, _ := strings.Cut(wantOutput(t, statusOK, []string{"rehearse", file, "--dry-run"}), "\n\n")
	const width, height = 80, 24
	lines := 0
	for line := range strings.Lines(output) {
		lines += 1 + len(line)/width
	}
	if lines > height*len(l.tables) {
		t.Errorf("this takes %d lines:\n%s", lines, output)
	}
	budget := regexp.MustCompile("set `(budget: .*)`").FindStringSubmatch(output)
	if budget == nil || strings.Count(output, "Raise the budget") != 1 {
		t.Fatalf("no one action gives the budget:\n%s", output)
	}
	wantOutput(t, statusOK, []string{"rehearse", rewritten(t, file, "budget: {files: 1}", budget[1]), "--dry-run"},
		"!budget")
}
