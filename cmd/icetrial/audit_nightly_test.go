//go:build integration && nightly

package main

import (
	"testing"

	"github.com/icetrial/icetrial/harness/table"
)

func mergeID(id string) table.Op {
	return table.Op{
		Kind:    table.Merge,
		Columns: auditedColumns,
		Key:     []table.Field{auditedKey},
		Rows:    []table.Row{{table.Text(id), table.Text("merged")}},
	}
}

func TestAuditFindsTheDamageOfAnOlderEngine(t *testing.T) {
	s := startAuditStack(t, "duckdb@1.5.3", "iceberg-go")
	bare := []string{"manifest-header", "puffin-container"}
	two := append([]string{"dv-one-per-file"}, bare...)
	s.only = two
	t.Run("bare-vector", func(t *testing.T) {
		s.replay(t, bare, auditedWrite{"iceberg-go", createAt(3), nil},
			auditedWrite{"iceberg-go", insertIDs(1, 4), nil}, auditedWrite{"duckdb", deleteIDs(1), bare})
	})
	t.Run("two-vectors", func(t *testing.T) {
		s.replay(t, two, auditedWrite{"iceberg-go", createAt(3), nil}, auditedWrite{"iceberg-go", insertIDs(1, 4), nil},
			auditedWrite{"duckdb", mergeID("1"), bare}, auditedWrite{"duckdb", mergeID("2"), two})
	})
}
