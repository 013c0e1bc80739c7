package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/lake/laketest"
)

const role = "arn:aws:sts::1:assumed-role/"

// s3Record is a line of a server access log. An empty agent is left out, as for the keys of a batch.
func s3Record(principal, operation, key, agent string) string {
	const format = `79a59df lake [06/Feb/2026:00:00:38 +0000] 192.0.2.3 %s 3E57427F %s %s "GET /lake/%[3]s HTTP/1.1" 200 - 113 - 7 - "-" %s ` +
		"- s9lzHYrFp76ZVxRcpX9+5cjAnEH2ROuNkd2BHfIa6UkFVdtjf5mKR3/eTPFvsiP= SigV4 ECDHE-RSA-AES128-GCM-SHA256 AuthHeader h TLSv1.2 - -\r\n"
	return fmt.Sprintf(format, principal, operation, key, strings.Replace(`"`+agent+`"`, `""`, "-", 1))
}

func sparkAgent(version, library, appID string) string {
	const format = "s3fileio/{iceberg-version=Apache Iceberg %s (commit 9ce0fcf), engine-name=spark, engine-version=%s, " +
		"app-name=trino to snowflake, app-id=%s}, aws-sdk-java/2.29.52 Linux/5.10.amzn2.x86_64"
	return fmt.Sprintf(format, library, version, appID)
}

var draftIn = regexp.MustCompile(`(?s)\n# A draft.*\nconsumers:\n(  [^\n]*\n)*`)

// drafted runs `inventory`, holds its output to the texts, and returns the file with the draft at its end.
func (l *testLake) drafted(t *testing.T, status int, head, log string, texts ...string) string {
	t.Helper()
	args := []string{"inventory", l.inventory(head)}
	if log != "" {
		args = append(args, "--from-log", writeProbeFile(t, filepath.Join(t.TempDir(), "log"), log))
	}
	output := wantOutput(t, status, args, texts...)
	file := l.inventory(head + draftIn.FindString(output))
	wantOutput(t, statusOK, []string{"survey", file, "--out", t.TempDir()}, "!No consumer accounts", "!no-upgrade")
	return file
}

func summarised(operation string, summary laketest.Object, files ...*laketest.File) laketest.Commit {
	return laketest.Commit{Operation: operation, Add: files, EditSnapshot: func(s laketest.Object) {
		maps.Copy(s["summary"].(laketest.Object), summary)
	}}
}

