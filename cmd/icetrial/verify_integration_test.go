//go:build integration

package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
)

// forged copies evidence, edits one file, and seals it again.
func forged(t *testing.T, genuine, name, old, replacement string) string {
	dir := t.TempDir()
	data, err := os.ReadFile(filepath.Join(genuine, name))
	if !bytes.Contains(data, []byte(old)) {
		t.Fatalf("%s lacks %q", name, old)
	}
	edited := map[string][]byte{name: bytes.ReplaceAll(data, []byte(old), []byte(replacement))}
	if err := errors.Join(err, os.CopyFS(dir, os.DirFS(genuine)), evidence.Seal(dir, edited, nil)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestVerifyApprovesOnlyAGoThatHolds(t *testing.T) {
	l, dir := newTestLake(t), filepath.Join(t.TempDir(), "evidence")
	for name, writer := range map[string]string{"s.good": "trino@476", "s.bad": "trino@476", "s.stray": "flink@2.1.0"} {
		table := l.add(name, 2)
		table.ForEngines = true
		table.Commit(signedBy(writer, "append", table.Data(rowsFrom(1, 8)...)))
	}
	const team = `tables: [s.*]
retired: [trino]
upgrade-by: api
consumers:
  - {name: api, engine: iceberg-go, does: [insert]}
  - {name: loader, engine: pyiceberg, does: [insert], tables: [s.bad]}
waivers: [{for: catalog, name: Platform team, reason: It is a test's., expires: 9999-01-01}]
`
	file := l.inventory(team)
	wantOutput(t, statusFindings, []string{"rehearse", file, "--runtime=process", "--out", dir},
		"s.good: GO", "s.bad: NO-GO", "s.stray: INCOMPLETE", "No consumer accounts for 1 commit by flink@2.1.0")
	verify := func(args ...string) []string { return append([]string{"verify", dir}, args...) }

	t.Run("by the verdict", func(t *testing.T) {
		wantOutput(t, statusFindings, verify(), "NO-GO.")
		wantOutput(t, statusFindings, verify("--inventory", file), "as they were rehearsed", "NO-GO.")
		wantOutput(t, statusFindings, verify("--table", "s.good", "--table", "s.bad"), "NO-GO.")
		wantOutput(t, statusCannotSay, verify("--table", "s.stray"), "INCOMPLETE.")
		wantOutput(t, statusOK, verify("--table", "s.good"), "\nGO.", "!NO-GO")
		wantOutput(t, statusBadInput, verify("--table", "s.good", "--table", "s.other"), "s.other matches no table")
		wantOutput(t, statusOK, verify("--seal-only"), "approves nothing")
	})
	t.Run("after edits under recomputed hashes", func(t *testing.T) {
		defer func(was string) { version = was }(version)
		for _, version = range []string{version, "later"} {
			for _, edit := range [][3]string{
				{verdict.FileName, `"no-go"`, `"go"`},
				{evidence.SummaryFile, "NO-GO", "GO"},
				{history.FileName, `"pyiceberg@`, `"other@`},
				{record.FileName, `"flink"`, `"trino"`},
			} {
				args := []string{"verify", forged(t, dir, edit[0], edit[1], edit[2]), "--table", "s.good"}
				wantOutput(t, statusFindings, args, "does not hold")
			}
			args := []string{"verify", forged(t, dir, evidence.ReportFile, "NO-GO", "GO"), "--table", "s.good"}
			if version == "later" {
				wantOutput(t, statusOK, args, "not the wording")
			} else {
				wantOutput(t, statusFindings, args, "does not hold")
			}
		}
		older := forged(t, dir, verdict.FileName, `"rules"`, `"unread"`)
		wantOutput(t, statusCannotSay, []string{"verify", older, "--table", "s.good"}, "needs a new rehearsal")
	})
	t.Run("decided again", func(t *testing.T) {
		again := func(status int, team string, texts ...string) string {
			out := filepath.Join(t.TempDir(), "evidence")
			wantOutput(
				t,
				status,
				[]string{"rehearse", l.inventory(team), "--runtime=process", "--from", dir, "--out", out},
				texts...)
			return out
		}
		retired := strings.Replace(team, "[trino]", "[trino, flink]", 1)
		out := again(statusFindings, retired, "s.stray: GO", "s.bad: NO-GO", "!starting")
		wantOutput(t, statusOK, []string{"verify", out, "--table", "s.stray"}, "from earlier evidence, which")
		again(statusFindings, team[:strings.Index(team, "waivers")], "s.good: INCOMPLETE", "!starting")
		reader := strings.Replace(retired, "waivers", "  - {name: bi, engine: iceberg-go, does: [read]}\nwaivers", 1)
		dir := again(statusFindings, reader, "bi is new", "s.good: GO", "!This reuses 0 tests")
		second := strings.Replace(reader, "waivers", "  - {name: ml, engine: pyiceberg, does: [read]}\nwaivers", 1)
		args := []string{
			"rehearse",
			l.inventory(second),
			"--runtime=process",
			"--from",
			dir,
			"--out",
			filepath.Join(t.TempDir(), "more"),
		}
		wantOutput(t, statusFindings, args, "ml is new", "s.good: GO", "!This reuses 0 tests")
		wantOutput(t, statusBadInput, []string{"rehearse", l.inventory(second), "--resume", "--out", dir},
			"inventories or engines differ")
	})
	t.Run("on the day", func(t *testing.T) {
		today := verify("--table", "s.good", "--inventory", l.inventory(team))
		good := l.tables["s.good"]
		good.Commit(signedBy("iceberg-go@0.7.0", "append", good.Data(rowsFrom(20, 2)...)))
		l.tables["s.stray"].Upgrade()
		wantOutput(t, statusOK, today, "as they were rehearsed")

		withdrawn := l.inventory(strings.Replace(team, "retired: [trino]", "", 1))
		wantOutput(t, statusFindings, verify("--table", "s.good", "--inventory", withdrawn), "no longer accounts")
		good.Commit(signedBy("trino@476", "append", good.Data(rowsFrom(30, 2)...)))
		wantOutput(t, statusFindings, today, "s.good has a new commit that no consumer accounts for")
	})
}
