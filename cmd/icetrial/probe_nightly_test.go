//go:build integration && nightly

package main

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/hosted/probe"
)

// trinoCLI fetches the real CLI and a Java for it, as an engine's recipe would, and returns the command.
func trinoCLI(t *testing.T) []string {
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	fetch := exec.CommandContext(t.Context(), "bash", "-c", `source ../../docker/recipe.sh && cd "$1" &&
		maven --quiet dependency:copy -Dartifact=io.trino:trino-cli:476:jar:executable -DoutputDirectory=. &&
		tool 'maven>=3.9,<4' openjdk=21 && ln -s "$TOOL_PREFIX/lib/jvm/bin/java" java`, "fetch", dir)
	fetch.Env = append(os.Environ(), "ICETRIAL_DOWNLOADS="+filepath.Join(cache, "icetrial", "downloads"))
	if out, err := fetch.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return []string{
		filepath.Join(dir, "java"),
		"-XX:TieredStopAtLevel=1",
		"-XX:+UseSerialGC",
		"-jar",
		filepath.Join(dir, "trino-cli-476-executable.jar"),
	}
}

func TestProbeWithTheTrinoCLI(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cli, s, dir := trinoCLI(t), startAuditStack(t, "trino"), t.TempDir()
	attached, err := config.Load(s.config)
	check(err)
	address, token := attached.Engines[0].Address, attached.Engines[0].Token
	cli = append(cli, "--server", "http://"+address, "--user", token, "--catalog", "iceberg")
	db, err := sql.Open("trino", "http://"+token+"@"+address+"?catalog=iceberg&schema=audited")
	check(err)
	t.Cleanup(func() { _ = db.Close() })
	run := func(statements ...string) {
		t.Helper()
		for _, statement := range statements {
			if _, err := db.ExecContext(t.Context(), statement); err != nil {
				t.Fatalf("%s: %v", statement, err)
			}
		}
	}
	run(
		`CREATE TABLE orders WITH (format_version = 2) AS SELECT * FROM (VALUES
		(1, 'Oslo', 12.50, DATE '2024-02-29', ARRAY[1]), (-20000, 'Lisbon', -99999.99, DATE '2025-01-31', NULL), (3, NULL, NULL, NULL, ARRAY[]),
		(4, 'Lima', 0.10, DATE '1999-12-01', ARRAY[2]), (5, 'Rio', 7.00, DATE '2001-01-07', NULL), (6, 'Bergen', 8.00, NULL, NULL),
		(7, 'Cusco', 9.00, NULL, NULL), (8, 'Faro', 1.00, NULL, NULL)) v(id, "the ""city""; {}", price, day, tags)`,
		"CREATE TABLE copy WITH (format_version = 2) AS SELECT * FROM orders",
		"ALTER TABLE copy SET PROPERTIES format_version = 3",
		"DELETE FROM copy WHERE id = 4",
	)
	plan := func(name string, more ...string) (string, *probe.Probe) {
		out := filepath.Join(dir, name)
		wantProbe(t, statusOK, "deletion-vectors", append([]string{
			"probe",
			"plan",
			"audited.copy",
			"--copy-of",
			"audited.orders",
			"--platform",
			"ansi-sql",
			"--config",
			s.config,
			"--out",
			out,
		}, more...)...)
		p, err := probe.ReadPlan(out)
		check(err)
		return out, p
	}
	export := func(format, statements string) string {
		cmd := exec.CommandContext(
			t.Context(),
			cli[0],
			slices.Concat(cli[1:], []string{"--output-format", format, "--file", statements})...)
		cmd.Stderr = t.Output()
		out, err := cmd.Output()
		check(err)
		return writeProbeFile(t, filepath.Join(dir, format+".txt"), string(out))
	}

	read, _ := plan("read")
	statements := filepath.Join(read, probe.StatementsFile)
	// The table from which the copy was made has the same rows, and no vector.
	text, err := os.ReadFile(statements)
	check(err)
	blind := writeProbeFile(t, filepath.Join(dir, "blind.sql"), strings.ReplaceAll(string(text), `"copy"`, `"orders"`))
	wantProbe(
		t,
		statusFindings,
		"ignores deletion vectors",
		"probe",
		"judge",
		read,
		export("ALIGNED", blind),
		"--config",
		s.config,
	)
	// A probe keeps its failure, and the answers that follow stand for another platform's.
	if err := os.Remove(filepath.Join(read, probe.ResultFile)); err != nil {
		t.Fatal(err)
	}
	wantProbe(t, statusOK, "Passed.", "probe", "judge", read, export("CSV_HEADER", statements), "--config", s.config)
	t.Log("judged by file")
	wantProbe(
		t,
		statusOK,
		"Passed.",
		slices.Concat([]string{"probe", "run", read, "--config", s.config, "--"}, cli, []string{"--execute", "{}"})...)
	t.Log("judged by command")
	misnamed, _ := plan("misnamed", "--name", "audited.cpoy")
	wantProbe(
		t,
		statusCannotSay,
		"a wrong name",
		slices.Concat(
			[]string{"probe", "run", misnamed, "--config", s.config, "--"}, cli, []string{"--execute", "{}"},
		)...)
	whole, p := plan("whole", "--platform", "trino-sql")
	if len(p.Unseen) > 0 {
		t.Errorf("Trino's own hash does not see %q", p.Unseen)
	}
	answers := export("CSV", filepath.Join(whole, probe.StatementsFile))
	wantProbe(t, statusOK, "Passed.", "probe", "judge", whole, answers, "--config", s.config)
	for _, kind := range []string{"delete", "update", "merge", "insert"} {
		out, p := plan(kind, "--write", kind)
		run(p.Write.SQL)
		wantProbe(t, statusOK, "Passed.", "probe", "judge", out, "--config", s.config)
	}
	t.Log("judged the writes")

	store, evidence := s.running.Store, filepath.Join(dir, "evidence")
	inventory := writeProbeFile(t, filepath.Join(dir, "inventory.yaml"), fmt.Sprintf(`
source:
  catalog: {uri: %q, token: %q}
  storage: {endpoint: %q, access-key: %q, secret-key: %q}
tables: [audited.orders]
needs: [deletion-vectors]
retired: [spark, trino]
waivers: [{for: "untested:cluster:columns", name: Platform team, reason: The dialect has no hash., expires: 9999-01-01}]
consumers: [{name: cluster, engine: ansi-sql, does: [read, insert, delete, update, merge], probes: [read, insert, delete, update, merge]}]
`, attached.Catalog.URL, attached.Catalog.Token, store.Endpoint, store.AccessKey, store.SecretKey))
	wantProbe(
		t, statusOK, "The team supplied probe", "rehearse", inventory, "--runtime", "process", "--out", evidence,
	)
	wantProbe(t, statusOK, "as they were rehearsed", "verify", evidence, "--inventory", inventory)
}
