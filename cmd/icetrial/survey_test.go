package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/fleet"
	"github.com/icetrial/icetrial/internal/lake/laketest"
)

// withDeletes adds a v2 table that has so many position delete files.
func (l *testLake) withDeletes(name string, deletes int) *laketest.Table {
	t := l.add(name, 2)
	data := t.Data(rowsFrom(1, 8)...)
	t.Commit(signedBy("spark@4.1.2", "append", data))
	for i := range uint64(deletes) {
		t.Commit(signedBy("spark@4.1.2", "delete", t.PositionDeletes(data.At(i))))
	}
	return t
}

const fleetConsumers = `needs: [deletion-vectors]
consumers:
  - {name: etl, engine: spark, does: [read, insert, merge], tables: ["sales.*", "crm.*"]}
  - {name: cleanup, engine: duckdb, does: [delete], tables: ["crm.*"]}
  - {name: dashboards, engine: trino, does: [read]}
`

func TestSurveyRanksAndSaysWhatBlocks(t *testing.T) {
	l, out := newTestLake(t), t.TempDir()
	for name, deletes := range map[string]int{
		"sales.small": 1, "sales.busy": 4, "sales.shared": 2, "crm.people": 1, "crm.leads": 1, "=logs.raw": 0, "sales.secret": 1, "secret.a": 1,
	} {
		l.withDeletes(name, deletes)
	}
	l.withDeletes("sales.done", 0).Upgrade()
	l.files.Remove(l.withDeletes("sales.dead", 0).MetadataLocation)
	file := l.inventory(
		`tables: ["*.*"]` + "\n" + fleetConsumers + "  - {name: mystery, engine: unknown, does: [read], tables: [sales.shared, crm.leads]}\n",
	)
	wantOutput(
		t,
		statusCannotSay,
		[]string{"survey", file, "--out", out},
		"Find out which engine mystery runs on.", "the owner of cleanup",
		"sibling-vector",
		"!GO",
		"!test-secret-key",
	)

	s, err := fleet.Read(out)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, table := range s.Tables {
		got = append(got, fmt.Sprint(table.Name, " ", table.Status, " ", table.Wave))
	}
	want := []string{
		"sales.busy ready-to-rehearse 1", "sales.small ready-to-rehearse 2",
		"sales.shared blocked 0", "crm.leads blocked 0", "crm.people blocked 0",
		"sales.dead unreachable 0", "sales.secret unreachable 0", "secret.* unreachable 0",
		"=logs.raw no-benefit 0", "sales.done upgraded 0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q\n%+v", got, want, s.Changes)
	}
	csv, _ := os.ReadFile(filepath.Join(out, "survey.csv"))
	page, _ := os.ReadFile(filepath.Join(out, "survey.html"))
	if !strings.Contains(string(csv), "\n'=logs.raw,no-benefit") ||
		!strings.Contains(string(page), "the owner of cleanup") {
		t.Errorf("%s\n%s", csv, page)
	}

	dryRun := []string{"rehearse", file, "--dry-run", "--survey", out, "--wave"}
	wantOutput(t, statusOK, append(dryRun, "1"), "sales.busy", "!sales.small", "!Job       cleanup")
	wantOutput(t, statusBadInput, append(dryRun, "3"), "the survey has 2 waves")
}

func TestAWriterThatNobodyAccountsForBlocksItsTable(t *testing.T) {
	l := newTestLake(t)
	orders := l.withDeletes("sales.orders", 1)
	orders.Commit(signedBy("trino@476", "append", orders.Data(rowsFrom(20, 1)...)))
	const team = "tables: [sales.orders]\nconsumers: [{name: etl, engine: spark, does: [insert, delete]}]\n"
	survey := func(more string) []string { return []string{"survey", l.inventory(team + more), "--out", t.TempDir()} }
	wantOutput(t, statusOK, survey(""), "1 blocked", "No consumer accounts for 1 commit by trino@476")
	wantOutput(t, statusOK, survey("retired: [trino@476]"), "1 ready to rehearse")
	wantOutput(t, statusBadInput, survey("retired: [trino@]"), "NAME or NAME@VERSION")
}

func TestAConsumersMisspeltTableIsRefused(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	l.withDeletes("crm.people", 1)
	consumer := "tables: [sales.orders]\nconsumers: [{name: etl, engine: spark, does: [merge], tables: [%s]}]"
	survey := func(entry string) []string {
		return []string{"survey", l.inventory(fmt.Sprintf(consumer, entry)), "--out", t.TempDir()}
	}
	wantOutput(t, statusBadInput, survey("sales.order"), "etl uses sales.order, and the source has no such table")
	wantOutput(t, statusOK, survey("crm.people"), "No consumer uses this table")
}

func TestAnUnmeasuredVersionHasItsNeighboursFaults(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	const team = `tables: [sales.orders]
needs: [deletion-vectors]
consumers: [{name: etl, engine: spark, does: [insert, delete]}, {name: job, engine: %s, does: [%s]}]`
	for _, c := range [][]string{
		{"trino@483", "expire-snapshots", "fault expiry-loses-puffin", "!not been measured"},
		{"trino@490", "expire-snapshots", "fault expiry-loses-puffin", "trino@490 has not been measured", "of 483"},
		{"trino@483-acme.1", "expire-snapshots", "fault expiry-loses-puffin", "has not been measured"},
		{"trino@490", "read", "1 ready to rehearse", "has not been measured"},
		{"trino@476", "read", "1 blocked", "fault no-"},
		{"trino@470", "read", "1 blocked", "fault no-", "has not been measured"},
		{"duckdb@1.4.4", "insert", "1 blocked", "fault no-v3-writes"},
	} {
		out := t.TempDir()
		wantOutput(t, statusOK, []string{"survey", l.inventory(fmt.Sprintf(team, c[0], c[1])), "--out", out}, c[2:]...)
		page, _ := os.ReadFile(filepath.Join(out, "survey.html"))
		if c[0] == "trino@490" && !strings.Contains(string(page), "trino@490 has not been measured") {
			t.Errorf("the page does not say so:\n%s", page)
		}
	}
}

func TestASurveyBlocksNoTableForARiskThatItHasToday(t *testing.T) {
	l := newTestLake(t)
	table := l.add("sales.orders", 2)
	table.SetSchema(append(table.Fields(), table.Field("token uuid"))...)
	table.Save()
	// Spark's filter on a uuid misses rows on v2 too.
	args := []string{
		"survey",
		l.inventory("tables: [sales.orders]\nconsumers: [{name: bi, engine: spark, does: [read, insert]}]"),
		"--out",
	}
	wantOutput(t, statusOK, append(args, t.TempDir()), "!uuid-filter", "!1 blocked")
}

func TestAMergeThatLeavesEqualityDeletesCountsForAHostedLimit(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	const team = `tables: [sales.orders]
retired: [spark]
consumers: [{name: etl, engine: %s, does: [merge]}, {name: bi, engine: %s, does: [read]}]`
	for engine, want := range map[string]string{"flink": "equality", "spark": "!equality"} {
		for _, reader := range []string{"redshift", "fabric"} {
			survey := []string{"survey", l.inventory(fmt.Sprintf(team, engine, reader)), "--out", t.TempDir()}
			wantOutput(t, statusOK, survey, want)
		}
	}
}
