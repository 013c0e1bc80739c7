package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/internal/lake/laketest"
)

// watched is a v3 table of ids 10 to 13, with row ids 0 to 3, whose second row is deleted.
type watched struct {
	*laketest.Table
	lake         *testLake
	data, vector *laketest.File
	sound        int64
	args         []string
}

func newWatched(t *testing.T, consumers string) *watched {
	l := newTestLake(t)
	w := &watched{Table: l.add("sales.orders", 3), lake: l}
	w.data = w.Data(rowsFrom(10, 4)...)
	w.vector = w.Vector(w.data.At(1))
	w.Commit(signedBy("spark@4.1.2", "append", w.data))
	w.sound = w.Commit(signedBy("spark@4.1.2", "delete", w.vector))
	w.args = []string{
		"audit",
		"sales.*",
		"--config",
		l.inventory("tables: [sales.*]\n" + consumers),
		"--state",
		filepath.Join(t.TempDir(), "state.json"),
	}
	wantOutput(t, statusOK, w.args, "1 sound", "Checked 2 new snapshots", "!warning")
	return w
}

// acknowledging returns the command that accepts all that an audit has printed.
func (w *watched) acknowledging(output string) []string {
	args := slices.Clone(w.args)
	for _, found := range regexp.MustCompile(`(?:harm|violation|warning) (\w{8}):`).FindAllStringSubmatch(output, -1) {
		args = append(args, "--acknowledge", found[1])
	}
	return args
}

// replaceVector commits another vector for the data file.
func (w *watched) replaceVector(engine string, positions ...uint64) int64 {
	commit := signedBy(engine, "delete", w.Vector(w.data.At(positions...)))
	commit.Remove, w.vector = []*laketest.File{w.vector}, commit.Add[0]
	return w.Commit(commit)
}

// compact rewrites the live rows, which get new ids.
func (w *watched) compact(rows ...string) int64 {
	commit := signedBy("spark@4.1.2", "replace", w.Data(rows...))
	commit.Remove, w.data = []*laketest.File{w.data, w.vector}, commit.Add[0]
	return w.Commit(commit)
}

func TestAuditNamesTheGuiltyCommitUntilItIsRepaired(t *testing.T) {
	w := newWatched(t, "")
	guilty := w.replaceVector("duckdb@1.5.5", 2)
	later := w.Append(w.Data(rowsFrom(20, 1)...))
	junit := filepath.Join(t.TempDir(), "junit.xml")
	wantOutput(
		t,
		statusFindings,
		append(w.args, "--junit", junit),
		"Made by duckdb 1.5.5, in the delete",
		fmt.Sprint("snapshot ", guilty),
		"current state of main",
		fmt.Sprintf("last sound snapshot is %d. A rollback to it loses 1 append, 1 delete", w.sound),
		"DELETE FROM iceberg.`sales`.`orders` WHERE array_contains(array(1), _row_id)",
		"!Solberg",
	)
	if report, _ := os.ReadFile(junit); !strings.Contains(string(report), `failures="1"`) {
		t.Errorf("%s", report)
	}
	wantOutput(t, statusFindings, append(w.args, "--json"), `"rows_back": 1`, `"snapshots_checked": 0`)

	expireAllBut(w.Table, later)
	wantOutput(t, statusFindings, w.args, "Made by duckdb 1.5.5", "No sound snapshot is left")
	w.replaceVector("spark@4.1.2", 1, 2)
	wantOutput(t, statusOK, w.args, "undone")
	w.SetRef("main", "branch", later)
	w.Save()
	wantOutput(t, statusFindings, w.args, "array(1)")
}

func TestARollbackUndoesDamageUnlessATagKeepsIt(t *testing.T) {
	w := newWatched(t, "")
	guilty := w.replaceVector("duckdb@1.5.5", 2)
	wantOutput(t, statusFindings, w.args)
	w.SetRef("main", "branch", w.sound)
	w.Save()
	wantOutput(t, statusOK, w.args, "undone")
	wantOutput(t, statusOK, []string{"audit", "sales.orders", "--config", w.args[3]}, "It is undone")
	w.SetRef("release", "tag", guilty)
	w.Save()
	wantOutput(t, statusFindings, w.args, "current state of release")
}

