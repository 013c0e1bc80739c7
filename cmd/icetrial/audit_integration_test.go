//go:build integration

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/stack"
)

// auditStack has real engines write tables, and audits each write.
type auditStack struct {
	running *stack.Stack
	store   lake.Store
	engines map[string]harness.Engine
	config  string
	tables  int
	// only, if set, narrows the test to these rules, for an engine that breaks others too.
	only []string
}

func startAuditStack(t *testing.T, refs ...string) *auditStack {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	registry, err := engines.Load()
	check(err)
	specs, err := registry.Resolve(refs, nil)
	check(err)
	running, err := stack.Start(t.Context(), stack.Options{Runtime: "process", Engines: specs})
	check(err)
	t.Cleanup(func() { check(running.Close()) })
	participants, err := engines.Connect(t.Context(), running)
	check(err)
	s := &auditStack{
		running: running,
		store:   running.Store.Client,
		engines: map[string]harness.Engine{},
		config:  filepath.Join(t.TempDir(), "attach.yaml"),
	}
	for _, p := range participants {
		s.engines[p.Name] = p.Engine
		t.Cleanup(func() { _ = p.Engine.Close() })
	}
	check(os.WriteFile(s.config, running.AttachConfig(nil), 0o600))
	response, err := http.Post(running.FrontURL+"/v1/namespaces", "application/json",
		strings.NewReader(`{"namespace":["audited"]}`))
	check(err)
	check(response.Body.Close())
	return s
}

// auditedWrite is a write, and the rules that it is known to break.
type auditedWrite struct {
	by     string
	op     table.Op
	breaks []string
}

var auditedColumns = []table.Column{
	{Name: "id", Type: table.Type{Kind: table.Long}},
	{Name: "city", Type: table.Type{Kind: table.String}},
}

var auditedKey = table.Field{Path: []string{"id"}, Type: auditedColumns[0].Type}

func createAt(version int) table.Op {
	const mode = "merge-on-read"
	return table.Op{
		Kind:          table.Create,
		FormatVersion: version,
		Properties: map[string]string{
			"write.delete.mode": mode,
			"write.update.mode": mode,
			"write.merge.mode":  mode,
		},
	}
}

func insertIDs(from, count int64) table.Op {
	return table.Op{Kind: table.Insert, Columns: auditedColumns, Generate: &table.Generate{From: from, Count: count}}
}

func deleteIDs(ids ...int) table.Op {
	condition := table.Condition{Field: auditedKey, Is: table.In}
	for _, id := range ids {
		condition.Values = append(condition.Values, table.Text(fmt.Sprint(id)))
	}
	return table.Op{Kind: table.Delete, Where: table.Predicate{condition}}
}

var upgradeToV3 = table.Op{Kind: table.Upgrade, FormatVersion: 3}

