//go:build integration && nightly

package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/icetrial/icetrial/engines/spark"
	"github.com/icetrial/icetrial/engines/trino"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/secret"
	"github.com/icetrial/icetrial/internal/stack/cache"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/stack/stacktest"
	"github.com/icetrial/icetrial/internal/verdict"
)

const sparkApp = "nightly-load"

func someOrders(first, last int) string {
	const format = "SELECT id, CAST(id AS int), 'Solberg' FROM UNNEST(sequence(%d, %d)) t (id)"
	return fmt.Sprintf(format, first, last)
}

// workload is a team's day, as a user and the statements of one session. The last statements put back the rows that
// earlier ones deleted, so that those find something to do again.
var workload = [][]string{
	{
		"admin",
		"CREATE TABLE orders (id bigint, amount int, customer varchar) WITH (format_version = 2)",
		"CREATE TABLE changes AS " + strings.Replace(
			someOrders(18, 23), "CAST(id AS int), 'Solberg'", "1 amount, 'Solberg' customer", 1,
		),
		"CREATE TABLE leftover AS SELECT * FROM changes",
		"CREATE TABLE archive AS SELECT * FROM changes",
		"CREATE VIEW large AS SELECT * FROM orders WHERE amount > 10",
	},
	{"loader", "INSERT INTO orders " + someOrders(1, 10), "INSERT INTO orders " + someOrders(11, 20)},
	{"loader", "INSERT INTO orders SELECT id + 100, amount, customer FROM leftover", "DROP TABLE leftover"},
	{"privacy", "DELETE FROM orders WHERE id = 2", "EXECUTE IMMEDIATE 'DELETE FROM orders WHERE id = ?' USING 3"},
	{
		sparkApp,
		"SET spark.sql.shuffle.partitions=3",
		"MERGE INTO orders o USING changes c ON o.id = c.id WHEN MATCHED THEN UPDATE SET amount = o.amount + c.amount WHEN NOT MATCHED THEN INSERT *",
		"SELECT id, customer FROM orders WHERE amount > 5",
		"CALL iceberg.system.rewrite_data_files(table => 'sales.orders', options => map('min-input-files', '1'))",
		"INSERT OVERWRITE archive SELECT * FROM changes",
		"ALTER TABLE archive ADD COLUMN note string",
		"SELECT * FROM iceberg.sales.archive.snapshots",
	},
	{
		"dashboards",
		"SET SESSION iceberg.statistics_enabled = false",
		"SELECT sum(amount) FROM orders WHERE id > 4", "select sum(amount) from orders where id > 9",
		"SELECT * FROM large", "SELECT id FROM orders WHERE customer = 'Nobody'",
	},
	{
		"admin",
		"ALTER TABLE archive DROP COLUMN note", "ALTER TABLE archive EXECUTE optimize", "TRUNCATE TABLE archive",
		"CREATE OR REPLACE TABLE archive WITH (format_version = 2) AS SELECT * FROM changes",
	},
	{"loader", "INSERT INTO orders " + someOrders(1, 5)},
}

// listeners installs Trino's HTTP listener and OpenLineage's for Spark, and returns the folder that has them.
func listeners(t *testing.T) string {
	folder, err := cache.Open("")
	must(t, err)
	run, err := folder.NewRun(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, run.Close()) })
	recipe := &service.Service{Name: "listeners", Dir: os.DirFS("testdata/listeners/recipe")}
	install, err := run.Install(t.Context(), cache.Recipe{
		Service: recipe,
		Version: "1",
		ExtraCA: os.Getenv("ICETRIAL_EXTRA_CA"),
		Secrets: &secret.Set{},
		Step:    func(string) {},
	})
	must(t, err)
	return install.Prefix
}