func TestInventoryDraftsClientsFromAStoresLog(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	l.withDeletes("sales.cities", 0)
	const duckdb, get, put = "duckdb/v1.5.5(linux_amd64) python/3.12", "REST.GET.OBJECT", "REST.PUT.OBJECT"
	spark := sparkAgent("3.5.5", "1.8.1", "local-1")
	log := "\ufeff" + s3Record(role+"Erasure/one", get, "t1/data/a%253D1/1.parquet", duckdb) +
		s3Record(role+"Erasure/two", put, "t1/data/x-deletes.puffin", duckdb) +
		s3Record("user/ann", get, "t2/metadata/1.avro", `aws-sdk-java/2.3 "a: b" #`) +
		strings.Replace(s3Record("user/denied", get, "t2/metadata/1.avro", "curl/8"), " 200 ", " 403 ", 1) +
		s3Record("user/other", get, "t10/metadata/1.avro", "curl/8") +
		s3Record("user/tagger", "REST.PUT.OBJECT_TAGGING", "t1/data/1.parquet", "curl/8") +
		s3Record("user/us", get, "t1/metadata/1.avro", "MinIO minio-go/v7 icetrial/1") +
		s3Record("user/bi", get, "t1/data/1.parquet", "athena.amazonaws.com") +
		s3Record(role+"etl/a", get, "t1/metadata/1.avro", spark) +
		s3Record(role+"etl/a", get, "t1/metadata/1.avro", "athena.amazonaws.com") +
		s3Record(role+"etl/b", put, "t1/data/2.parquet",
			"s3fileio/{iceberg-version=Apache Iceberg 1.8.1 (commit 9ce0fcf)}, aws-sdk-java/2") +
		s3Record(role+"etl/a", put, "t1/data/2-deletes.parquet", spark) +
		s3Record(role+"etl/a", "BATCH.DELETE.OBJECT", "t1/metadata/snap-1.avro", "") +
		s3Record(role+"etl/a", "REST.POST.MULTI_OBJECT_DELETE", "-", spark) +
		s3Record(role+"jobs/a", get, "t2/data/1.parquet",
			sparkAgent("3.5.6-amzn-1", "1.10.0-amzn-0", "spark-application-17")) +
		s3Record(role+"old/a", get, "t2/data/1.parquet", sparkAgent("3.5.1", "unspecified", "local-1"))
	file := l.drafted(t, statusOK, "tables: [sales.*]\nneeds: [variant]", log,
		`{name: erasure-1, engine: duckdb@1.5.5, does: [read, delete], tables: ["sales.orders"]}`,
		`{name: ann-1, engine: unknown, does: [read], tables: ["sales.cities"]}`,
		`{name: bi-1, engine: athena, does: [read], tables: ["sales.orders"]}`,
		`{name: etl-1, engine: athena, does: [read], `,
		`{name: etl-2, engine: spark@3.5.5+1.8.1, does: [read, insert, delete, update, merge, expire-snapshots], `,
		"{name: jobs-1, engine: glue@5.1, ", "{name: old-1, engine: spark@3.5.1, ", "It gives no version of Iceberg",
		"16 records: 12 uses of the listed tables, and 1 of others", "!etl-3", "!denied", "!other-", "!us-1", "!tagger")
	wantOutput(t, statusOK, []string{"survey", file, "--out", t.TempDir()}, "Find out which engine ann-1 runs on")
}

func TestADraftGoesOnAfterARecordThatCannotBeRead(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	const head = "tables: [sales.*]\n"
	l.drafted(t, statusCannotSay, head, "\nnot a log\n"+s3Record("user/bi", "REST.GET.OBJECT", "t1/a", "athena"),
		"name: bi-1", "log, line 2: it is no record", "1 record of the logs could not be read")
	notes := writeProbeFile(t, filepath.Join(t.TempDir(), "notes.txt"), "\nnot a log\n")
	wantOutput(t, statusBadInput, []string{"inventory", l.inventory(head), "--from-log", notes}, "notes.txt, line 2")
	wantOutput(t, statusBadInput, []string{"inventory", l.inventory(head), "--from-log", t.TempDir()}, "has no record")
}

func TestInventoryDraftsWritersFromSnapshots(t *testing.T) {
	spark := func(version, library, appID string) laketest.Object {
		return laketest.Object{
			"engine-name":     "spark",
			"engine-version":  version,
			"iceberg-version": "Apache Iceberg " + library,
			"app-id":          appID,
		}
	}
	const added = "upgrade-by: upgrader"
	for _, c := range []struct {
		operation string
		summary   laketest.Object
		want      []string
	}{
		{"append", spark("3.5.6-amzn-1", "1.10.0-amzn-0", "application_17_1"), []string{"engine: emr@7.12,", "may also be emr@7.13.", "upgrade-by: emr-1"}},
		{"append", spark("3.5.6-amzn-1", "1.10.0-amzn-0", "spark-application-17"), []string{"engine: glue@5.1,"}},
		{"append", spark("3.5.5-amzn-0", "1.8.1-amzn-0", "application_17_1"), []string{"engine: emr,", "add the platform's release"}},
		{"append", spark("4.0.0", "1.10.0-databricks", "app-1"), []string{"engine: databricks,"}},
		{"append", laketest.Object{"engine-name": "trino", "engine-version": "483-e.1"}, []string{"engine: trino@483,", "a vendor's build"}},
		{"overwrite", laketest.Object{"engine-name": "trino", "engine-version": "483", "added-data-files": "1"}, []string{"does: [read, delete, update, merge]"}},
		{"append", laketest.Object{"engine-name": "kafka-connect", "kafka.connect.commit-id": "a"}, []string{"engine: kafka-connect, does: [insert], stream: true", added}},
		{"append", laketest.Object{"engine-name": "trino", "engine-version": "476"}, []string{added, "{name: upgrader, engine: spark, does: [read]}"}},
		{"append", laketest.Object{"engine-name": "pyiceberg"}, []string{added}},
		{"append", laketest.Object{"engine-name": "Amazon Athena"}, []string{"engine: athena,", added}},
	} {
		l := newTestLake(t)
		orders := l.add("sales.orders", 2)
		orders.Commit(summarised(c.operation, c.summary, orders.Data(rowsFrom(1, 2)...)))
		l.drafted(t, statusOK, "tables: [sales.orders]\n", "", c.want...)
	}
}

