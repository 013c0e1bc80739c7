package sqljob

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var team = Context{Catalog: "prod", Vars: map[string]string{"db": "sales", "who": "O'Neil", "more": "1; ATTACH 'x'"}}

func TestNamesArePointedAtTheTrialsTables(t *testing.T) {
	names := map[string]string{"sales.orders": "t1", "staging.orders": "t2"}
	for _, c := range []struct{ text, want, does string }{
		{"-- ${unset}; it's a comment\nselect * from prod.${db}.orders where a = '{{ who }};'", "select * from t1 where a = 'O''Neil;'", "read"},
		{`USE prod.sales; DELETE FROM "Orders" WHERE orders.id = 1 /* c */;;`, "DELETE FROM t1 WHERE t1.id = 1", "delete"},
		{
			"MERGE INTO sales.orders o USING staging.orders ON o.id = orders.id WHEN MATCHED THEN UPDATE SET a = staging.orders.a, b = 2",
			"MERGE INTO t1 o USING t2 ON o.id = t2.id WHEN MATCHED THEN UPDATE SET a = t2.a, b = 2", "merge",
		},
		{
			"WITH a (x) AS (SELECT extract(day FROM ts) FROM staging.orders), b AS (SELECT 1) INSERT INTO sales.orders (id) SELECT x FROM a, b",
			"WITH a (x) AS (SELECT extract(day FROM ts) FROM t2), b AS (SELECT 1) INSERT INTO t1 (id) SELECT x FROM a, b", "insert",
		},
		{
			"SELECT a IS DISTINCT FROM b, c FROM sales.orders x JOIN staging.orders y USING (id), unnest([1, 2]) ORDER BY a, b",
			"SELECT a IS DISTINCT FROM b, c FROM t1 x JOIN t2 y USING (id), unnest([1, 2]) ORDER BY a, b", "read",
		},
		{
			"CREATE TEMP VIEW v AS SELECT * FROM staging.orders; INSERT OVERWRITE TABLE `sales`.`orders` SELECT * FROM v; DROP VIEW v",
			"CREATE TEMP VIEW v AS SELECT * FROM t2|INSERT OVERWRITE TABLE t1 SELECT * FROM v|DROP VIEW v", "overwrite",
		},
		{
			"SET TIME ZONE 'UTC'; CREATE OR REPLACE TABLE sales.orders USING iceberg AS SELECT * FROM (staging.orders)",
			"SET TIME ZONE 'UTC'|CREATE OR REPLACE TABLE t1 USING iceberg AS SELECT * FROM ( t2)", "replace",
		},
	} {
		job, err := Parse("job.sql", c.text, team)
		if err != nil {
			t.Errorf("%s: %v", c.text, err)
			continue
		}
		var texts []string
		for _, statement := range job.Render(names) {
			texts = append(texts, statement.Text)
		}
		if got, does := strings.Join(texts, "|"), strings.Join(job.Does(), " "); got != c.want || does != c.does {
			t.Errorf("%s\nbecomes %s\nand does %s", c.text, got, does)
		}
	}
}

func TestAnythingButQueriesAndTableWritesIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT 1 FROM a.b;\nattach 'x' AS y":                    "line 2: ATTACH is refused",
		"SELECT ${more} FROM a.b":                                "ATTACH is refused",
		"SELECT ${other} FROM a.b":                               "variable other has no value",
		"CREATE SECRET (TYPE s3)":                                "CREATE is refused",
		"SET s3_endpoint = 'x'":                                  "SET is refused",
		"COPY a.b TO 'x'":                                        "COPY is refused",
		"CALL system.remove_orphan_files('a.b')":                 "CALL is refused",
		"SELECT * FROM a.b, 'x.parquet'":                         "no file or path",
		"SELECT * FROM a.b JOIN read_csv('x') ON true":           "read_csv() is refused",
		"SELECT * FROM TABLE(system.table_changes('a', 'b'))":    "table function",
		"SELECT * FROM parquet.`s3://b/k`":                       "backticks",
		"SELECT TRANSFORM(a) USING 'cat' FROM a.b":               "no file or path",
		"INSERT OVERWRITE DIRECTORY 'x' SELECT * FROM a.b":       "folder",
		"CREATE OR REPLACE TABLE a.b LOCATION 'x' AS SELECT 1":   "stored",
		"CREATE TEMPORARY VIEW v USING csv AS SELECT * FROM a.b": "stored",
		`SELECT 'a\' FROM a.b; SELECT '`:                         "backslash",
		"SELECT $$a$$ FROM a.b":                                  "not supported",
		"SELECT 'a FROM a.b":                                     "never closed",
		"SELECT 1":                                               "names no table",
	} {
		if _, err := Parse("job.sql", text, team); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAFolderGivesItsJobsAndEvidenceOnlyTheirHashes(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a.sql": "MERGE INTO ${db}.orders USING x.y ON secret WHEN NOT MATCHED THEN INSERT *", "notes.txt": "ATTACH",
		"b.SQL": "UPDATE sales.orders SET secret = 1",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	jobs, err := Load(dir, ".", team)
	if err != nil || len(jobs) != 2 {
		t.Fatal(jobs, err)
	}
	kept, _ := json.Marshal(
		jobs,
	)
	if strings.Contains(string(kept), "secret") || jobs[0].Filled == "" ||
		jobs[1].Filled != "" {
		t.Errorf("%s", kept)
	}
	if len(jobs[0].RowChanges("sales.orders")) != 0 || len(jobs[1].RowChanges("sales.orders")) != 1 {
		t.Error("a merge that only inserts changes no row, and an update does")
	}
}

func load(t *testing.T, name, content string) ([]*Job, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(dir, name, team)
}

func TestWhatIsNotSQLIsRefusedWithTheCause(t *testing.T) {
	const python = "from pyspark.sql import SparkSession\nspark.table('sales.orders').writeTo('sales.orders').append()\n"
	for _, c := range []struct{ name, content, want string }{
		{"job.py", python, "Python"},
		{"job.sql", python, "Python"},
		{"job", "#!/usr/bin/env python\n\"\"\"Loads it.\"\"\"\nimport os\n", "Python"},
		{"job.sql", "from sales.orders import (a, b)", "Python"},
		{"Job.SCALA", "select from sales.orders", "Scala"},
		{"job.ipynb", `{"cells": []}`, "notebook"},
		{"job.sql", "USE sales\nDELETE FROM sales.orders; SELECT * FROM sales.orders", "semicolon"},
		{"job.sql", "DELETE FROM sales.orders WHERE city = 'K\xf6ln'", "line 1: the file is not UTF-8"},
		{"job.sql", "SELECT *\rFROM a.b;\r\nATTACH 'x'", "line 3"},
		{"job.sql", "S\x00E\x00L\x00", "not UTF-8"},
	} {
		if _, err := load(t, c.name, c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %q: %v", c.name, c.content, err)
		}
	}
}

func TestSQLIsReadAsItIsSaved(t *testing.T) {
	const text = "-- from x import y\r\nUSE SCHEMA sales;\r\nDELETE FROM orders WHERE city = 'Köln';"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, content := range []string{text, "\ufeff" + text, little, big, "-- K\xf6ln\n" + text} {
		jobs, err := load(t, "job.hql", content)
		if err != nil {
			t.Errorf("%q: %v", content, err)
			continue
		}
		if got := jobs[0].Render(map[string]string{"sales.orders": "t"})[0].Text; got != "DELETE FROM t WHERE city = 'Köln'" {
			t.Errorf("%q becomes %q", content, got)
		}
	}
}