func (s *auditStack) brokenRules(findings []audit.Finding) []string {
	var rules []string
	for _, f := range findings {
		if f.Severity.Fails() && (s.only == nil || slices.Contains(s.only, f.Rule)) {
			rules = append(rules, f.Rule)
		}
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

// replay checks that each write breaks just the rules that it is known to, and
// that the command then finds the given ones with no record of the writes.
func (s *auditStack) replay(t *testing.T, afterwards []string, writes ...auditedWrite) {
	s.tables++
	name := fmt.Sprint("t", s.tables)
	target := table.Table{
		Namespace: []string{"audited"},
		Name:      name,
		Columns:   auditedColumns,
		Location:  s.running.Store.Location() + "/" + name,
	}
	catalog := s.running.Catalog
	var change audit.Change
	for i, w := range writes {
		if statement, err := s.engines[w.by].Write(t.Context(), target, w.op); err != nil {
			t.Fatalf("%s: %s: %v", w.by, statement, err)
		}
		location, err := catalog.Metadata(t.Context(), "audited."+name)
		if err != nil {
			t.Fatal(err)
		}
		if change.After, err = lake.Load(t.Context(), s.store, location); err != nil {
			t.Fatal(err)
		}
		report, err := audit.Commit(t.Context(), change)
		if err != nil || !slices.Equal(s.brokenRules(report.New), w.breaks) {
			t.Errorf("write %d, %s by %s, broke %v, want %v (%v)\n%v",
				i+1, w.op.Kind, w.by, s.brokenRules(report.New), w.breaks, err, report.New)
		}
		change = audit.Change{Before: change.After, Standing: report.Standing}
	}
	for _, deep := range []string{"--deep=false", "--deep"} {
		status, out := runAudit(t, "audited."+name, "--config", s.config, "--json", deep)
		var result audit.Result
		if err := json.Unmarshal([]byte(out), &result); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		want := slices.DeleteFunc(
			slices.Clone(afterwards),
			func(rule string) bool { return audit.RuleByID(rule).Deep && !result.Deep },
		)
		if got := s.brokenRules(result.Findings); !slices.Equal(got, want) || status != min(len(want), statusFindings) {
			t.Errorf("audit %s gave status %d and %v, want %v\n%s", deep, status, got, want, out)
		}
	}
}

func TestAuditFindsRealDamage(t *testing.T) {
	s := startAuditStack(t, "trino", "duckdb", "iceberg-go")
	shared := []auditedWrite{
		{"trino", createAt(3), nil},
		{"trino", insertIDs(1, 4), nil},
		{"trino", insertIDs(11, 4), nil},
		{"trino", deleteIDs(1, 11), nil},
	}
	t.Run("by default", func(t *testing.T) { testDefaults(t, s) })
	t.Run("a sound history", func(t *testing.T) {
		s.replay(
			t,
			nil,
			auditedWrite{"trino", createAt(2), nil},
			auditedWrite{"duckdb", insertIDs(1, 4), nil},
			auditedWrite{"trino", deleteIDs(1), nil},
			auditedWrite{"trino", upgradeToV3, nil},
			auditedWrite{"trino", deleteIDs(2), nil},
			auditedWrite{"trino", table.Op{Kind: table.Compact}, nil},
		)
	})
	t.Run("sibling-vector", func(t *testing.T) {
		lost := []string{"deletes-no-row-id", "dv-kept"}
		s.replay(
			t,
			lost,
			append(
				slices.Clip(shared),
				auditedWrite{"duckdb", deleteIDs(2), lost},
				auditedWrite{"trino", insertIDs(21, 1), nil},
			)...)
	})
	t.Run("expiry-loses-puffin", func(t *testing.T) {
		gone := []string{"file-exists"}
		s.replay(t, gone, append(
			slices.Clip(shared),
			auditedWrite{
				"trino",
				deleteIDs(2),
				nil,
			},
			auditedWrite{"trino", insertIDs(21, 1), nil},
			auditedWrite{"trino", table.Op{Kind: table.ExpireSnapshots}, gone},
		)...)
	})
	t.Run("forgotten-position-deletes", func(t *testing.T) {
		forgot := []string{"dv-merges-position-deletes"}
		s.replay(
			t,
			forgot,
			auditedWrite{"trino", createAt(2), nil},
			auditedWrite{"trino", insertIDs(1, 4), nil},
			auditedWrite{"trino", deleteIDs(1), nil},
			auditedWrite{
				"trino",
				upgradeToV3,
				nil,
			},
			auditedWrite{"trino", table.Op{Kind: table.SetProperties, Properties: createAt(3).Properties}, nil},
			auditedWrite{"iceberg-go", deleteIDs(2), forgot},
		)
	})
	t.Run("repeated-row-ids", func(t *testing.T) {
		low := []string{"next-row-id-above-all", "next-row-id-advances", "snapshot-added-rows"}
		s.replay(
			t,
			[]string{
				"next-row-id-above-all",
				"next-row-id-advances",
				"row-id-ranges-disjoint",
				"row-id-unique",
				"snapshot-added-rows",
			},
			auditedWrite{
				"trino",
				createAt(2),
				nil,
			},
			auditedWrite{"trino", insertIDs(1, 3), nil},
			auditedWrite{"trino", upgradeToV3, nil},
			auditedWrite{"duckdb", insertIDs(4, 1), low},
			auditedWrite{"trino", insertIDs(5, 1), nil},
		)
	})
}