func TestADraftOfATableThatNobodyWritesPassesASurvey(t *testing.T) {
	l := newTestLake(t)
	l.add("sales.orders", 2).Save()
	l.drafted(t, statusOK, "tables: [sales.orders]", s3Record("user/ann", "REST.GET.OBJECT", "t1/a", "curl/8"),
		"upgrade-by: upgrader")
}

func TestADraftNamesAnUpgraderThatTheCatalogTakes(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	file := rewritten(t, l.inventory("tables: [sales.orders]"), "catalog: {", "catalog: {software: snowflake-horizon, ")
	wantOutput(t, statusOK, []string{"inventory", file}, "upgrade-by: upgrader", "{name: upgrader, engine: snowflake,")
}

func TestASnapshotBelongsToTheRunThatMadeIt(t *testing.T) {
	l := newTestLake(t)
	orders := l.add("sales.orders", 2)
	for i, id := range []string{"logged", "earlier"} {
		summary := laketest.Object{
			"engine-name":      "trino",
			"engine-version":   "483",
			"trino_query_id":   id,
			"added-data-files": "1",
		}
		orders.Commit(summarised([]string{"overwrite", "replace"}[i], summary, orders.Data(rowsFrom(i, 1)...)))
	}
	l.drafted(
		t,
		statusOK,
		"tables: [sales.orders]",
		`{"metadata": {"queryId": "logged", "query": "UPDATE orders SET id = 1", "updateType": "UPDATE"},
 "context": {"user": "etl", "serverVersion": "483", "catalog": "lake", "schema": "sales"}}`,
		"{name: etl-1, engine: trino@483, does: [read, update]}",
		"{name: trino-1, engine: trino@483, does: [read, compact]}",
	)
}

func TestInventoryDraftsJobsFromOpenLineage(t *testing.T) {
	l := newTestLake(t)
	l.add("sales.orders", 2).Save()
	const log = `{"eventType": "ABORT", "run": {"runId": "1", "facets": {"processing_engine": {"name": "Flink", "version": "2.1.0"}}},
 "job": {"name": "clicks", "facets": {"jobType": {"processingType": "STREAMING"}, "ownership": {"owners": [{"name": "team:web"}]}}},
 "inputs": [{"namespace": "kafka://a", "name": "sales.orders"}], "outputs": [{"namespace": "s3://lake", "name": "t1"}]}
{"eventType": "COMPLETE", "run": {"runId": "2", "facets": {"processing_engine": {"name": "dbt", "version": "1.9"}, "parent": {"job": {"name": "marts"}}}},
 "job": {"name": "model"}, "inputs": [{"namespace": "awsathena://athena.eu-west-1.amazonaws.com", "name": "AwsDataCatalog.SALES.ORDERS"}]}
{"eventType": "COMPLETE", "run": {"runId": "3"}, "job": {"name": "report"}, "inputs": [{"namespace": "s3://lake", "name": "t1",
 "inputFacets": {"icebergScanReport": {"metadata": {"engine-name": "spark", "engine-version": "3.5.5", "iceberg-version": "Apache Iceberg 1.9.2"}}}}]}`
	l.drafted(t, statusOK, "tables: [sales.orders]", log,
		`{name: clicks-1, engine: flink@2.1.0, does: [read, insert, merge], owner: "team:web", stream: true}`,
		"{name: marts-1, engine: athena, does: [read]}", "{name: report-1, engine: spark@3.5.5+1.9.2, does: [read]}")
}