// withListeners chooses Spark and Trino, which write their events into a folder.
func withListeners(t *testing.T, logs string) pipeline.ServiceChoice {
	var turn sync.Mutex
	events, err := os.Create(filepath.Join(logs, "trino.jsonl"))
	must(t, err)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		event, _ := io.ReadAll(r.Body)
		turn.Lock()
		defer turn.Unlock()
		_, _ = events.Write(append(event, '\n'))
	}))
	t.Cleanup(func() { collector.Close(); _ = events.Close() })

	// A copy of Trino's folder with another start script still uses the same install.
	jars, own := listeners(t), filepath.Join(t.TempDir(), "trino")
	must(t, os.CopyFS(own, os.DirFS("../engines/trino")))
	must(t, os.Rename(filepath.Join(own, "start.sh"), filepath.Join(own, "plain-start.sh")))
	must(t, os.CopyFS(own, os.DirFS("testdata/listeners/trino")))
	must(t, os.CopyFS(filepath.Join(own, "listener"), os.DirFS(filepath.Join(jars, "trino"))))
	const config = `engines:
  spark:
    jars: [%q]
    settings:
      spark.extraListeners: io.openlineage.spark.agent.OpenLineageSparkListener
      spark.openlineage.transport.type: file
      spark.openlineage.transport.location: %q
      spark.openlineage.appName: %s
      spark.openlineage.job.owners.team: data-eng
  trino:
    settings: {event-listener.config-files: %q}
`
	return pipeline.ServiceChoice{
		Runtime:     "process",
		EnginesDirs: []string{own},
		Config: saved(t, "config.yaml", fmt.Sprintf(
			config,
			filepath.Join(jars, "spark", "openlineage-spark_2.13.jar"),
			filepath.Join(logs, "spark.jsonl"),
			sparkApp,
			saved(t, "listener.properties", "event-listener.name=http\nuri="+collector.URL+"\n"),
		)),
	}
}

// runWorkload returns the folder of the logs, and the `source` of an inventory. Only the store and the catalog stay up.
func runWorkload(t *testing.T) (logs, source string) {
	logs, ctx := t.TempDir(), t.Context()
	services, err := withListeners(t, logs).Resolve()
	must(t, err)
	running, err := services.Start(ctx, io.Discard, t.TempDir(), nil)
	must(t, err)
	t.Cleanup(func() { _ = running.Close() })
	sales, err := running.Catalog.Namespace(ctx, "sales")
	must(t, err)
	must(t, sales.Create(ctx, running.Store.Location()+"/sales"))
	const last = "SELECT count(*), 'the end' FROM changes"
	for _, session := range append(slices.Clip(workload), []string{"admin", last}) {
		connect, at := trino.Connect, running.Engines[1]
		if session[0] == sparkApp {
			connect, at = spark.Connect, running.Engines[0]
		}
		engine, err := connect(ctx, harness.Endpoint{Address: at.Address, Token: at.Token, User: session[0]})
		must(t, err)
		var statements []table.Statement
		for _, text := range session[1:] {
			statements = append(statements, table.Statement{Text: text, Query: strings.EqualFold(text[:6], "SELECT")})
		}
		_, err = engine.(harness.Scripter).Script(ctx, table.Table{Namespace: []string{"sales"}}, statements)
		must(t, err)
		must(t, engine.Close())
	}
	// Each listener sends its events in order, some time after the statement.
	for file, marks := range map[string][]string{"trino.jsonl": {"the end", "FINISHED"}, "spark.jsonl": {"archive.snapshots", "COMPLETE"}} {
		stacktest.Eventually(t, file+" is whole", func() bool {
			text, _ := os.ReadFile(filepath.Join(logs, file))
			return slices.ContainsFunc(strings.Split(string(text), "\n"), func(line string) bool {
				return strings.Contains(line, marks[0]) && strings.Contains(line, marks[1])
			})
		})
	}
	for _, id := range services.EngineIDs() {
		must(t, running.Service(id).Kill())
	}
	const format = "source:\n  catalog: {uri: %q, token: %q}\n  storage: {endpoint: %q, access-key: %q, secret-key: %q}\n"
	s := running.Store
	return logs, fmt.Sprintf(format, running.Catalog.URL, running.Catalog.Token(), s.Endpoint, s.AccessKey, s.SecretKey)
}

func appendTo(t *testing.T, file, text string) {
	before, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, append(before, text...), 0o600))
}

