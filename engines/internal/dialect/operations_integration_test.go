//go:build integration

package dialect_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
)

func history(t *testing.T, b *bench, writer string) {
	s := b.create(t, writer, 2, columns("id", "long", "city", "string"))
	id := s.Columns[0]
	s.insert(rows("1 a", "2 b", "3 c")...)
	s.expectSummary("added-data-files", "1")
	first := s.metadata().Current
	s.insert(rows("11 k", "12 null")...)
	s.write(table.Op{Kind: table.Delete, Where: where(id, table.Eq, table.Text("1"))})
	s.expectSummary("added-position-delete-files", "1")
	s.write(table.Op{Kind: table.Upgrade, FormatVersion: 3})
	s.write(table.Op{Kind: table.Delete, Where: where(id, table.In, table.Text("2"), table.Text("11"))})
	s.expectSummary("added-dvs", "2")
	s.expect(table.Query{Snapshot: first}, rows("1 a", "2 b", "3 c"), writer)
	s.expect(table.Query{Columns: table.LineageColumns()[:1], Where: where(table.LineageColumns()[0], table.IsNull)}, nil, writer)

	kept := s.metadata().Current
	s.insert(rows("4 d")...)
	s.write(table.Op{Kind: table.RewriteManifests})
	s.expectSummary("operation", "replace")
	s.write(table.Op{Kind: table.Rollback, Snapshot: kept})
	s.write(table.Op{Kind: table.Compact})
	s.expectSummary("total-records", "2")
	s.write(table.Op{Kind: table.ExpireSnapshots})
	if left := s.metadata().Snapshots; len(left) != 1 {
		t.Errorf("expiry left %d snapshots", len(left))
	}
	s.write(table.Op{Kind: table.RemoveOrphans})
	s.expect(table.Query{}, rows("3 c", "12 null"))

	s.writer = b.engines["spark"]
	s.write(table.Op{Kind: table.Branch, Name: "7 a'b", Snapshot: s.metadata().Current})
	s.write(table.Op{Kind: table.Delete, Branch: "7 a'b", Where: where(s.Columns[1], table.NotNull)})
	s.expect(table.Query{Branch: "7 a'b"}, rows("12 null"), writer)
	s.Cached = true
	s.expect(table.Query{Count: true}, rows("2"), writer)
}

func evolution(t *testing.T, b *bench, writer string) {
	s := b.create(t, writer, 3, columns("id", "int", "day", "date", "old", "string"), table.PartitionField{Column: "day", Transform: "month"})
	s.insert(rows("1 2024-01-01 x", "2 2024-02-01 y", "3 2024-01-02 z")...)
	s.expectSummary("added-data-files", "2")
	s.write(table.Op{Kind: table.WidenColumn, Column: columns("id", "long")[0]})
	s.write(table.Op{Kind: table.DropColumn, Column: s.Columns[2]})
	s.write(table.Op{Kind: table.AddColumn, Column: columns("new", "string")[0]})
	s.write(table.Op{Kind: table.RenameColumn, Column: columns("new", "string")[0], Name: "city"})
	s.Columns = columns("id", "long", "day", "date", "city", "string")
	spec := []table.PartitionField{{Column: "city", Transform: "truncate", Width: 1}, {Column: "id", Transform: "identity"}}
	s.write(table.Op{Kind: table.Repartition, PartitionBy: spec})
	s.PartitionBy = spec
	s.insert(rows("4 2024-01-01 ab", "4 2025-01-01 ac", "4 2024-01-01 b")...)
	s.expectSummary("added-data-files", "2")
	s.write(table.Op{Kind: table.Repartition})
	s.write(table.Op{Kind: table.SetProperties, Properties: map[string]string{"it's": `${x}\`}})
	if got := s.metadata().Properties; got["it's"] != `${x}\` || got["write.delete.mode"] != "merge-on-read" {
		t.Errorf("the properties are %v", got)
	}

	s.writer = b.engines["trino"]
	added := columns("n", "decimal(9,2)")[0]
	added.Default = table.Text("7.00")
	s.write(table.Op{Kind: table.AddColumn, Column: added})
	added.Default = table.Text("8.00")
	s.write(table.Op{Kind: table.SetDefault, Column: added})
	s.Columns, s.PartitionBy, s.writer = append(s.Columns, added), nil, b.engines[writer]
	s.write(table.Op{Kind: table.Insert, Columns: s.Columns[:1], Rows: rows("5")})
	s.expect(table.Query{Where: where(s.Columns[0], table.Ne, table.Text("4"))},
		rows("1 2024-01-01 null 7.00", "2 2024-02-01 null 7.00", "3 2024-01-02 null 7.00", "5 null null 8.00"))
}

func files(t *testing.T, b *bench, writer string) {
	s := b.create(t, writer, 2, columns("id", "long", "text", "string", "day", "date"))
	spread := func(op table.Op) {
		op.Kind, op.Columns, op.Files = table.Insert, s.Columns, 3
		if _, err := s.writer.Write(t.Context(), s.Table, op); err == nil {
			s.expectSummary("added-data-files", "3")
		} else if writer == "spark" || !errors.Is(err, harness.ErrUnsupported) {
			t.Error(err)
		}
	}
	spread(table.Op{Rows: rows("1 a null", "2 b null", "3 c null", "4 d null", "5 e null")})
	spread(table.Op{Generate: &table.Generate{From: 6, Count: 40}})
	big := table.Op{Kind: table.Insert, Columns: s.Columns, Generate: &table.Generate{From: 100, Count: 150_000}}
	s.write(big)
	s.expectSummary("added-data-files", "1")
	s.expect(table.Query{Where: where(s.Columns[0], table.Ge, table.Text("100"))}, big.AllRows(), writer)

	s = b.create(t, writer, 2, columns("id", "long", "text", "string"), table.PartitionField{Column: "text", Transform: "identity"})
	spread(table.Op{Rows: rows("1 a", "2 a", "3 a")})
	s.insert(rows("4 a", "5 b", "6 a")...)
	s.expectSummary("added-data-files", "2")

	s = b.create(t, writer, 2, columns("only", "struct<a:int,b:int>"))
	lone := slices.Concat(rows(`{"a":"1","b":null}`), rows("null"))
	s.insert(lone...)
	s.expect(table.Query{}, lone, writer)
}

func refusals(t *testing.T, b *bench, writer string) {
	s := b.create(t, writer, 3, columns("id", "long"))
	var refusal *harness.Refusal
	_, err := s.writer.Write(t.Context(), s.Table, table.Op{Kind: table.Upgrade, FormatVersion: 2})
	if !errors.As(err, &refusal) || refusal.Class == "" {
		t.Errorf("a downgrade gave %v, want a refusal", err)
	}
	// A value that is not canonical stands in for a bug in a driver.
	_, err = s.writer.Write(t.Context(), s.Table, table.Op{Kind: table.Insert, Columns: s.Columns, Rows: rows(")(")})
	if err == nil || errors.As(err, &refusal) || errors.Is(err, harness.ErrGone) || errors.Is(err, harness.ErrUnsupported) {
		t.Errorf("a syntax error gave %v, which must blame only us", err)
	}
}
