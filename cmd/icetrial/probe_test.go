package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/lake/laketest"
)

// wantProbe runs any command, and checks its status and a part of what it said.
func wantProbe(t *testing.T, status int, text string, args ...string) {
	t.Helper()
	if said, got := executeArgs(args...); got != status || !strings.Contains(said, text) {
		t.Fatalf("%q gave status %d, want %d with %q:\n%s", args, got, status, text, said)
	}
}

func writeProbeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// serveForProbe returns the address of a store that holds the table and refuses every write.
func serveForProbe(t *testing.T, b *laketest.Table) string {
	laketest.NoCloud(t)
	server := httptest.NewServer(laketest.S3Handler(b.Store))
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	return server.URL
}

func TestProbeByFile(t *testing.T) {
	b, dir := laketest.New(t, 2, "id long"), t.TempDir()
	serveForProbe(t, b)
	plan := func(status int, text, name string, more ...string) string {
		t.Helper()
		out := filepath.Join(dir, name)
		wantProbe(
			t,
			status,
			text,
			append(
				[]string{
					"probe",
					"plan",
					b.MetadataLocation,
					"--platform",
					"snowflake",
					"--name",
					"DB.S.T",
					"--out",
					out,
				},
				more...)...)
		return out
	}
	judge := func(status int, text, out string, answers ...string) {
		t.Helper()
		p, err := probe.ReadPlan(out)
		if err != nil {
			t.Fatal(err)
		}
		export := "ANSWER\n"
		for _, answer := range answers {
			export += "icetrial_" + p.ID + "_" + answer + "_end\n"
		}
		// Whoever gives the columns' sums hashes the rows rightly too.
		for _, q := range p.Queries {
			if q.Name == "rows" && len(answers) > 1 {
				export += "icetrial_" + p.ID + "_rows_" + strings.Join(
					strings.Fields(strings.Trim(fmt.Sprint(q.Want), "[]")),
					"_",
				) + "_end\n"
			}
		}
		wantProbe(t, status, text, "probe", "judge", out, writeProbeFile(t, filepath.Join(dir, "export.csv"), export))
	}
	data := b.Data(`{"id":1}`, `{"id":2}`, `{"id":4}`)
	b.Append(data)
	plan(statusBadInput, "upgrade the copy", "v2")
	b.Upgrade()
	judge(
		statusCannotSay,
		"proves nothing about deletion vectors",
		plan(statusOK, "proves nothing", "bare"),
		"count_3",
		"columns1_3_7",
	)

	vector := b.Vector(data.At(1))
	b.Delete(vector)
	read := plan(statusOK, "It exercises: deletion-vectors.", "read")
	plan(statusBadInput, "is not empty", "read")
	judge(statusFindings, "ignores deletion vectors", read, "count_2", "columns1_3_7", "filter_2_6")
	judge(statusFindings, "at an earlier judgement", read, "count_2", "columns1_2_5", "filter_1_4")
	judge(
		statusFindings,
		"the values of id",
		plan(statusOK, "It exercises", "values"),
		"count_2",
		"columns1_2_3",
		"filter_1_2",
	)
	read = plan(statusOK, "It exercises", "again")
	judge(statusCannotSay, "no answer was given", read, "count_2")
	judge(statusBadInput, "holds no answer", read)
	wantProbe(t, statusFindings, "Failed: refused", "probe", "judge", plan(statusOK, "It exercises", "refused"),
		"--refused", "columns1")
	judge(statusOK, "Passed.", read, "count_2", "columns1_2_5", "filter_1_4")

	plan(statusBadInput, "--copy-of", "write", "--write", "delete")
	write := plan(statusOK, "Run the statement", "write", "--write", "delete", "--copy-of", "sales.orders")
	wantProbe(t, statusBadInput, "no new snapshot", "probe", "judge", write)
	b.Commit(
		laketest.Commit{
			Operation: "delete",
			Add:       []*laketest.File{b.Vector(data.At(0, 1))},
			Remove:    []*laketest.File{vector},
		},
	)
	wantProbe(t, statusOK, "Passed.", "probe", "judge", write, "--metadata", b.MetadataLocation)
	b.Append(b.Data(`{"id":9}`))
	wantProbe(t, statusBadInput, "has been judged", "probe", "judge", write, "--metadata", b.MetadataLocation)

	wantProbe(
		t,
		statusBadInput,
		"has changed",
		"probe",
		"judge",
		read,
		"--refused",
		"count",
		"--metadata",
		b.MetadataLocation,
	)
	if o, err := probe.ReadResult(read); err != nil || !o.Passed() {
		t.Errorf("bad input replaced an outcome: %v, %v", o, err)
	}
}

func TestHostedConsumersInAnInventory(t *testing.T) {
	b, dir := laketest.New(t, 2, "id long", "address struct<zip:int>"), t.TempDir()
	b.Append(b.Data(`{"id":1}`))
	head := fmt.Sprintf(
		"source: {storage: {endpoint: %q, access-key: test-access-key, secret-key: test-secret-key}}\ntables: [%q]\n",
		serveForProbe(t, b),
		b.MetadataLocation,
	)
	writeProbeFile(t, filepath.Join(dir, "own.yaml"), "{format: 1, name: redshift, title: Ours, as-of: 2026-12-01}")
	for _, c := range []struct {
		status             int
		text, fields, more string
	}{
		{statusOK, "does not support struct", "engine: redshift, with: {cluster: rg}", ""},
		{statusOK, "Give cluster in the inventory", "engine: redshift", ""},
		{statusOK, "stand-in upgrader", "engine: redshift", ""},
		{statusOK, "the team's own file of 2026-12-01", "engine: redshift", "platforms: own.yaml"},
		{statusBadInput, `inventory.yaml:3: unknown engine "redshfit"; did you mean "redshift"`, "engine: redshfit", ""},
		{statusBadInput, `did you mean "serverless"`, "engine: redshift, with: {cluster: Serverless}", ""},
		{statusBadInput, "for hosted platforms", "engine: trino, with: {cluster: rg}", ""},
		{statusBadInput, "`icetrial probe judge` writes that file", "engine: redshift, probes: [absent]", ""},
	} {
		file := writeProbeFile(t, filepath.Join(dir, "inventory.yaml"),
			head+"consumers: [{name: bi, does: [read, insert], "+c.fields+"}]\n"+c.more)
		wantProbe(
			t, c.status, c.text, "rehearse", file, "--dry-run", "--no-built-in", "--out", filepath.Join(dir, "out"),
		)
	}
}
