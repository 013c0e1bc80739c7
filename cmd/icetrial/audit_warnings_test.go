package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/verdict"
)

const watchedTeam = `consumers:
  - {name: etl, engine: spark, does: [insert, delete]}
  - {name: cleanup, engine: trino, does: [expire-snapshots]}
`

func TestAuditFailsUntilAChangeIsAcknowledged(t *testing.T) {
	insert := func(w *watched, engine string) int64 {
		return w.Commit(signedBy(engine, "append", w.Data(rowsFrom(20, 1)...)))
	}
	for name, c := range map[string]struct {
		happen func(*testing.T, *watched)
		status int
		text   string
	}{
		"a live file is deleted": {
			func(_ *testing.T, w *watched) { w.lake.files.Remove(w.data.Path()) }, statusFindings, "file-exists",
		},
		"an upgrade without a GO": {func(t *testing.T, w *watched) {
			other := w.lake.add("sales.other", 2)
			other.Save()
			wantOutput(t, statusOK, w.args)
			other.Upgrade()
		}, statusFindings, "has a GO"},
		"another table takes the name": {
			func(_ *testing.T, w *watched) { w.lake.add("sales.orders", 2).Save() }, statusFindings, "Another table",
		},
		"create or replace": {func(_ *testing.T, w *watched) {
			delete(w.Meta["refs"].(laketest.Object), "main")
			insert(w, "spark@4.1.2")
		}, statusFindings, "afresh"},
		"back on v2": {func(t *testing.T, w *watched) {
			other := w.lake.add("sales.other", 2)
			other.Save()
			onV2 := other.MetadataLocation
			other.Upgrade()
			wantOutput(t, statusOK, w.args)
			other.MetadataLocation = onV2
		}, statusFindings, "back on v2"},
		"back at an earlier metadata file": {func(t *testing.T, w *watched) {
			earlier := w.MetadataLocation
			insert(w, "spark@4.1.2")
			wantOutput(t, statusOK, w.args)
			w.MetadataLocation = earlier
		}, statusFindings, "earlier metadata file"},
		"dropped": {func(_ *testing.T, w *watched) {
			w.lake.add("sales.other", 2).Save()
			delete(w.lake.tables, "sales.orders")
		}, statusFindings, "gone from the catalog"},
		"an unlisted engine": {
			func(_ *testing.T, w *watched) { insert(w, "iceberg-go@0.7.0") }, statusFindings, "by iceberg-go@0.7.0",
		},
		"a listed engine does other work": {
			func(_ *testing.T, w *watched) { insert(w, "trino@483") }, statusFindings, "by trino@483",
		},
		"the state that a silent fault needs": {func(_ *testing.T, w *watched) {
			a, b := w.Data(rowsFrom(20, 2)...), w.Data(rowsFrom(30, 2)...)
			w.Commit(signedBy("spark@4.1.2", "append", a, b))
			w.Commit(signedBy("spark@4.1.2", "delete", w.Vectors(laketest.PuffinEdits{}, a.At(0), b.At(0))...))
		}, statusFindings, "shared-puffins, so cleanup (trino@483) can now meet the known fault expiry-loses-puffin"},
		"a new consumer, and no commit": {func(_ *testing.T, w *watched) {
			w.args[3] = w.lake.inventory(
				"tables: [sales.*]\n" + watchedTeam + "  - {name: api, engine: iceberg-go, does: [delete]}",
			)
		}, statusFindings, "rewrite-ignores-deletes"},
		"commits expire unseen": {func(_ *testing.T, w *watched) {
			insert(w, "spark@4.1.2")
			expireAllBut(w.Table, w.sound, insert(w, "spark@4.1.2"))
		}, statusCannotSay, "expired before they were audited"},
		"a default changes": {func(t *testing.T, w *watched) {
			setDefault(w, 1)
			wantOutput(t, statusOK, w.args)
			setDefault(w, 2)
			// More commits follow than a log lists.
			for range 3 {
				w.Meta["metadata-log"] = []laketest.Object{}
				w.Save()
			}
		}, statusFindings, "initial-default-fixed"},
		"a default changes in a file that is gone": {func(_ *testing.T, w *watched) {
			earlier := w.MetadataLocation
			setDefault(w, 1)
			w.lake.files.Remove(earlier)
		}, statusCannotSay, "The schema changed"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWatched(t, watchedTeam)
			c.happen(t, w)
			wantOutput(t, c.status, w.args, c.text)
			output := wantOutput(t, c.status, w.args, c.text)
			wantOutput(t, statusOK, w.acknowledging(output))
			wantOutput(t, statusOK, w.args, "!warning")
		})
	}
}

