//go:build integration && nightly

package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fleet/confirm"
	"github.com/icetrial/icetrial/internal/store"
	"github.com/icetrial/icetrial/internal/verdict"
)

func TestConfirmWithSpark(t *testing.T) {
	s := startAuditStack(t, "spark")
	upgraded := func(t *testing.T, remedy table.OpKind) *realTable {
		r := s.newTable(t, "spark")
		// Only the second partition has enough files for Spark to compact it by default.
		r.spark("ALTER TABLE {t} ADD PARTITION FIELD city")
		r.spark("INSERT INTO {t} SELECT id, 'Oslo' FROM range(1, 21, 1, 1)")
		for id := range 5 {
			r.spark(fmt.Sprintf("INSERT INTO {t} VALUES (%d, 'Lima')", 100+id))
		}
		r.write("spark", deleteIDs(1), upgradeToV3)
		r.conditions = []verdict.Condition{{ID: "remedy", Consumer: "spark", Operation: string(remedy)}}
		return r
	}
	t.Run("a compaction with the defaults", func(t *testing.T) {
		r := upgraded(t, table.Compact)
		r.spark("CALL iceberg.system.rewrite_data_files(table => '{t}')")
		r.wantConfirmation(confirm.Fails, "condition:remedy", "left position deletes on 1 data file")
		r.write("spark", table.Op{Kind: table.Compact}, insertIDs(31, 1))
		r.wantConfirmation(confirm.Holds, "condition:remedy", "left no position delete")
	})
	t.Run("a rewrite of the deletes, and then work that was not declared", func(t *testing.T) {
		r := upgraded(t, table.RewriteDeletes)
		r.write("spark", table.Op{Kind: table.RewriteDeletes}, insertIDs(31, 1), deleteIDs(2))
		r.wantConfirmation(confirm.Holds, "condition:remedy", "left no position delete")
		wantOutput(t, statusOK, r.audit)
		r.write("spark", table.Op{Kind: table.Compact})
		r.wantConfirmation(confirm.Fails, "writers", "compact by spark")
	})
	t.Run("a job is under way during the first commit", func(t *testing.T) {
		r := s.newTable(t, "spark")
		r.write("spark", insertIDs(1, 4), upgradeToV3)
		var slow sync.WaitGroup
		// Its first task stores a file at once, and its second waits.
		slow.Go(func() {
			r.spark("INSERT INTO {t} SELECT id, 'Baku' FROM range(0, 2, 1, 2) " +
				"WHERE java_method('java.lang.Thread', 'sleep', id * 20000) IS NOT NULL")
		})
		for r.dataFiles() < 2 && !t.Failed() {
			time.Sleep(100 * time.Millisecond)
		}
		time.Sleep(time.Second) // the store's times are in whole seconds
		r.write("spark", insertIDs(31, 1))
		slow.Wait()
		r.wantConfirmation(confirm.Fails, "first-commit", "not made alone")
	})
}

func (r *realTable) spark(text string) {
	statements := []table.Statement{{Text: strings.ReplaceAll(text, "{t}", r.name)}}
	if _, err := r.engines["spark"].(harness.Scripter).Script(r.t.Context(), r.target, statements); err != nil {
		r.t.Errorf("%s: %v", text, err)
	}
}

func (r *realTable) dataFiles() (n int) {
	if err := r.store.List(
		r.t.Context(), r.target.Location+"/data/", func(store.Info) error { n++; return nil },
	); err != nil {
		r.t.Fatal(err)
	}
	return n
}
