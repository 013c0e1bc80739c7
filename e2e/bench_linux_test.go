//go:build integration

package e2e

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var benchScenarios = flag.String("scenarios", "deletes", "the scenario or tag that BenchmarkSharing runs")

// BenchmarkSharing compares the default mode with what a team would script by
// hand: the same cells, one at a time, each case on a new table. Both include start-up.
func BenchmarkSharing(b *testing.B) {
	measure := func(name string, flags ...string) (ran, time.Duration) {
		args := slices.Concat(
			[]string{"run", "--runtime=process", "--no-rerun", "--scenario", *benchScenarios, "--out", b.TempDir()},
			flags,
		)
		cmd, began := command(b, args...), time.Now()
		wait := start(b, cmd)
		own := make(chan time.Duration)
		go func() { own <- ownCPU(cmd.Process.Pid) }()
		r := wait()
		wall, all := time.Since(began), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
		if r.Results == nil || len(r.Gaps) > 0 {
			b.Fatalf("%s\n%s", r.stderr, r.stdout)
		}
		b.ReportMetric(wall.Seconds(), name+"-s")
		b.ReportMetric(float64(len(r.Cells))/wall.Seconds(), name+"-cells/s")
		b.ReportMetric(100*all.Seconds()/wall.Seconds()/float64(runtime.NumCPU()), name+"-%busy")
		b.ReportMetric(100*(<-own).Seconds()/all.Seconds(), name+"-%harness")
		return r, wall
	}
	for b.Loop() {
		shared, fast := measure("default")
		byHand, slow := measure("baseline", "--jobs=1", "--no-share")
		// A benchmark that fails prints its log, but no metrics.
		b.Logf("%d cells in %.0f s, and %.0f s one at a time", len(shared.Cells), fast.Seconds(), slow.Seconds())
		sameOutcomes(b, shared, byHand)
		b.ReportMetric(slow.Seconds()/fast.Seconds(), "speed-up")
	}
}

// ownCPU follows a process to its end, and returns the time that it used without its children.
func ownCPU(pid int) (used time.Duration) {
	const tick = 10 * time.Millisecond
	for ; ; time.Sleep(200 * time.Millisecond) {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil {
			return used
		}
		fields := strings.Fields(string(stat))
		user, _ := strconv.Atoi(fields[13])
		system, _ := strconv.Atoi(fields[14])
		used = time.Duration(user+system) * tick
	}
}
