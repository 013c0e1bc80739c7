package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/stack/cache"
	"github.com/icetrial/icetrial/internal/stack/stacktest"
)

func init() {
	// A harness whose engine has a child, and a stray that leaves the process group.
	roles["harness"] = func() {
		options := attachedTo(os.Getenv("TEST_MOCK"), os.Getenv("TEST_CACHE"))
		start := `sleep 600 & child=$!; setsid sleep 600 >/dev/null 2>&1 & echo $$ $child $! >'` + options.Cache + "/pids'; " + serveFake()
		options.Engines = []Spec{{Service: stacktest.Service(new(testing.T), "", start, byPage), Version: "1"}}
		s, err := Start(context.Background(), options)
		if err == nil {
			err = s.Service("fake").Freeze()
		}
		fmt.Println(err)
		time.Sleep(time.Hour)
		_ = s.Close()
	}
}

func TestKilledHarnessLeavesNothing(t *testing.T) {
	options := fakeOptions(t, serveFake(), byPage)
	harness := exec.CommandContext(t.Context(), os.Args[0])
	harness.Env = append(os.Environ(), "TEST_ROLE=harness", "TEST_MOCK="+options.Config.Store.Endpoint,
		"TEST_CACHE="+options.Cache)
	output, err := harness.StdoutPipe()
	check(t, err)
	check(t, harness.Start())
	var said string
	if _, _ = fmt.Fscan(output, &said); said != "<nil>" {
		t.Fatalf("the harness says %s", said)
	}
	pids := strings.Fields(contentOf(t, filepath.Join(options.Cache, "pids")))
	engine, child, stray := pids[0], pids[1], pids[2]
	folder, err := cache.Open(options.Cache)
	check(t, err)
	check(t, os.Mkdir(filepath.Join(options.Cache, "runs", "somebody else's"), 0o755))
	kinds := func() (kinds []string) {
		leftovers, err := findLeftovers(t.Context(), folder, nil)
		check(t, err)
		for _, leftover := range leftovers {
			kinds = append(kinds, leftover.Kind)
		}
		return kinds
	}
	if got := kinds(); len(got) > 0 {
		t.Fatalf("a live run's %v would be removed", got)
	}

	check(t, harness.Process.Kill())
	_ = harness.Wait()
	stacktest.Eventually(t, "the frozen engine, its child, the stray and the scratch have gone", func() bool {
		return state(engine)+state(child)+state(stray) == "" && len(kinds()) == 0
	})

	// After a power cut nothing is there to clean up, so the next run does.
	check(t, os.Mkdir(filepath.Join(options.Cache, "runs", "abcdefghijkl"), 0o700))
	if got := kinds(); !slices.Equal(got, []string{"scratch"}) {
		t.Fatalf("a dead run leaves %v", got)
	}
	mustStart(t, options)
	if got := kinds(); len(got) > 0 {
		t.Errorf("the next run leaves %v", got)
	}
	if _, err := os.Stat(filepath.Join(options.Cache, "runs", "somebody else's")); err != nil {
		t.Error(err)
	}
}

func TestFullDiskForLogsDoesNotStopAService(t *testing.T) {
	options := fakeOptions(t, "seq 100000; "+serveFake(), byPage)
	check(t, os.MkdirAll(options.LogDir, 0o755))
	check(t, os.Symlink("/dev/full", filepath.Join(options.LogDir, "fake@1.log")))
	engine := mustStart(t, options).Engines[0]
	stacktest.Eventually(t, "the tail is kept all the same", func() bool {
		return strings.Contains(engine.Explain(os.ErrInvalid).Error(), "100000")
	})
}
