package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/store"
)

// bench runs the program itself, so that the time and memory of the benchmark's servers do not count.
// ICETRIAL_BASE names another build to run after it, whose figures get the prefix "base-".
type bench struct {
	program string
	// requests counts those that a lake has received, and delay is how long each of them takes.
	requests, delay atomic.Int64
}

func newBench(b *testing.B) *bench {
	program := filepath.Join(b.TempDir(), "icetrial")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return &bench{program: program}
}

// run measures a command, which must succeed with an output that check accepts.
func (m *bench) run(b *testing.B, args []string, check func(output string) bool) {
	for b.Loop() {
		m.measure(b, m.program, "", args, check)
		if base := os.Getenv("ICETRIAL_BASE"); base != "" {
			m.measure(b, base, "base-", args, check)
		}
	}
	b.ReportMetric(0, "ns/op")
}

func (m *bench) measure(b *testing.B, program, prefix string, args []string, check func(string) bool) {
	var output, status bytes.Buffer
	cmd, start := exec.CommandContext(b.Context(), program, args...), time.Now()
	cmd.Stdout, cmd.Stderr = &output, &status
	m.requests.Store(0)
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	peak := make(chan float64)
	go func() { peak <- peakMB(cmd.Process.Pid) }()
	err := cmd.Wait()
	b.ReportMetric(time.Since(start).Seconds(), prefix+"s")
	b.ReportMetric(<-peak, prefix+"peak-MB")
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), prefix+"cpu-s")
	b.ReportMetric(float64(m.requests.Load()), prefix+"requests")
	if err != nil || !check(output.String()) {
		b.Fatalf("%s: %v\n%.4000s\n%.4000s", program, err, &output, &status)
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMB watches a process until it ends. The figure that Linux gives after that includes the parent's memory.
func peakMB(pid int) (peak float64) {
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		found := highWaterMark.FindSubmatch(status)
		if found == nil {
			return peak
		}
		kibibytes, _ := strconv.ParseFloat(string(found[1]), 64)
		peak = kibibytes * 1024 / 1e6
		time.Sleep(10 * time.Millisecond)
	}
}

// watch counts and delays the requests to a finished lake, and lets its store be listed.
func (m *bench) watch(l *testLake) {
	var files []store.Info
	_ = l.files.List(l.tb.Context(), "", func(info store.Info) error { // it fails only if this does
		files = append(files, info)
		return nil
	})
	l.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		m.requests.Add(1)
		time.Sleep(time.Duration(m.delay.Load()))
		if !r.URL.Query().Has("list-type") {
			return false
		}
		const bucket, page = "s3://lake/", 1000
		prefix := bucket + r.URL.Query().Get("prefix")
		at, _ := slices.BinarySearchFunc(files, max(prefix, r.URL.Query().Get("continuation-token")),
			func(f store.Info, uri string) int { return strings.Compare(f.URI, uri) })
		fmt.Fprint(w, "<ListBucketResult>")
		for i, f := range files[at:] {
			if !strings.HasPrefix(f.URI, prefix) {
				break
			} else if i == page {
				fmt.Fprintf(w, "<IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken>",
					f.URI)
				break
			}
			fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size></Contents>", f.URI[len(bucket):], f.Size)
		}
		fmt.Fprint(w, "</ListBucketResult>")
		return true
	}
}
