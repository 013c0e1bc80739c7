package job

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// folder returns the setting of an inventory in team/, among the given files.
func folder(t *testing.T, files map[string]string) Setting {
	dir := filepath.Join(t.TempDir(), "team")
	for name, text := range files {
		file := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(file), 0o700) != nil || os.WriteFile(file, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	return Setting{Dir: dir, Vars: map[string]string{"db": "sales"}}
}

func TestAFolderGivesItsJobsAndEvidenceOnlyTheirHashes(t *testing.T) {
	jobs, err := LoadSQL(".", folder(t, map[string]string{
		"a.sql": "MERGE INTO ${db}.orders USING x.y ON secret WHEN NOT MATCHED THEN INSERT *", "notes.txt": "'",
		"b.SQL": "UPDATE sales.orders SET secret = 1",
	}))
	if err != nil || len(jobs) != 2 {
		t.Fatal(jobs, err)
	}
	kept, _ := json.Marshal(jobs)
	if strings.Contains(string(kept), "secret") || jobs[0].Filled == "" || jobs[1].Filled != "" {
		t.Errorf("%s", kept)
	}
	if does := strings.Join(jobs[0].Does(), " "); does != "merge read" {
		t.Error(does)
	}
}

func TestWhatIsNotSQLIsRefusedWithTheCause(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"job.py", "print(1)", "under `run`"},
		{"job.sql", "from pyspark.sql import SparkSession\n", "Python"},
		{"job", "#!/usr/bin/env python\n\"\"\"Loads it.\"\"\"\nimport os\n", "Python"},
		{"Job.SCALA", "select from sales.orders", "Scala"},
		{"job.sql", "-- nothing yet", "no statement"},
		{"job.sql", "S\x00E\x00L\x00", "not UTF-8"},
	} {
		_, err := LoadSQL(c.name, folder(t, map[string]string{c.name: c.content}))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %q: %v", c.name, c.content, err)
		}
	}
}

func TestSQLIsReadAsItIsSaved(t *testing.T) {
	const text = "-- from x import y\r\nUSE SCHEMA sales;\r\nDELETE FROM orders WHERE city = 'Köln';"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, content := range []string{text, "\ufeff" + text, little, big, "-- K\xf6ln\n" + text} {
		j, err := ParseSQL("job.hql", content, Setting{})
		if err != nil || j.Statements[1].Text != "DELETE FROM orders WHERE city = 'Köln'" ||
			j.Work["sales.orders"] == nil {
			t.Errorf("%q: %+v, %v", content, j, err)
		}
	}
}

func TestAProgramGetsOnlyTheFilesThatAreListed(t *testing.T) {
	files := map[string]string{
		"jobs/load.py": "", "jobs/other.py": "", "../lib/a.py": "", "../lib/.env": "", "../lib/__pycache__/a.pyc": "",
		"../lib/venv/pyvenv.cfg": "", "../lib/target/b.py": "table.maintenance.expire_snapshots()",
	}
	load := func() *Job {
		s := folder(t, files)
		s.Files = []string{"../lib"}
		j, err := LoadRun([]string{"python", "jobs/load.py", "--day", "2026-03-02"}, s)
		if err != nil {
			t.Fatal(err)
		}
		return j
	}
	j := load()
	got := strings.Join(slices.Sorted(maps.Keys(j.Program.Files)), " ")
	if got != "_/jobs/load.py lib/a.py lib/target/b.py" || j.File != "jobs/load.py" || !j.MayExpire {
		t.Errorf("%s has %s", j.File, got)
	}
	if files["jobs/other.py"] = "changed"; load().Hash() != j.Hash() {
		t.Error("a file that it cannot read changed its hash")
	}
	if files["../lib/a.py"] = "changed"; load().Hash() == j.Hash() {
		t.Error("a file of its own did not change its hash")
	}
	if _, err := LoadRun([]string{"python", "lod.py"}, folder(t, files)); err == nil {
		t.Error("a script that is not there was taken")
	}
}

func TestADbtProjectKeepsItsProfilesNamesAndNoConnection(t *testing.T) {
	s := folder(t, map[string]string{
		"p/dbt_project.yml": "\ufeffname: p\r\nprofile: shop\r\n", "p/models/a.sql": "", "p/target/run.sql": "",
		"p/profiles.yml": "config: {use_colors: false}\nshop:\n  target: prod\n  outputs:\n" +
			"    prod: {host: real, password: hunter2, database: lake, schema: marts}\n",
	})
	j, err := LoadDBT(Project{Project: "p", Select: "tag:nightly"}, s)
	if err != nil {
		t.Fatal(err)
	}
	want := `{"name":"shop","target":"prod","kept":{"schema":"marts"}} run --select tag:nightly --vars {"db":"sales"}`
	if got := strings.Join(j.Program.Command, " "); got != want || j.Catalog != "lake" || len(j.Program.Files) != 2 {
		t.Errorf("%s in %s, with %v", got, j.Catalog, slices.Collect(maps.Keys(j.Program.Files)))
	}
	if _, err := LoadDBT(Project{Project: "p", Target: "dev"}, s); err == nil ||
		!strings.Contains(err.Error(), "schema") {
		t.Errorf("with no schema: %v", err)
	}
}
