//go:build linux

package audit_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
)

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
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
