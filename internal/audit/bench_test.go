//go:build linux

package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/store"
)

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

// bigTable writes ten appends and ten deletes to disk. Every data file has
// metrics for ten columns, and every tenth a vector in a Puffin file of its own.
func bigTable(b *testing.B, dataFiles int) string {
	var columns []string
	var counts, bounds []object
	for i := range 10 {
		columns = append(columns, fmt.Sprintf("c%d long", i))
		counts, bounds = append(
			counts,
			object{"key": i + 1, "value": 1000},
		), append(
			bounds,
			object{"key": i + 1, "value": make([]byte, 8)},
		)
	}
	t, dir := laketest.New(b, 3, columns...), b.TempDir()
	must(b, os.Mkdir(filepath.Join(dir, "data"), 0o755))
	must(b, os.Mkdir(filepath.Join(dir, "metadata"), 0o755))
	t.Meta["location"], t.Put = dir, func(uri string, data []byte) { must(b, os.WriteFile(uri, data, 0o644)) }
	t.Partition("bucket[100] 1")
	for range 10 {
		var data, vectors files
		for i := range dataFiles / 10 {
			f := t.Opaque(nil, 1000).
				In(i%100).
				With("column_sizes", counts).
				With("value_counts", counts).
				With("null_value_counts", counts)
			data = append(data, f.With("lower_bounds", bounds).With("upper_bounds", bounds))
			if i%10 == 0 {
				vectors = append(vectors, t.Vector(f.At(1, 50, 999)))
			}
		}
		t.Append(data...)
		t.Delete(vectors...)
	}
	return t.MetadataLocation
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func peakMegabytes(b *testing.B) float64 {
	status, err := os.ReadFile("/proc/self/status")
	must(b, err)
	kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	must(b, err)
	return kilobytes / 1024
}

// BenchmarkPositionDeletes audits the data of one partition whose 8,000 files have a position delete file each, and no
// referenced_data_file. Trino gives such files bounds, and others give none. It comes first, as the memory that
// a larger benchmark leaves behind would count towards its peak.
func BenchmarkPositionDeletes(b *testing.B) {
	const count, filePathID = 8000, 2147483546
	for _, bounded := range []bool{true, false} {
		b.Run(fmt.Sprint("bounds=", bounded), func(b *testing.B) {
			t, dir := laketest.New(b, 2, "id long"), b.TempDir()
			must(b, os.Mkdir(filepath.Join(dir, "data"), 0o755))
			must(b, os.Mkdir(filepath.Join(dir, "metadata"), 0o755))
			t.Meta["location"], t.Put = dir, func(uri string, data []byte) { must(b, os.WriteFile(uri, data, 0o644)) }
			var data, deletes files
			for range count {
				f := t.Data(`{"id":1}`, `{"id":2}`)
				d := t.PositionDeletes(f.At(0))
				if bound := []object{{"key": filePathID, "value": []byte(f.Path())}}; bounded {
					d.With("lower_bounds", bound).With("upper_bounds", bound)
				}
				data, deletes = append(data, f), append(deletes, d)
			}
			t.Append(data...)
			t.Delete(deletes...)
			location := t.MetadataLocation
			debug.FreeOSMemory()
			must(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
			start := cpuTime(b)
			for b.Loop() {
				result, err := audit.Location(b.Context(), store.Local(nil), location, true)
				must(b, err)
				if result.Fails() || !result.RowsChecked || *result.LiveRows != count {
					b.Fatalf("%+v", result)
				}
			}
			b.ReportMetric((cpuTime(b)-start).Seconds()/float64(b.N), "cpu-s/op")
			peak := peakMegabytes(b)
			b.ReportMetric(peak, "peak-MB")
			if peak > 400 {
				b.Errorf("the audit took %.0f MB, and the target is 400", peak)
			}
		})
	}
}

func BenchmarkMetadataAudit(b *testing.B) {
	for _, dataFiles := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(dataFiles), func(b *testing.B) {
			location := bigTable(b, dataFiles)
			debug.FreeOSMemory()
			must(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) // forgets the builder's peak
			start := cpuTime(b)
			for b.Loop() {
				result, err := audit.Location(b.Context(), store.Local(nil), location, false)
				must(b, err)
				if p := result.Profile; len(result.Findings) > 0 || p.Data.Files != dataFiles ||
					p.Vectors.Files != dataFiles/10 {
					b.Fatalf("%+v", result)
				}
			}
			b.ReportMetric((cpuTime(b)-start).Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(peakMegabytes(b), "peak-MB")
		})
	}
}

// BenchmarkAfterWrite is what a run does after each write, once the table's files are in the cache.
func BenchmarkAfterWrite(b *testing.B) {
	t, _ := laketest.Sample(b)
	before := t.Load()
	t.Append(t.Data(`{"id":7,"city":"Oslo"}`).In("Oslo"))
	start := cpuTime(b)
	for b.Loop() {
		after := t.Load()
		_, err := audit.Commit(b.Context(), audit.Change{Before: before, After: after})
		must(b, err)
		_, err = after.Layout(b.Context())
		must(b, err)
		_, err = after.Scan(b.Context(), lake.ScanOptions{}, func(table.Row) error { return nil })
		must(b, err)
	}
	b.ReportMetric((cpuTime(b)-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
}