func setDefault(w *watched, value int) {
	fields := w.Fields()
	if len(fields) == 2 {
		fields = append(fields, w.Field("score long"))
	}
	fields[2]["initial-default"] = value
	w.SetSchema(fields...)
	w.Save()
}

func TestAnAcknowledgementDoesNotCoverAWritersLaterCommits(t *testing.T) {
	w := newWatched(t, watchedTeam+"retired: [pyiceberg]")
	for id := range 2 {
		w.Commit(signedBy("pyiceberg@0.12.0", "append", w.Data(fmt.Sprintf(`{"id": %d}`, id))))
		wantOutput(t, statusOK, w.acknowledging(wantOutput(t, statusFindings, w.args, "by pyiceberg")))
	}
}

func TestANewStateTakesTheTablesPastFromTheEvidence(t *testing.T) {
	unpacked := releasedEvidence(t)
	for folder, c := range map[string]struct {
		status int
		text   string
	}{"go": {statusCannotSay, "expired before the first audit"}, "no-go": {statusFindings, "has a GO"}} {
		l, dir := newTestLake(t), filepath.Join(unpacked, folder)
		approved, err := evidence.ReadVerdict(dir)
		if err != nil {
			t.Fatal(err)
		}
		b := l.add("sales.cities", 2)
		b.Meta["table-uuid"] = approved.Tables[0].UUID
		b.Append(b.Data(rowsFrom(1, 1)...))
		b.Upgrade()
		expireAllBut(b, b.Append(b.Data(rowsFrom(2, 1)...)))
		state := filepath.Join(t.TempDir(), "state.json")
		args := []string{"audit", "sales.cities", "--config", l.inventory("tables: [sales.*]"), "--state", state}
		wantOutput(t, c.status, append(args, "--evidence", dir), c.text)

		writeProbeFile(t, filepath.Join(dir, verdict.FileName), "{}")
		wantOutput(t, statusBadInput, append(args, "--evidence", dir), verdict.FileName, "!is not a verdict")
	}
}

func TestAGoCoversOnlyWhatItsSearchReached(t *testing.T) {
	w := newWatched(t, watchedTeam)
	approve := func(explored ...string) []string {
		table := verdict.Table{
			Name:          "sales.orders",
			Verdict:       verdict.Go,
			UUID:          w.Meta["table-uuid"].(string),
			FormatVersion: 3,
		}
		table.Consumers = []verdict.Consumer{{Name: "cleanup", Engine: "trino@483", Does: []string{"expire-snapshots"}}}
		for _, name := range append(explored, "copy-on-write", "long-columns", "string-columns", "data-files", "deletion-vectors") {
			table.Explored = append(table.Explored, state.Feature{Name: name, By: "spark"})
		}
		dir := t.TempDir()
		stored, err := json.Marshal(
			verdict.Verdict{Format: verdict.Format, Verdict: verdict.Go, Tables: []verdict.Table{table}},
		)
		if err := errors.Join(err, evidence.Seal(dir, map[string][]byte{verdict.FileName: stored}, nil)); err != nil {
			t.Fatal(err)
		}
		return append(slices.Clone(w.args), "--evidence", dir)
	}
	wantOutput(t, statusOK, approve(), "!warning")
	a, b := w.Data(rowsFrom(20, 2)...), w.Data(rowsFrom(30, 2)...)
	w.Commit(signedBy("spark@4.1.2", "append", a, b))
	w.Commit(signedBy("spark@4.1.2", "delete", w.Vectors(laketest.PuffinEdits{}, a.At(0), b.At(0))...))
	wantOutput(t, statusFindings, approve(), "now has shared-puffins", "expiry-loses-puffin")
	wantOutput(t, statusOK, approve("shared-puffins"), "!warning")
}
