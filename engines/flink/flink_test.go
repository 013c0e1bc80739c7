//go:build integration && nightly

package flink

import (
	"errors"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/engines/internal/enginetest"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/config"
)

// Spark reads everything too, as a second opinion on what Flink wrote.
func TestFlink(t *testing.T) { exercise(t, enginetest.Start(t, "flink", "spark")) }

func exercise(t *testing.T, b *enginetest.Bench) {
	t.Helper()
	b.NoDeletes = true
	for name, test := range map[string]func(*testing.T, *enginetest.Bench, string){
		"edge values": enginetest.EdgeValues, "hostile text": enginetest.HostileText, "streaming": streaming, "batch": batch,
	} {
		t.Run(name, func(t *testing.T) { test(t, b, "flink") })
	}
}

var rows = enginetest.Rows

// streaming holds the measurement that docs/engines.md reports.
func streaming(t *testing.T, b *enginetest.Bench, writer string) {
	s := b.Create(t, writer, 2, enginetest.Columns("id", "long", "city", "string"))
	s.Cached = true
	upsert := func(lines ...string) table.Op {
		return table.Op{
			Kind:    table.Merge,
			Columns: s.Columns,
			Key:     []table.Field{enginetest.Field(s.Columns[0])},
			Rows:    rows(lines...),
		}
	}
	s.Insert(rows("1 a")...)
	s.Write(upsert("2 b"))
	s.ExpectSummary("added-equality-delete-files", "1")
	s.ExpectSummary("added-position-delete-files", "1")
	s.Cached = false
	s.Write(table.Op{Kind: table.Upgrade, FormatVersion: 3})
	s.Cached = true

	s.Insert(rows("3 c")...)
	// It is still the first job, each of whose writes takes two checkpoints.
	s.ExpectSummary("flink.max-committed-checkpoint-id", "3")
	_, err := s.Writer.Write(t.Context(), s.Table, upsert("1 lost"))
	refusal := new(
		harness.Refusal,
	)
	if !errors.As(err, &refusal) ||
		!strings.Contains(refusal.Message, "position delete") {
		t.Errorf("a job from before the upgrade gave %v, want a refusal of its position delete", err)
	}
	s.Write(upsert("2 new"))
	s.ExpectSummary("added-dvs", "1")
	s.Cached = false
	s.Expect(table.Query{}, rows("1 a", "2 new", "3 c"))
}

func TestOtherSinks(t *testing.T) {
	for _, sink := range []string{"IcebergSink", "DynamicIcebergSink"} {
		t.Run(sink, func(t *testing.T) {
			streaming(
				t,
				enginetest.StartWith(t, config.Engine{Ref: "flink", Settings: map[string]string{"sink": sink}}),
				"flink",
			)
		})
	}
}

func batch(t *testing.T, b *enginetest.Bench, writer string) {
	s := b.Create(
		t,
		writer,
		2,
		enginetest.Columns("id", "int", "city", "string"),
		table.PartitionField{Column: "city", Transform: "identity"},
	)
	id, city := s.Columns[0], s.Columns[1]
	s.Insert(rows("1 a", "1 b", "2 a")...)
	s.ExpectSummary("added-data-files", "2")
	first := s.Metadata().Current
	s.Write(table.Op{
		Kind: table.EqualityDelete,
		Key:  []table.Field{enginetest.Field(id)},
		Rows: rows("1"),
		Set:  []table.Assignment{{Column: city, Value: table.Text("a")}},
	})
	s.Expect(table.Query{}, rows("1 b", "2 a"))
	s.Insert(rows("3 a")...)
	s.Write(table.Op{Kind: table.Compact})
	s.ExpectSummary("operation", "replace")
	s.Expect(
		table.Query{Snapshot: first, Where: enginetest.Where(city, table.Eq, table.Text("a"))},
		rows("1 a", "2 a"),
		writer,
	)
	s.Write(table.Op{Kind: table.Rollback, Snapshot: first})
	s.Expect(table.Query{Count: true}, rows("3"), writer)

	_, err := s.Writer.Write(
		t.Context(),
		s.Table,
		table.Op{Kind: table.Delete, Where: enginetest.Where(id, table.Eq, table.Text("1"))},
	)
	if refusal := new(harness.Refusal); !errors.As(err, &refusal) {
		t.Errorf("a delete gave %v, want Flink's refusal", err)
	}

	s = b.Create(t, writer, 3, enginetest.Columns("id", "int", "old", "string"))
	s.Write(table.Op{Kind: table.Insert, Columns: s.Columns, Generate: &table.Generate{From: 1, Count: 150_000}})
	s.ExpectSummary("added-data-files", "1")
	s.Write(table.Op{Kind: table.WidenColumn, Column: enginetest.Columns("id", "long")[0]})
	s.Write(table.Op{Kind: table.RenameColumn, Column: s.Columns[1], Name: "new"})
	s.Write(table.Op{Kind: table.AddColumn, Column: enginetest.Columns("day", "date")[0]})
	s.Columns = enginetest.Columns("id", "long", "new", "string", "day", "date")
	s.Write(
		table.Op{Kind: table.EqualityDelete, Key: []table.Field{enginetest.Field(s.Columns[0])}, Rows: rows("149999")},
	)
	s.Expect(
		table.Query{Where: enginetest.Where(s.Columns[0], table.Gt, table.Text("149998"))},
		rows("150000 150000 null"),
	)
}
