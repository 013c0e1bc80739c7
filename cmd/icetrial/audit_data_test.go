package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/icetrial/icetrial/internal/lake/laketest"
)

// takeID commits a row that stores the id of another.
func (w *watched) takeID(id int) int64 {
	return w.Commit(signedBy("duckdb@1.5.5", "overwrite", w.Data(fmt.Sprintf(`{"id": 50, "_row_id": %d}`, id))))
}

func TestAuditReadsTheDataOfNewCommits(t *testing.T) {
	w := newWatched(t, "")
	guilty := w.takeID(0)
	w.Append(w.Data(rowsFrom(20, 1)...))
	output := wantOutput(t, statusFindings, w.args, "row-id-unique", fmt.Sprint("snapshot ", guilty),
		fmt.Sprint("last sound snapshot is ", w.sound))
	wantOutput(t, statusOK, w.acknowledging(output))
	wantOutput(t, statusFindings, w.args[:4], "row-id-unique")

	guilty = w.takeID(2)
	wantOutput(t, statusFindings, w.args, fmt.Sprint("snapshot ", guilty))
}

func TestARewriteThatCopiesDeletedRowsNeedsNoRowIDsToShow(t *testing.T) {
	for name, c := range map[string]struct {
		rows   []string
		status int
	}{
		"a sound delete":        {rowsFrom(12, 2), statusOK},
		"the same rows again":   {rowsFrom(10, 4), statusOK},
		"a load with a new row": {rowsFrom(11, 4), statusOK},
		"a deleted row is back": {rowsFrom(11, 3), statusFindings},
	} {
		t.Run(name, func(t *testing.T) {
			l := newTestLake(t)
			b := l.add("sales.orders", 2)
			data := b.Data(rowsFrom(10, 4)...)
			b.Append(data)
			b.Delete(b.PositionDeletes(data.At(1)))
			b.Upgrade()
			b.Commit(laketest.Commit{
				Operation: "overwrite", Remove: []*laketest.File{data}, Add: []*laketest.File{b.Data(c.rows...)},
			})
			wantOutput(t, c.status, []string{"audit", "sales.orders", "--config", l.inventory("tables: [sales.*]")})
		})
	}
}

func TestTheStateKnowsWhoseDataWasRead(t *testing.T) {
	w := newWatched(t, "")
	w.takeID(0)
	w.Append(w.Data(rowsFrom(20, 1)...))
	for range 2 {
		wantOutput(t, statusCannotSay, append(w.args, "--deep=false"), "2 commits has not been read", "!was read")
	}
	wantOutput(t, statusFindings, append(w.args, "--deep"), "row-id-unique", "current state of main",
		"Checked 2 new snapshots. Their data was read", "!warning")
	wantOutput(t, statusFindings, append(w.args, "--deep=false"), "row-id-unique")
}

func TestDataThatWasNeverReadIsNoPass(t *testing.T) {
	w := newWatched(t, "")
	w.Append(w.Data(rowsFrom(20, 1)...).With("key_metadata", []byte("key")))
	wantOutput(t, statusCannotSay, w.args, "is encrypted")
	output := wantOutput(t, statusCannotSay, w.args, "1 commit has not been read")
	wantOutput(t, statusOK, w.acknowledging(output), "1 retained snapshot has not been read")

	w.Append(w.Data(rowsFrom(21, 1)...))
	last := w.Append(w.Data(rowsFrom(22, 1)...))
	wantOutput(t, statusCannotSay, append(w.args, "--deep=false"))
	expireAllBut(w.Table, last)
	wantOutput(t, statusCannotSay, w.args, "expired before their data was read")
}

func TestAStateOfFormat1HasItsDataReadOnce(t *testing.T) {
	w := newWatched(t, "")
	forgetful := w.replaceVector("duckdb@1.5.5", 2)
	wantOutput(t, statusOK, w.acknowledging(wantOutput(t, statusFindings, w.args)))
	unseen := w.takeID(0)
	stored, _ := os.ReadFile(w.args[5])
	writeProbeFile(t, w.args[5], strings.NewReplacer(
		`"format":2`,
		`"format":1`,
		fmt.Sprint(forgetful, `],"last_sequence_number":3`),
		fmt.Sprint(forgetful, ",", unseen, `],"last_sequence_number":4`),
	).Replace(string(stored)))
	output := wantOutput(t, statusFindings, w.args, "row-id-unique", "Checked 4 new snapshots")
	if strings.Count(output, "dv-merges-previous-dv") != 1 || !strings.Contains(output, "acknowledged: dv-merges") {
		t.Errorf("the acknowledgement was lost:\n%s", output)
	}
	wantOutput(t, statusFindings, w.args, "Checked 0 new snapshots")
}

