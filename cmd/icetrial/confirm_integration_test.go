//go:build integration

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/fleet/confirm"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/example"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
)

// realTable is a v2 table that real engines write. It has a GO for a team with one consumer on each of them.
type realTable struct {
	*auditStack
	t          *testing.T
	target     table.Table
	name, file string
	team       *inventory.Inventory
	conditions []verdict.Condition
	// audit is the runbook's command, without the inventory's consumers.
	audit []string
}

func (s *auditStack) newTable(t *testing.T, by string) *realTable {
	s.tables++
	name := fmt.Sprint("t", s.tables)
	r := &realTable{auditStack: s, t: t, name: "audited." + name, team: &inventory.Inventory{}}
	r.target = table.Table{
		Namespace: []string{"audited"},
		Name:      name,
		Columns:   auditedColumns,
		Location:  s.running.Store.Location() + "/" + name,
	}
	for name, engine := range s.engines {
		version, err := engine.Version(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		r.team.Consumers = append(r.team.Consumers, inventory.Consumer{
			Name: name, Engine: name + "@" + version, Does: []string{"insert", "delete", "update"},
		})
	}
	source, _, _ := strings.Cut(string(example.Inventory(s.running)), "\ntables:")
	r.file = writeProbeFile(t, filepath.Join(t.TempDir(), "inventory.yaml"), source+"\ntables: ["+r.name+"]\n")
	r.audit = []string{"audit", r.name, "--config", r.file, "--state", filepath.Join(t.TempDir(), "state.json")}
	r.write(by, createAt(2))
	return r
}

func (r *realTable) write(by string, ops ...table.Op) {
	r.t.Helper()
	for _, op := range ops {
		if statement, err := r.engines[by].Write(r.t.Context(), r.target, op); err != nil {
			r.t.Errorf("%s: %s: %v", by, statement, err)
		}
	}
}

func (r *realTable) load() *lake.Table {
	location, err := r.running.Catalog.Metadata(r.t.Context(), r.name)
	if err != nil {
		r.t.Fatal(err)
	}
	loaded, err := lake.Load(r.t.Context(), r.store, location)
	if err != nil {
		r.t.Fatal(err)
	}
	return loaded
}

// wantConfirmation expects an answer of the table, and the same of one of its checks.
func (r *realTable) wantConfirmation(answer confirm.Answer, check, text string) {
	r.t.Helper()
	deep := newConfirmCommand().Flag("deep").DefValue == "true"
	q := confirm.Request{Evidence: filepath.Join(r.t.TempDir(), "evidence"), Inventory: r.file, Deep: deep}
	if err := os.Mkdir(q.Evidence, 0o700); err != nil {
		r.t.Fatal(err)
	}
	if err := evidence.Seal(q.Evidence, nil, nil); err != nil {
		r.t.Fatal(err)
	}
	approved := verdict.Table{
		Name: r.name, Verdict: verdict.Go, UUID: r.load().UUID, FormatVersion: 2,
		Conditions: append([]verdict.Condition{{ID: verdict.Paused}}, r.conditions...),
	}
	got, err := q.Do(r.t.Context(), &evidence.Verified{
		Record: &record.Record{
			Format:    record.Format,
			Inventory: r.team,
			Tables:    []*record.Facts{{Name: r.name}},
		},
		Verdict: &verdict.Verdict{Tables: []verdict.Table{approved}},
	})
	if err != nil || got.Answer != answer || !slices.ContainsFunc(got.Tables[0].Checks, func(c confirm.Check) bool {
		return c.ID == check && c.Answer == answer && strings.Contains(c.Text, text)
	}) {
		r.t.Errorf("want %s of %s with %q, got %+v, %v", answer, check, text, got, err)
	}
}

// testDefaults has real engines do harm that only the data shows.
func testDefaults(t *testing.T, s *auditStack) {
	t.Run("DuckDB gives a row another's id", func(t *testing.T) {
		r := s.newTable(t, "trino")
		r.write("trino", insertIDs(101, 2), upgradeToV3)
		inThreeFiles := insertIDs(1, 30)
		inThreeFiles.Files = 3
		r.write("iceberg-go", inThreeFiles)
		wantOutput(t, statusOK, r.audit)
		r.wantConfirmation(confirm.Holds, "row-ids", "soundly")

		update := deleteIDs(25)
		update.Kind = table.Update
		update.Set = []table.Assignment{{Column: auditedColumns[1], Value: table.Text("Rome")}}
		r.write("duckdb", update)
		r.wantConfirmation(confirm.Fails, "row-ids", "row-id-unique")
		wantOutput(t, statusFindings, r.audit, "row-id-unique", "Made by DuckDB")
	})
	for name, commitsFirst := range map[string]bool{"as the first commit": true, "later": false} {
		t.Run("iceberg-go brings a row back "+name, func(t *testing.T) {
			r := s.newTable(t, "trino")
			r.write("trino", insertIDs(1, 4), deleteIDs(1), upgradeToV3)
			if !commitsFirst {
				r.write("trino", insertIDs(11, 1))
			}
			wantOutput(t, statusOK, r.audit)
			copyOnWrite := map[string]string{"write.delete.mode": "copy-on-write"}
			r.write("iceberg-go", table.Op{Kind: table.SetProperties, Properties: copyOnWrite}, deleteIDs(2))
			r.wantConfirmation(confirm.Fails, "commits", "rewrite-keeps-deletes")
			wantOutput(t, statusFindings, r.audit, "rewrite-keeps-deletes")

			r.write("trino", insertIDs(21, 1), table.Op{Kind: table.Compact}, table.Op{Kind: table.ExpireSnapshots})
			wantOutput(t, statusFindings, r.audit, "rewrite-keeps-deletes", "No sound snapshot is left")
		})
	}
	t.Run("one writer after another", func(t *testing.T) {
		r := s.newTable(t, "trino")
		r.write("trino", insertIDs(1, 4), deleteIDs(1), upgradeToV3, insertIDs(11, 2), insertIDs(21, 2), deleteIDs(2))
		r.write("duckdb", insertIDs(31, 1))
		r.wantConfirmation(confirm.Holds, "first-commit", "")
	})
}