func TestDamageOutlivesCompactionAndExpiryUntilItIsAcknowledged(t *testing.T) {
	w := newWatched(t, "")
	w.replaceVector("duckdb@1.5.5", 2)
	wantOutput(t, statusFindings, w.args)
	expireAllBut(w.Table, w.compact(append(rowsFrom(10, 2), rowsFrom(13, 1)...)...))
	wantOutput(t, statusOK, []string{"audit", "sales.orders", "--config", w.args[3]})
	output := wantOutput(t, statusFindings, w.args, "no statement can safely pick out: 1", "!DELETE FROM")

	wantOutput(t, statusBadInput, append(w.args, "--acknowledge", "none"), `no finding or warning with the id "none"`)
	wantOutput(t, statusOK, w.acknowledging(output), "acknowledged")
	w.Append(w.Data(rowsFrom(30, 1)...))
	wantOutput(t, statusOK, w.args)
}

// onOpen calls a function before each request for the content of a data file.
func (l *testLake) onOpen(call func()) {
	l.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".parquet") {
			call()
		}
		return false
	}
}

func TestAuditWithStateCostsWhatIsNew(t *testing.T) {
	w := newWatched(t, "")
	var files []*laketest.File
	for i := range 50 {
		files = append(files, w.Data(rowsFrom(100+i, 1)...))
	}
	w.Append(files...)
	var count atomic.Int64
	w.lake.onOpen(func() { count.Add(1) })
	opened := func() int64 {
		wantOutput(t, statusOK, w.args)
		return count.Swap(0)
	}
	if n := opened(); n != 50 {
		t.Errorf("for 50 new files, %d were read", n)
	}
	if n := opened(); n != 0 {
		t.Errorf("with no commit, %d files were read", n)
	}
	w.Commit(signedBy("spark@4.1.2", "append", w.Data(rowsFrom(200, 1)...)))
	if n := opened(); n != 1 {
		t.Errorf("for one new file, %d were read", n)
	}
}

func TestAFileThatAnExpiryTakesIsFoundAndFollowed(t *testing.T) {
	w := newWatched(t, "")
	content := w.lake.files.Get(w.vector.Path())
	w.lake.files.Remove(w.vector.Path())
	expireAllBut(w.Table, w.sound)
	wantOutput(t, statusFindings, w.args, "file-exists", "No snapshot shows who did this")
	wantOutput(t, statusFindings, w.args)
	w.Put(w.vector.Path(), content)
	wantOutput(t, statusOK, w.args)
}

func TestStoredStatesOpenAndABrokenOneIsLeftAlone(t *testing.T) {
	w := newWatched(t, "")
	delete(w.lake.tables, "sales.orders")
	w.args[1] = "sales.orders"
	for _, sample := range []string{"testdata/audit-state-1.json", "testdata/audit-state-2.json"} {
		stored, _ := os.ReadFile(sample)
		writeProbeFile(t, w.args[5], string(stored))
		wantOutput(t, statusFindings, w.args, "Made by duckdb 1.5.5", "that are back: 1", "not checked: no such table")
		saved, _ := os.ReadFile(w.args[5])
		for _, text := range []string{`"format":2`, `"unread":[`, `"file":"00001.parquet","position":1,"id":1}`} {
			if !strings.Contains(string(saved), text) {
				t.Errorf("%s lacks %s once saved: %s", sample, text, saved)
			}
		}
	}
	state := writeProbeFile(t, w.args[5], "{")
	wantOutput(t, statusBadInput, w.args, "is not an audit's state")
	if left, _ := os.ReadFile(state); string(left) != "{" {
		t.Errorf("the state is now %s", left)
	}
}
