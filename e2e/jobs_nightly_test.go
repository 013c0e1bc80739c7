//go:build integration && nightly

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/fixtures"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/sqljob"
	"github.com/icetrial/icetrial/internal/verdict"
)

// jobsFolder returns an operator in a copy of testdata/jobs, whose inventories have been given their source.
func jobsFolder(t *testing.T) operator {
	source, running := teamLake(t, fixtures.Files(), "spark", "trino")
	o := operator{t, t.TempDir()}
	must(t, os.CopyFS(o.dir, os.DirFS("testdata/jobs")))
	text, err := os.ReadFile(filepath.Join(o.dir, "source.sql"))
	must(t, err)
	parsed, err := sqljob.Parse(string(text), "")
	must(t, err)
	for _, s := range parsed {
		trino := running.Participants[1].Engine.(harness.Scripter)
		_, err := trino.Script(t.Context(), table.Table{Namespace: []string{"sales"}}, []table.Statement{s.Statement})
		must(t, err)
	}
	inventories, _ := filepath.Glob(filepath.Join(o.dir, "*.yaml"))
	for _, file := range inventories {
		rest, err := os.ReadFile(file)
		must(t, err)
		must(t, os.WriteFile(file, append([]byte(source), rest...), 0o600))
	}
	return o
}

func TestATeamsJobsRunAsTheyAreWritten(t *testing.T) {
	dir := jobsFolder(t).dir
	for name, c := range map[string]struct {
		answer verdict.Answer
		says   string
	}{
		"dbt-merge":              {verdict.Go, "Every listed consumer"},
		"dbt-table":              {verdict.NoGo, "properties={'format_version': '3'}"},
		"dbt-table-on-v3":        {verdict.Go, "Every listed consumer"},
		"dbt-table-with-lineage": {verdict.NoGo, "lose the ids"},
		"dbt-spark":              {verdict.Go, "Every listed consumer"},
		"spark":                  {verdict.Go, "Every listed consumer"},
		"pyiceberg":              {verdict.NoGo, "in append.py"},
		"large":                  {verdict.Go, "A sample"},
		"expiry":                 {verdict.Go, "Every listed consumer"},
		"unlisted":               {verdict.Incomplete, "add `inputs: [shop.orders]` to refresh"},
	} {
		t.Run(name, func(t *testing.T) {
			line := "icetrial rehearse " + name + ".yaml --runtime process --out evidence/" + name
			r := ran{dir: filepath.Join(dir, "evidence", name), stdout: operator{t, dir}.shell(c.answer.Status(), line)}
			if !strings.Contains(r.stdout, c.says) {
				t.Errorf("want %q", c.says)
			}
			// These are from the jobs' text, their output and their rows.
			rehearsed{
				ran: r,
			}.lacks(t, "sum(total)", "unique_key", "retention_threshold => '30d'", "shout", "777000", "city 1")
		})
	}
}

func TestAJobOverTwoTablesRunsInEachShard(t *testing.T) {
	o := jobsFolder(t)
	o.shell(0, "icetrial rehearse two-tables.yaml --runtime process --shard 1/2 --out first")
	o.shell(0, "icetrial verify first --inventory two-tables.yaml")
	o.shell(0, "icetrial rehearse two-tables.yaml --runtime process --shard 2/2 --out second")
	o.shell(0, "icetrial merge first second --out both")
	o.shell(0, "icetrial verify both --inventory two-tables.yaml")
	for _, shard := range []string{"first", "second"} {
		o.shell(0, "grep -q 'refresh.sql, with all its tables on v3' "+shard+"/rehearsal.json")
	}
}

func TestATeamsJarsAndExtensionsAreLoaded(t *testing.T) {
	o := jobsFolder(t)
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(o.dir, name), []byte(text), 0o600)) }
	write("Extension.java", `import org.apache.spark.sql.*;
public class Extension extends scala.runtime.AbstractFunction1<SparkSessionExtensions, scala.runtime.BoxedUnit> {
  public scala.runtime.BoxedUnit apply(SparkSessionExtensions unused) {
    System.setProperty("team.extension", "loaded");
    return scala.runtime.BoxedUnit.UNIT;
  }
}`)
	spark := installed(t, "spark")
	o.shell(
		0,
		"PATH='"+spark+"/jdk/lib/jvm/bin'; javac -proc:none -cp '"+spark+"/lib/*' Extension.java && jar cf team.jar Extension.class",
	)
	write("config", "engines: {spark: {jars: [team.jar], settings: {spark.sql.extensions: Extension}}}")
	write(
		"compact.sql",
		"SELECT count(*) FROM shop.orders WHERE reflect('java.lang.System', 'getProperty', 'team.extension') = 'loaded'",
	)
	o.shell(
		0,
		"sed -i '/run:/d' spark.yaml; echo upgrade-by: upkeep >>spark.yaml; "+
			"icetrial rehearse spark.yaml --runtime process --config config --out evidence",
	)
	o.shell(1, "echo >>team.jar; icetrial verify evidence --inventory spark.yaml --config config")
	write("config", "engines: {spark: {settings: {spark.sql.extensions: Extension}}}")
	o.shell(
		0,
		"icetrial rehearse spark.yaml --runtime process --config config --out other 2>&1 | grep 'class not found: Extension'",
	)
}