func trinoQuery(user, query, updateType string, tables ...string) string {
	var inputs []string
	for _, name := range tables {
		parts := strings.Split(name, ".")
		inputs = append(
			inputs,
			fmt.Sprintf(`{"catalogName": %q, "schema": %q, "table": %q}`, parts[0], parts[1], parts[2]),
		)
	}
	const format = `{"metadata": {"queryId": "1", "query": %q, "updateType": %q}, "ioMetadata": {"inputs": [%s]}, "context": {"user": %q,
 "serverVersion": "483", "catalog": "lake", "schema": "sales", "sessionProperties": {"query_max_run_time": "1h"}}}` + "\n"
	return fmt.Sprintf(format, query, updateType, strings.Join(inputs, ","), user)
}

func TestInventoryWritesAJobForEachShape(t *testing.T) {
	l := newTestLake(t)
	l.add("sales.orders", 2).Save()
	l.add("staging.changes", 2).Save()
	const orders, head = "lake.sales.orders", "tables: [sales.orders]\nneeds: [variant]\n"
	log := writeProbeFile(t, filepath.Join(t.TempDir(), "log"),
		trinoQuery("bi", "SELECT * FROM orders WHERE name = 'Berg'", "", orders)+
			trinoQuery("bi", "select * from orders where name = 'Solberg' -- again", "", orders)+
			trinoQuery("bi", "SELECT * FROM old.sales.orders", "", "old.sales.orders")+
			trinoQuery("bi", "SELECT * FROM orders, crm.public.people", "", orders, "crm.public.people")+
			trinoQuery("bi", "SELECT '${Solberg}' FROM orders", "", orders)+
			trinoQuery("bi", "SELECT * FROM staging.changes", "", "lake.staging.changes")+
			trinoQuery("etl", "CREATE TABLE orders AS SELECT * FROM staging.changes",
				"CREATE TABLE", "lake.staging.changes")+
			trinoQuery("etl", "INSERT INTO orders SELECT * FROM staging.changes", "INSERT", "lake.staging.changes")+
			trinoQuery("etl", "INSERT INTO orders SELECT * FROM staging.gone", "INSERT", "lake.staging.gone"))
	file := l.inventory(head)
	jobs := filepath.Join(filepath.Dir(file), "jobs")
	args := []string{"inventory", file, "--from-log", log}
	wantOutput(t, statusOK, args, "!sql:", "!logged:")
	if _, err := os.Stat(jobs); err == nil {
		t.Error("jobs were written unasked")
	}
	args = append(args, "--write-jobs", jobs)
	output := wantOutput(
		t,
		statusOK,
		args,
		`logged: "jobs/logged.json"`,
		`catalog: "old"`,
		"6 shapes of statement, and 3 became jobs",
		`{name: etl-1, engine: trino@483, does: [read, insert], catalog: "lake", sql: ["jobs/etl-1"], inputs: ["staging.changes"]}`,
		"!Solberg",
	)
	wantOutput(t, statusBadInput, args, "is not empty")

	all := ""
	err := filepath.Walk(jobs, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others can read %s", path)
		}
		text, _ := os.ReadFile(path)
		if all += string(text); strings.HasSuffix(path, ".json") && strings.Contains(string(text), "Solberg") {
			t.Errorf("%s has a value", path)
		}
		return err
	})
	const job = `-- User: "bi"
-- Runs in the logs: 2
SET SESSION query_max_run_time = '1h';
USE "lake"."sales";
select * from orders where name = 'Solberg' -- again
`
	for _, want := range []string{job, "Not rehearsed: it also uses a table outside the catalog", "takes for a variable"} {
		if err != nil || !strings.Contains(all, want) {
			t.Errorf("%v: no %s in\n%s", err, want, all)
		}
	}
	before, _ := os.ReadFile(file)
	writeProbeFile(t, file, string(before)+draftIn.FindString(output))
	wantOutput(t, statusOK, []string{"survey", file, "--out", t.TempDir()},
		"it also uses staging.gone, which the source does not give")
}
