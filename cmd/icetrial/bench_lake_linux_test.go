package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/fleet"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/lake/laketest"
)

// smallTables returns the inventory of a lake whose tables have a data file, and up to four commits that delete from
// it.
func (m *bench) smallTables(b *testing.B, tables int) string {
	l := newTestLake(b)
	for i := range tables {
		l.withDeletes(fmt.Sprint([]string{"sales", "crm", "logs"}[i%3], ".t", i), i%5)
	}
	m.watch(l)
	return l.inventory(`tables: ["*.*"]` + "\n" + fleetConsumers)
}

func BenchmarkSurvey(b *testing.B) {
	m := newBench(b)
	for _, tables := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(tables), func(b *testing.B) {
			out := b.TempDir()
			args := []string{"survey", m.smallTables(b, tables), "--out", out}
			check := func(string) bool {
				s, err := fleet.Read(out)
				if err != nil {
					return false
				}
				var rows int64
				for _, t := range s.Tables {
					rows += t.Rows
				}
				// Every table of sales is ready, and DuckDB's deletes block every one of crm.
				return rows == int64(8*tables) && s.Count(fleet.Ready) == (tables+2)/3
			}
			for _, delay := range []time.Duration{0, 30 * time.Millisecond} {
				m.delay.Store(int64(delay))
				b.Run(delay.String(), func(b *testing.B) { m.run(b, args, check) })
			}
		})
	}
}

func BenchmarkDryRunTables(b *testing.B) {
	const tables = 400
	m := newBench(b)
	m.run(b, []string{"rehearse", m.smallTables(b, tables), "--dry-run"}, func(output string) bool {
		return strings.Count(output, "The whole table") == tables
	})
}

// manyDeletes commits so many data files of two rows to one partition, and a delete file for one row of each.
// Trino gives a position delete file the bounds of file_path, and others give none.
func manyDeletes(t *laketest.Table, kind string, count int) {
	var data, deletes []*laketest.File
	for i := range count {
		f := t.Data(rowsFrom(2*i, 2)...)
		data = append(data, f)
		switch kind {
		case "equality":
			deletes = append(deletes, t.EqualityDeletes([]int{1}, fmt.Sprintf(`{"id": %d}`, 2*i)))
		case "bounded":
			bound := []laketest.Object{{"key": decode.FilePathID, "value": []byte(f.Path())}}
			deletes = append(
				deletes,
				t.PositionDeletes(f.At(0)).With("lower_bounds", bound).With("upper_bounds", bound),
			)
		default:
			deletes = append(deletes, t.PositionDeletes(f.At(0)))
		}
	}
	t.Commit(signedBy("spark@4.1.2", "append", data...))
	t.Commit(signedBy("spark@4.1.2", "delete", deletes...))
}

// eachManyDeletes gives run the inventory of one table with many delete files, for each kind and number of them.
func (m *bench) eachManyDeletes(b *testing.B, run func(b *testing.B, inventory string, count int)) {
	for _, kind := range []string{"bounded", "unbounded", "equality"} {
		for _, count := range []int{2000, 8000} {
			b.Run(fmt.Sprint(kind, "/", count), func(b *testing.B) {
				l := newTestLake(b)
				manyDeletes(l.add("sales.orders", 2), kind, count)
				m.watch(l)
				run(
					b,
					l.inventory("tables: [sales.orders]\nconsumers: [{name: etl, engine: spark, does: [merge]}]"),
					count,
				)
			})
		}
	}
}

func BenchmarkDryRunDeletes(b *testing.B) {
	m := newBench(b)
	m.eachManyDeletes(b, func(b *testing.B, inventory string, count int) {
		want := fmt.Sprintf("%d data files with %d rows, and %[1]d delete files", count, 2*count)
		m.run(b, []string{"rehearse", inventory, "--dry-run"}, func(output string) bool {
			return strings.Contains(strings.Join(strings.Fields(strings.ReplaceAll(output, ",0", "0")), " "), want)
		})
	})
}

// sound returns a check of `audit --json`.
func sound(check func(audit.Result) bool) func(string) bool {
	return func(output string) bool {
		var result audit.Result
		return json.Unmarshal([]byte(output), &result) == nil && result.Complete && !result.Fails() && check(result)
	}
}

func BenchmarkAuditDeletes(b *testing.B) {
	m := newBench(b)
	m.eachManyDeletes(b, func(b *testing.B, inventory string, count int) {
		m.run(b, []string{"audit", "sales.orders", "--config", inventory, "--json"}, sound(func(r audit.Result) bool {
			return r.RowsChecked && *r.LiveRows == int64(count)
		}))
	})
}

// bigTable writes ten appends and ten deletes to a folder. Every data file has metrics for ten columns, and every tenth
// a vector in a Puffin file of its own.
func bigTable(b *testing.B, dir string, dataFiles int) (metadata string) {
	var columns []string
	var counts, bounds []laketest.Object
	for i := range 10 {
		columns = append(columns, fmt.Sprintf("c%d long", i))
		counts = append(counts, laketest.Object{"key": i + 1, "value": 1000})
		bounds = append(bounds, laketest.Object{"key": i + 1, "value": make([]byte, 8)})
	}
	t := laketest.New(b, 3, columns...)
	t.Meta["location"] = dir
	t.Put = func(uri string, data []byte) {
		_ = os.Mkdir(filepath.Dir(uri), 0o755) // it mostly exists
		if err := os.WriteFile(uri, data, 0o644); err != nil {
			b.Fatal(err)
		}
	}
	t.Partition("bucket[100] 1")
	for range 10 {
		var data, vectors []*laketest.File
		for i := range dataFiles / 10 {
			f := t.Opaque(nil, 1000).In(i%100).With("lower_bounds", bounds).With("upper_bounds", bounds)
			data = append(
				data,
				f.With("column_sizes", counts).With("value_counts", counts).With("null_value_counts", counts),
			)
			if i%10 == 0 {
				vectors = append(vectors, t.Vector(f.At(1, 50, 999)))
			}
		}
		t.Append(data...)
		t.Delete(vectors...)
	}
	return t.MetadataLocation
}

func BenchmarkAuditFiles(b *testing.B) {
	m := newBench(b)
	for _, files := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			args := []string{"audit", bigTable(b, b.TempDir(), files), "--deep=false", "--json"}
			m.run(b, args, sound(func(r audit.Result) bool {
				return len(r.Findings) == 0 && r.Profile.Data.Files == files && r.Profile.Vectors.Files == files/10
			}))
		})
	}
}
