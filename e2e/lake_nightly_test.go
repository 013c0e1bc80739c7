//go:build integration && nightly

package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/fleet/watch"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/verdict"
)

// operator runs commands in one folder, as a person at a terminal would.
type operator struct {
	*testing.T
	dir string
}

func (o operator) shell(status int, line string) string {
	o.Helper()
	cmd := exec.CommandContext(o.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = o.dir, append(os.Environ(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		o.Fatalf("%s ended with status %d, not %d:\n%s%s", line, cmd.ProcessState.ExitCode(), status, output, &stderr)
	}
	o.Logf("$ %s\n%s", line, output)
	return string(output)
}

// sparkSQL returns the function that runs a statement in the team's own Spark.
func sparkSQL(t *testing.T, running *pipeline.Running) func(string) {
	spark, in := running.Participants[0].Engine.(harness.Scripter), table.Table{Namespace: []string{"sales"}}
	return func(statement string) {
		t.Helper()
		if _, err := spark.Script(t.Context(), in, []table.Statement{{Text: statement}}); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// copiesOf gives each of the tables in testdata/tables the names NAME_1 to NAME_n.
func copiesOf(t testing.TB, counts map[string]int) fs.FS {
	files := fstest.MapFS{}
	for name, n := range counts {
		data, err := os.ReadFile("testdata/tables/" + name + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		for i := range n {
			numbered := fmt.Sprint(name, "_", i+1)
			files[numbered+".yaml"] = &fstest.MapFile{Data: []byte(strings.Replace(string(data), name, numbered, 1))}
		}
	}
	return files
}

func TestFromSurveyToTheDayAfter(t *testing.T) {
	source, running := teamLake(t, copiesOf(t, map[string]int{"two_files": 3}), "spark", "duckdb")
	o, spark := operator{t, t.TempDir()}, sparkSQL(t, running)
	must(t, os.WriteFile(filepath.Join(o.dir, "my inventory.yaml"), []byte(source+`tables: ["*.*"]
needs: [deletion-vectors]
consumers: [{name: etl, engine: spark, does: [read, insert, delete]}]
`), 0o600))
	o.shell(0, "icetrial survey 'my inventory.yaml' --out survey")
	o.shell(0, "icetrial rehearse 'my inventory.yaml' --runtime process --survey survey --wave 2 --out evidence")
	o.shell(3, "icetrial confirm evidence --inventory 'my inventory.yaml'")
	v, err := evidence.ReadVerdict(filepath.Join(o.dir, "evidence"))
	must(t, err)
	for i, approved := range v.Tables {
		name, audit := approved.Name, followRunbook(o, approved, spark)
		if quiet := o.shell(0, audit); strings.Contains(quiet, "warning") {
			t.Errorf("the audit is not quiet")
		}

		spark("DELETE FROM iceberg." + name + " WHERE id IN (1, 11)")
		o.shell(0, audit)
		deleteWithDuckDB(t, running, name, "2")
		var report watch.Report
		must(t, json.Unmarshal([]byte(o.shell(1, audit+" --json")), &report))
		if commit := report.Tables[0].Damage[0].Commit; commit == nil || !strings.Contains(commit.Engine, "duckdb") {
			t.Fatalf("the audit blames %+v", commit)
		}
		// The first table is repaired at once, and the second after maintenance has hidden the cause.
		if i == 1 {
			spark(
				"CALL iceberg.system.rewrite_data_files(table => '" + name + "', options => map('rewrite-all', 'true'))",
			)
			spark(
				"CALL iceberg.system.expire_snapshots(table => '" + name + "', older_than => TIMESTAMP '2999-01-01', retain_last => 1)",
			)
			o.shell(0, "icetrial audit "+name+" --config 'my inventory.yaml'")
		}
		printed := strings.Split(o.shell(1, audit), "\n")
		spark(
			printed[slices.IndexFunc(printed, func(line string) bool { return strings.Contains(line, "with spark") })+1],
		)
		// The damage is repaired, but DuckDB's delete was no consumer's work.
		must(t, json.Unmarshal([]byte(o.shell(1, audit+" --json")), &report))
		for _, warning := range report.Tables[0].Warnings {
			audit += " --acknowledge " + warning.ID
		}
		o.shell(0, audit)
		rows := o.shell(0, "icetrial audit "+name+" --config 'my inventory.yaml' --deep --json")
		if !strings.Contains(rows, `"live_rows": 5`) {
			t.Error("the repair did not leave the right rows")
		}
	}
	if len(v.Tables) != 2 {
		t.Errorf("the wave has %d tables", len(v.Tables))
	}
}

// followRunbook runs each step's own statement, and returns its audit command.
func followRunbook(o operator, t verdict.Table, spark func(string)) (audit string) {
	committed := false
	for _, step := range t.Runbook {
		o.Log(step.Text)
		switch {
		case strings.HasPrefix(step.Statement, "icetrial "):
			if o.shell(0, step.Statement); strings.HasPrefix(step.Statement, "icetrial audit") {
				audit = step.Statement
			}
		case step.Statement != "":
			spark(step.Statement)
		case step.Phase == verdict.FirstCommit && !committed:
			spark("INSERT INTO iceberg." + t.Name + " VALUES (21, 'Baku')")
			committed = true
		}
	}
	return audit
}

func deleteWithDuckDB(t *testing.T, running *pipeline.Running, name, id string) {
	long := table.Type{Kind: table.Long}
	target := table.Table{
		Namespace: []string{"sales"},
		Name:      strings.TrimPrefix(name, "sales."),
		Columns:   []table.Column{{Name: "id", Type: long}},
	}
	where := table.Predicate{
		{Field: table.Field{Path: []string{"id"}, Type: long}, Is: table.Eq, Values: []table.Value{table.Text(id)}},
	}
	_, err := running.Participants[1].Engine.Write(t.Context(), target, table.Op{Kind: table.Delete, Where: where})
	must(t, err)
}

const fleetTeam = `needs: [deletion-vectors]
consumers: [{name: etl, engine: spark, does: [read, insert, merge]}, {name: dashboards, engine: trino, does: [read]}]
`

func TestShardsAndAKilledRehearsalJoinUp(t *testing.T) {
	source, _ := teamLake(t, copiesOf(t, map[string]int{"plain": 4}), "spark")
	o := operator{t, t.TempDir()}
	must(t, os.WriteFile(filepath.Join(o.dir, "inventory.yaml"), []byte(source+`tables: [sales.*, sales.gone]
consumers:
  - {name: notebooks, engine: duckdb, does: [read]}
  - {name: loader, engine: iceberg-go, does: [overwrite], tables: [sales.plain_1]}
  - {name: etl, engine: spark, does: [insert]}
upgrade-by: etl
needs: [deletion-vectors]
`), 0o600))
	const rehearse = "icetrial rehearse inventory.yaml --runtime process "
	o.shell(1, rehearse+"--shard 1/2 --out one")
	killed := command(t, append(strings.Fields(rehearse)[1:], "--shard", "2/2", "--out", "two")...)
	killed.Dir = o.dir
	awaitLine(t, killed, `sales.plain_4: `)
	must(t, killed.Process.Kill())
	_ = killed.Wait()
	o.shell(2, "icetrial verify two")
	o.shell(3, rehearse+"--resume --out two 2>progress")
	o.shell(1, "grep plain_3 progress")
	o.shell(1, "icetrial merge one two --out whole")
	o.shell(1, "icetrial verify whole --inventory inventory.yaml")
	o.shell(0, "icetrial verify whole --inventory inventory.yaml --table sales.plain_4")
	v, err := evidence.ReadVerdict(filepath.Join(o.dir, "whole"))
	must(t, err)
	if explain.Tally(v) != "5 tables: 3 GO, 1 NO-GO and 1 INCOMPLETE" {
		t.Error(explain.Tally(v))
	}
}

// BenchmarkRehearseTwentyTables reports their time as a multiple of one table's.
func BenchmarkRehearseTwentyTables(b *testing.B) {
	source, _ := teamLake(b, copiesOf(b, map[string]int{"plain": 7, "dated": 7, "two_files": 6}), "spark")
	timed := func(tables string) float64 {
		began, file := time.Now(), saved(b, "inventory.yaml", source+"tables: ["+tables+"]\n"+fleetTeam)
		finish(b, command(b, "rehearse", file, "--runtime=process", "--out", filepath.Join(b.TempDir(), "evidence")), 0)
		return time.Since(began).Seconds()
	}
	for b.Loop() {
		one, twenty := timed("sales.two_files_1"), timed("sales.*")
		b.ReportMetric(one, "one-s")
		b.ReportMetric(twenty/one, "times-one")
	}
}
