//go:build integration

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/stack/stacktest"
)

var some = append(
	[]string{"--scenario=three-writers-one-file", "--scenario=delete-over-vector", "--scenario=interleaved-inserts"},
	light...)

// However a run is divided, it must come to the same outcomes.
func TestDividedRuns(t *testing.T) {
	whole := run(t, 0, some...)

	t.Run(
		"not shared",
		func(t *testing.T) { sameOutcomes(t, whole, run(t, 0, append(some, "--jobs=1", "--no-share")...)) },
	)

	t.Run("in shards", func(t *testing.T) {
		dirs := []string{t.TempDir(), t.TempDir()}
		// Both at once, which also tries two stacks side by side.
		first := start(t, command(t, slices.Concat([]string{"run", "--shard=1/2", "--out", dirs[0]}, some)...))
		finish(t, command(t, slices.Concat([]string{"run", "--shard=2/2", "--out", dirs[1]}, some)...), 0)
		if r := first(); r.status != 0 {
			t.Fatal(r.stderr, r.stdout)
		}
		if r := start(t, command(t, "merge", dirs[0]))(); r.status != 2 ||
			!strings.Contains(r.stderr, "missing shards: 2/2") {
			t.Errorf("status %d: %s", r.status, r.stderr)
		}
		sameOutcomes(t, whole, finish(t, command(t, "merge", dirs[1], dirs[0], "--out", t.TempDir()), 0))
	})

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run("resumed after "+signal.String(), func(t *testing.T) {
			dir := t.TempDir()
			cmd := command(t, slices.Concat([]string{"run", "--jobs=1", "--no-share", "--out", dir}, some)...)
			wait := start(t, cmd)
			stacktest.Eventually(t, "a case is recorded", func() bool {
				data, _ := os.ReadFile(filepath.Join(dir, history.FileName))
				return bytes.Contains(data, []byte(`{"case":`))
			})
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if r := wait(); signal == syscall.SIGINT &&
				(r.status != results.StatusCannotSay || r.Results == nil || len(r.Cells) == 0) {
				t.Errorf("status %d: %s%s", r.status, r.stderr, r.stdout)
			}
			for _, pid := range servicePIDs(t, dir) {
				stacktest.Eventually(t, "its services have ended", func() bool { return !running(pid) })
			}
			sameOutcomes(t, whole, finish(t, command(t, "run", "--resume", "--no-share=false", "--out", dir), 0))
		})
	}
}

func servicePIDs(t *testing.T, dir string) []int {
	t.Helper()
	logs, _ := filepath.Glob(filepath.Join(dir, "logs", "*"))
	var pids []int
	for _, log := range logs {
		data, _ := os.ReadFile(log)
		for _, m := range regexp.MustCompile(`started as process (\d+)`).FindAllSubmatch(data, -1) {
			pid, _ := strconv.Atoi(string(m[1]))
			pids = append(pids, pid)
		}
	}
	if len(pids) != 4 {
		t.Fatalf("the logs name processes %v", pids)
	}
	return pids
}

// running takes a process that nobody has reaped yet for an ended one.
func running(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return syscall.Kill(pid, 0) == nil && !bytes.Contains(stat, []byte(") Z "))
}
