//go:build integration && nightly

package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/fixtures"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/rehearsal/example"
	"github.com/icetrial/icetrial/internal/verdict"
)

var benchEvidence = flag.String("evidence", "", "a new folder that keeps the evidence of the rehearsals' benchmarks")

// BenchmarkRehearse times a whole rehearsal with default settings. The CPU time is that of icetrial and all that it
// starts, and the peak memory is icetrial's alone.
func BenchmarkRehearse(b *testing.B) {
	for _, shape := range []struct {
		name  string
		build func(testing.TB) *laketest.Table
	}{
		{"million", func(tb testing.TB) *laketest.Table { return largeTable(tb, 20, 1, 1_000_000) }},
		{"ten-million", func(tb testing.TB) *laketest.Table { return largeTable(tb, 20, 1, 10_000_000) }},
		{"wide", func(tb testing.TB) *laketest.Table { return largeTable(tb, 300, 1, 100_000) }},
		{"billion", billionRows},
	} {
		b.Run(shape.name, func(b *testing.B) {
			file := saved(b, "inventory.yaml", serve(b, shape.build(b))+`consumers:
  - {name: etl, engine: spark, does: [read, insert, merge, compact]}
  - {name: cleanup, engine: trino, does: [read, delete]}
  - {name: notebooks, engine: duckdb, does: [read]}
`)
			planned := start(b, command(b, "rehearse", file, "--dry-run"))().stdout
			b.Log(regexp.MustCompile(`It would fetch.*\n.*`).FindString(planned))
			for b.Loop() {
				measureRehearsal(b, file, withoutDuckDBsCache(b))
			}
		})
	}
}

// measureRehearsal fails unless each table gets GO.
func measureRehearsal(b *testing.B, file string, flags ...string) {
	out := filepath.Join(cmp.Or(*benchEvidence, b.TempDir()), filepath.Base(b.Name()))
	cmd := command(b, append([]string{"rehearse", file, "--runtime=process", "--out", out}, flags...)...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	peak, own := watchMemory(cmd.Process.Pid), make(chan time.Duration, 1)
	go func() { own <- ownCPU(cmd.Process.Pid) }()
	_ = cmd.Wait() // the verdict says more
	v, err := evidence.ReadVerdict(out)
	if err != nil {
		b.Fatal(err)
	}
	if v.Verdict != verdict.Go {
		b.Error(v.Summary)
	}
	all := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	loads, _ := os.ReadFile("/proc/loadavg")
	load, _ := strconv.ParseFloat(strings.Fields(string(loads))[1], 64)
	b.ReportMetric(<-peak, "peak-MB")
	b.ReportMetric(all.Seconds(), "cpu-s")
	b.ReportMetric(100-100*(<-own).Seconds()/all.Seconds(), "%services")
	b.ReportMetric(load, "load")
}

// billionRows has 100,000 files. They repeat the bytes of a thousand, so that the source fits in memory.
func billionRows(tb testing.TB) *laketest.Table {
	const rows = 10_000
	table := mergeOnRead(tb, 20)
	var contents [1000][]byte
	for i := range contents {
		contents[i] = table.Store.Get(table.Generated(int64(i)*rows, rows, rows).Path())
	}
	for range 20 {
		files := make([]*laketest.File, 5000)
		for i := range files {
			files[i] = table.Opaque(contents[i%len(contents)], rows)
		}
		table.Append(files...)
		table.Delete(everyHundredth(table, files[7], rows))
	}
	return table
}

// watchMemory gives a process's peak resident megabytes once it has ended.
func watchMemory(pid int) <-chan float64 {
	peak, highWater := make(chan float64, 1), regexp.MustCompile(`VmHWM:\s*(\d+)`)
	go func() {
		for kilobytes := 0.0; ; time.Sleep(100 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			found := highWater.FindSubmatch(status)
			if found == nil {
				peak <- kilobytes / 1024
				return
			}
			kilobytes, _ = strconv.ParseFloat(string(found[1]), 64)
		}
	}()
	return peak
}

// BenchmarkSmallTables times the search, which is nearly all of their rehearsal.
func BenchmarkSmallTables(b *testing.B) {
	for name, tables := range map[string]fs.FS{
		"eleven-operations": fixtures.Files(), "example": fixtures.Files(), "eight-tables": os.DirFS("testdata/tables"),
	} {
		b.Run(name, func(b *testing.B) {
			source, running := teamLake(b, tables, "spark", "trino")
			for _, p := range running.Participants {
				must(b, running.Service(p.ID()).Kill())
			}
			inventory := example.WithoutJobs(example.Inventory(running.Stack))
			if name != "example" {
				inventory = []byte(source + inCorpus(b, name))
			}
			file := saved(b, "inventory.yaml", string(inventory))
			for b.Loop() {
				measureRehearsal(b, file, withoutDuckDBsCache(b))
			}
		})
	}
}

// BenchmarkFirstExample times `make example` after its build, with no service installed.
func BenchmarkFirstExample(b *testing.B) {
	for b.Loop() {
		b.Setenv("ICETRIAL_CACHE", b.TempDir())
		cmd := command(b, "example", "--rehearse", "--runtime=process")
		if r := start(b, cmd)(); r.status != 0 {
			b.Fatalf("status %d:\n%s%s", r.status, r.stdout, r.stderr)
		}
		b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
	}
}