func TestARowThatCameBackIsFollowedWithoutItsValues(t *testing.T) {
	row := func(id, updated int) string {
		return fmt.Sprintf(`{"id": %d, "name": "Solberg", "_row_id": %d, "_last_updated_sequence_number": %d}`,
			10+id, id, updated)
	}
	w := newWatched(t, "")
	w.replaceVector("duckdb@1.5.5", 2)
	wantOutput(t, statusFindings, w.args)
	moved := w.compact(row(0, 1), row(1, 1), row(3, 1))
	wantOutput(t, statusFindings, w.args, "array(1)")
	if state, _ := os.ReadFile(w.args[5]); strings.Contains(string(state), "hash") {
		t.Errorf("%s", state)
	}

	// An update that gives the row other values and a new id does not pass for its deletion.
	w.Commit(signedBy("spark@4.1.2", "overwrite", w.Vector(w.data.At(1)), w.Data(`{"id": 11, "name": "Berg"}`)))
	w.Append(w.Data(rowsFrom(20, 1)...))
	wantOutput(t, statusFindings, w.args, "no statement can safely pick out: 1")

	w.SetRef("main", "branch", moved)
	w.Delete(w.Vector(w.data.At(1)))
	w.Append(w.Data(rowsFrom(21, 1)...))
	w.Append(w.Data(rowsFrom(22, 1)...))
	wantOutput(t, statusOK, w.args, "undone")
}

func TestAnExpiryDuringTheAuditIsNoDamage(t *testing.T) {
	l := newTestLake(t)
	b := l.add("sales.orders", 2)
	old := b.Data(rowsFrom(10, 1)...)
	b.Append(old)
	last := b.Commit(laketest.Commit{
		Operation: "overwrite", Remove: []*laketest.File{old}, Add: []*laketest.File{b.Data(rowsFrom(20, 1)...)},
	})
	l.onOpen(sync.OnceFunc(func() {
		expireAllBut(b, last)
		l.files.Remove(old.Path())
	}))
	wantOutput(t, statusOK, []string{"audit", "sales.orders", "--config", l.inventory("tables: [sales.*]")})
}

func TestPartitionValuesStayOutOfWhatIsWritten(t *testing.T) {
	l, dir := newTestLake(t), t.TempDir()
	b := l.add("sales.orders", 3)
	in := func(partition string) *laketest.File {
		f := b.Data(rowsFrom(10, 3)...)
		path := "s3://lake/t1/data/" + partition + "/000000_0"
		b.Put(path, l.files.Get(f.Path()))
		return f.With("file_path", path)
	}
	data, first, second := in("name=Solberg"), in("name=Solberg%20A"), in("Solberg B")
	vector := b.Vector(data.At(0))
	b.Append(data, first, second)
	b.Delete(vector)
	b.Commit(laketest.Commit{
		Operation: "delete", Remove: []*laketest.File{vector}, Add: []*laketest.File{b.Vector(data.At(1))},
	})
	l.files.Remove(first.Path())
	file := l.inventory("tables: [sales.*]\nconsumers: [{name: etl, engine: spark, does: [insert]}]")
	one := []string{"audit", "sales.orders", "--config", file, "--junit", filepath.Join(dir, "one.xml")}
	wantOutput(t, statusFindings, one, "data/.../000000_0", "!Solberg")
	wantOutput(t, statusFindings, append(one, "--json"), "!Solberg")
	wantOutput(t, statusFindings, append(one, "--values"), first.Path())

	w := &watched{args: []string{
		"audit",
		"sales.*",
		"--config",
		file,
		"--state",
		filepath.Join(dir, "state"),
		"--junit",
		filepath.Join(dir, "all.xml"),
	}}
	output := wantOutput(t, statusFindings, w.args, "!Solberg")
	wantOutput(t, statusOK, w.acknowledging(output))
	l.files.Remove(second.Path())
	wantOutput(t, statusFindings, w.args, "!Solberg")

	// The store's refusal names the file.
	b.Append(in("name=Solberg-refused"))
	l.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		refused := strings.Contains(r.URL.Path, "refused")
		if refused {
			w.WriteHeader(http.StatusForbidden)
		}
		return refused
	}
	wantOutput(t, statusCannotSay, one, "!Solberg")
	wantOutput(t, statusFindings, w.args, "not checked", "!Solberg")
	l.withDeletes("sales.other", 0)
	wantOutput(t, statusCannotSay, []string{"survey", file, "--out", dir}, "!Solberg")
	written, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range written {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), "Solberg") {
			t.Errorf("%s has a value: %s", path, content)
		}
	}
	if len(written) < 6 {
		t.Errorf("only %v were written", written)
	}
}
