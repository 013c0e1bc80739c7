//go:build integration

package e2e

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/results"
)

// binary is the program under test.
var binary string

// light are the arguments for a run that starts no JVM engine.
var light = []string{"--runtime=process", "--engine=iceberg-go", "--engine=duckdb"}

var otherBuild = flag.String("program", "", "the absolute path of another build of icetrial to run")

func TestMain(m *testing.M) {
	if flag.Parse(); *otherBuild != "" {
		binary = *otherBuild
		os.Exit(m.Run())
	}
	dir, err := os.MkdirTemp("", "icetrial-e2e")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(dir, "icetrial")
	status := 1
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/icetrial").
		CombinedOutput(); err != nil { //nolint:noctx // no test has begun
		fmt.Printf("%v\n%s", err, output)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

type ran struct {
	*results.Results
	dir, stdout, stderr string
	status              int
}

func command(t testing.TB, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), binary, args...)
}

// start runs cmd in an empty folder, and returns the function that waits for it.
func start(t testing.TB, cmd *exec.Cmd) (wait func() ran) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return func() ran {
		t.Helper()
		if err := cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
			t.Fatal(err)
		}
		r := ran{stdout: stdout.String(), stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
		if i := slices.Index(cmd.Args, "--out"); i >= 0 {
			r.dir = cmd.Args[i+1]
			r.Results, _ = results.Read(r.dir)
		}
		return r
	}
}

// finish waits for a command that must end with the given status and leave results.
func finish(t testing.TB, cmd *exec.Cmd, status int) ran {
	t.Helper()
	r := start(t, cmd)()
	if r.status != status || r.Results == nil {
		t.Fatalf("%q ended with status %d, not %d:\n%s\n%s", cmd.Args[1:], r.status, status, r.stderr, r.stdout)
	}
	return r
}

func run(t *testing.T, status int, args ...string) ran {
	t.Helper()
	return finish(t,
		command(t, slices.Concat([]string{"run", "--out", filepath.Join(t.TempDir(), "a run")}, args)...), status)
}

// want is what some cells must show. At least one cell must be of that place.
type want struct {
	scenario string
	step     int
	// engine, and the engines in roles, are prefixes of ids.
	engine string
	roles  map[string]string

	// outcomes lists those that are allowed.
	outcomes, known, rule, unexpected string
	onV2                              results.Outcome
}

func (r ran) check(t *testing.T, wants ...want) {
	t.Helper()
	for _, w := range wants {
		found := false
		for _, c := range r.Cells {
			here := c.Scenario == w.scenario && c.Step == w.step && strings.HasPrefix(c.Engine, w.engine) &&
				c.Outcome != results.Blocked
			for role, engine := range w.roles {
				here = here && strings.HasPrefix(c.Roles[role], engine)
			}
			if !here {
				continue
			}
			found = true
			if !slices.Contains(strings.Fields(w.outcomes), string(c.Outcome)) ||
				(w.known != "" && c.Known != w.known) ||
				(w.onV2 != "" && c.OnV2 != w.onV2) ||
				(w.rule != "" && !slices.Contains(c.Rules, w.rule)) ||
				(w.unexpected != "" && fmt.Sprint(c.Unexpected) != w.unexpected) {
				t.Errorf("want %+v\n got %+v", w, c)
			}
		}
		if !found {
			t.Errorf("no cell ran for %+v", w)
		}
	}
}

// sameOutcomes passes over the cells that either run marks flaky.
func sameOutcomes(t testing.TB, a, b ran) {
	t.Helper()
	second := map[string]results.Cell{}
	for _, c := range b.Cells {
		second[c.ID] = c
	}
	for _, c := range a.Cells {
		if d := second[c.ID]; !c.Flaky && !d.Flaky &&
			(c.Outcome != d.Outcome || c.OnV2 != d.OnV2 || c.Known != d.Known) {
			t.Errorf("the runs differ:\n%+v\n%+v", c, d)
		}
	}
	if len(a.Cells) != len(b.Cells) || len(a.Cells) == 0 {
		t.Errorf("the runs have %d and %d cells", len(a.Cells), len(b.Cells))
	}
}