// draftFrom does as `icetrial inventory FILE >> FILE`, and checks what each user on its engine is found to do.
func draftFrom(t *testing.T, head, logs string, want map[string]string) (file string) {
	file = saved(t, "inventory.yaml", head)
	jobs := filepath.Join(filepath.Dir(file), "jobs")
	drafted := start(t, command(t, "inventory", file, "--from-log", logs, "--write-jobs", jobs))()
	t.Log(drafted.stdout)
	if drafted.status != 0 || strings.Contains(drafted.stdout+drafted.stderr, "Solberg") {
		t.Fatalf("status %d: %s", drafted.status, drafted.stderr)
	}
	appendTo(t, file, drafted.stdout)
	inv, err := inventory.Load(file)
	must(t, err)
	does, got := map[string][]string{}, map[string]string{}
	for _, c := range inv.Consumers {
		who := c.Name[:strings.LastIndex(c.Name, "-")] + " " + c.Engine
		does[who] = lists.Union(does[who], c.Does...)
		got[who] = strings.Join(does[who], " ")
	}
	if !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	return file
}

func TestRehearseWhatTheLogsShow(t *testing.T) {
	logs, source := runWorkload(t)
	const onSpark, onTrino = sparkApp + " spark@4.1.2+1.12.0", " trino@483"
	archive := draftFrom(t, source+"tables: [sales.archive]\n", logs, map[string]string{
		"admin" + onTrino: "read insert replace truncate compact drop-column",
		onSpark:           "read read-metadata overwrite add-column",
	})
	// Creating the table left an empty append, which counts as its creator's insert.
	file := draftFrom(t, source+"tables: [sales.orders]\nneeds: [deletion-vectors]\n", logs, map[string]string{
		"admin" + onTrino: "read insert", "loader" + onTrino: "read insert", "privacy" + onTrino: "read delete",
		"dashboards" + onTrino: "read", onSpark: "read merge compact",
	})
	if _, err := os.Stat(filepath.Join(filepath.Dir(archive), "jobs", "not-rehearsed")); err == nil {
		t.Error("some statement on the archive became no job")
	}
	files, _ := filepath.Glob(filepath.Join(filepath.Dir(file), "jobs", "*", "*.sql"))
	jobs := ""
	for _, name := range files {
		text, _ := os.ReadFile(name)
		jobs += string(text)
	}
	for _, want := range []string{
		`SET SESSION "iceberg".statistics_enabled = false;`, "SET spark.sql.shuffle.partitions=3;",
		"-- User: \"loader\"\n-- Runs in the logs: 3\n", "DELETE FROM orders WHERE id =  3",
	} {
		if !strings.Contains(jobs, want) {
			t.Errorf("no job has %q:\n%s", want, jobs)
		}
	}

	out := filepath.Join(t.TempDir(), "evidence")
	r := rehearsed{ran: finish(t, command(t, "rehearse", file, "--runtime=process", "--out", out), 3)}
	t.Log(r.stdout)
	var err error
	r.Verdict, err = evidence.ReadVerdict(out)
	must(t, err)
	r.lacks(t, "Solberg", "Nobody'")
	// Of eight shapes, one query finds no row, and one insert reads a table that has since been dropped.
	const coverage = "6 of 8 shapes, 83.3% of statements"
	blocking := slices.DeleteFunc(
		r.Tables[0].Items,
		func(item verdict.Item) bool { return item.Allows() == verdict.Go },
	)
	if !strings.Contains(r.stdout, coverage) || len(blocking) != 1 ||
		!strings.Contains(blocking[0].Summary, "sales.leftover") {
		t.Fatalf("want %q, and only the insert in the way: %+v", coverage, blocking)
	}

	appendTo(t, file,
		fmt.Sprintf("waivers: [{for: %q, name: Ada, reason: It ran once., expires: 9999-01-01}]\n", blocking[0].ID))
	again := finish(t, command(t, "rehearse", file, "--from", out, "--out", filepath.Join(t.TempDir(), "waived")), 0)
	if !strings.Contains(again.stdout, coverage) {
		t.Error(again.stdout)
	}
}
