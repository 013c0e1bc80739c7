//go:build integration && nightly

package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/stack/stacktest"
	"github.com/icetrial/icetrial/internal/store"
	"github.com/icetrial/icetrial/internal/verdict"
)

// awaitLine starts cmd, and returns once it has printed a line that matches.
func awaitLine(t *testing.T, cmd *exec.Cmd, pattern string) {
	t.Helper()
	output, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	var said []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if said = append(said, lines.Text()); regexp.MustCompile(pattern).MatchString(lines.Text()) {
			return
		}
	}
	t.Fatalf("%q ended early: %v\n%s", cmd.Args, cmd.Wait(), strings.Join(said, "\n"))
}

// sourceState lists the catalog's pointers, and the name and etag of every object in the tables' bucket.
func sourceState(t *testing.T, file string) (state []string) {
	inv, err := inventory.Load(file)
	must(t, err)
	src, err := source.Open(inv.Source)
	must(t, err)
	defer src.Close()
	for _, name := range []string{"sales.orders", "sales.cities"} {
		table, files, err := src.Load(t.Context(), name)
		must(t, err)
		state = append(state, table.MetadataLocation)
		must(t, files.List(t.Context(), "s3://"+strings.Split(table.Location, "/")[2]+"/", func(info store.Info) error {
			state = append(state, info.URI+" "+info.ETag)
			return nil
		}))
	}
	return state
}

func TestRehearseTheWorkedExample(t *testing.T) {
	dir := t.TempDir()
	example := command(t, "example", "--no-jobs", "--runtime=process", "--out", dir)
	example.Cancel = func() error { return example.Process.Signal(os.Interrupt) }
	awaitLine(t, example, "tables are ready")
	t.Cleanup(func() { _ = example.Wait() })
	file := filepath.Join(dir, "inventory.yaml")
	data, err := os.ReadFile(file)
	must(t, err)
	asWritten, before := string(data), sourceState(t, file)
	plain := strings.Replace(asWritten, "sales.orders", "sales.cities", 1)

	t.Run("as written it gives GO", func(t *testing.T) {
		rehearse(t, 0, asWritten).lacks(t, "Solberg", "north", "kettle")
	})
	t.Run("a plain table gives GO", func(t *testing.T) {
		rehearse(
			t, 0, strings.Replace(plain, "insert, merge", "insert, delete, update, merge", 1),
		).lacks(t, "Eindhoven")
	})
	t.Run("each hazardous consumer gives NO-GO", func(t *testing.T) {
		r := rehearse(t, 1, strings.ReplaceAll(plain, "# - {", "- {"))
		r.expect(
			t,
			map[string]verdict.Kind{
				"loader":     verdict.StopsWorking,
				"erasure":    verdict.SilentDamage,
				"cleanup":    verdict.SilentDamage,
				"dashboards": "",
				"notebooks":  "",
			},
		)
		r.lacks(t, "Eindhoven")
		r.printsItsDecisionOnOnePage(t)
	})
	t.Run("killed midway it leaves no evidence", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "killed")
		light := asWritten[:strings.Index(asWritten, "consumers:")] + "consumers: [{name: etl, engine: trino, does: [read, delete, compact, expire-snapshots, remove-orphans]}]"
		killed := command(t, "rehearse", saved(t, "light.yaml", light), "--runtime=process", "--out", out)
		awaitLine(t, killed, `sales.orders: [1-9]\d* tests? so far`)
		must(t, killed.Process.Kill())
		_ = killed.Wait()
		if status := start(t, command(t, "verify", out))().status; status != 2 {
			t.Errorf("verify ends with status %d", status)
		}
	})
	if after := sourceState(t, file); !slices.Equal(before, after) {
		t.Errorf("the source changed from\n%q\nto\n%q", before, after)
	}
}

func TestTheFirstVerdictInDocker(t *testing.T) {
	cmd := stacktest.DockerCommand(t, binary, "example", "--rehearse", "--runtime=docker")
	r := start(t, cmd)()
	found, _ := filepath.Glob(filepath.Join(cmd.Dir, "results", "*", "verdict.json"))
	if r.status != 0 || len(found) != 1 {
		t.Fatalf("status %d, and the verdicts %q:\n%s\n%s", r.status, found, r.stderr, r.stdout)
	}
	t.Log(r.stdout)
	r.dir = filepath.Dir(found[0])
	stored, err := results.Read(r.dir)
	must(t, err)
	v, err := evidence.ReadVerdict(r.dir)
	must(t, err)
	if stored.Run.Runtime != "docker" || v.Verdict != verdict.Go {
		t.Errorf("%s in %s", v.Verdict, stored.Run.Runtime)
	}
	rehearsed{v, r}.printsItsDecisionOnOnePage(t)
}
