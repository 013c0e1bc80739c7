package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/icetrial/icetrial/internal/secret"
	"github.com/icetrial/icetrial/internal/stack/stacktest"
)

const script = `echo run >>"$TEST_DIR/runs"
step working
printf content >"$ICETRIAL_PREFIX/file"
printf program >"$ICETRIAL_PREFIX/program" && chmod +x "$ICETRIAL_PREFIX/program"
ln -s file "$ICETRIAL_PREFIX/link"
`

type bench struct {
	*testing.T
	cache  *Cache
	dir    string
	recipe Recipe
}

func newBench(t *testing.T, install string) *bench {
	b := &bench{T: t, dir: t.TempDir()}
	t.Setenv("TEST_DIR", b.dir)
	stacktest.Micromamba(t, "exit 1")
	var err error
	b.cache, err = Open(filepath.Join(b.dir, "my caché"))
	b.check(err)
	b.recipe = Recipe{
		Service: stacktest.Service(t, install, "", "{log: x}"),
		Version: "1",
		Secrets: &secret.Set{},
		Step:    func(string) {},
	}
	return b
}

func (b *bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) try(ctx context.Context, recipe Recipe) (Install, error) {
	run, err := b.cache.NewRun(ctx)
	if err != nil {
		return Install{}, err
	}
	defer func() { _ = run.Close() }()
	return run.Install(ctx, recipe)
}

func (b *bench) install() Install {
	b.Helper()
	install, err := b.try(b.Context(), b.recipe)
	b.check(err)
	return install
}

func (b *bench) wantRuns(want int) {
	b.Helper()
	runs, _ := os.ReadFile(filepath.Join(b.dir, "runs"))
	if got := strings.Count(string(runs), "\n"); got != want {
		b.Errorf("it ran %d times, want %d", got, want)
	}
}

func TestRunsAtOnceInstallOnceAndLaterOnesNeedNoTools(t *testing.T) {
	b := newBench(t, script+"sleep 0.2")
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { _, err := b.try(t.Context(), b.recipe); return err })
	}
	b.check(group.Wait())
	t.Setenv("PATH", "")
	b.install()
	b.wantRuns(1)
}

func TestDamageIsFoundAndRepaired(t *testing.T) {
	for name, damage := range map[string]func(prefix string) error{
		"file removed":    func(p string) error { return os.Remove(p + "/file") },
		"file cut":        func(p string) error { return os.Truncate(p+"/file", 2) },
		"not executable":  func(p string) error { return os.Chmod(p+"/program", 0o644) },
		"folder removed":  os.RemoveAll,
		"inventory cut":   func(p string) error { return os.Truncate(p+".json", 20) },
		"link led astray": func(p string) error { return errors.Join(os.Remove(p+"/link"), os.Symlink("program", p+"/link")) },
		"same size, other": func(p string) error {
			return errors.Join(os.WriteFile(p+"/file", []byte("CONTENT"), 0o644), os.Chtimes(p+"/file", time.Time{}, time.Unix(9, 0)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, script)
			whole := b.install()
			b.check(damage(whole.Prefix))
			var steps []string
			b.recipe.Step = func(text string) { steps = append(steps, text) }
			if repaired := b.install(); repaired != whole || !strings.Contains(steps[0], "damaged") ||
				!slices.Contains(steps, "working") {
				t.Errorf("got %v by %q, want %v", repaired, steps, whole)
			}
			b.wantRuns(2)
		})
	}
}

func TestNewTimesAreNoDamageButAMoveIs(t *testing.T) {
	b := newBench(t, script)
	b.check(os.Chtimes(b.install().Prefix+"/file", time.Time{}, time.Unix(9, 0)))
	b.install()
	b.wantRuns(1)
	b.check(os.Rename(b.cache.Dir, b.cache.Dir+"2"))
	b.cache.Dir += "2"
	b.install()
	b.wantRuns(2)
}

func TestInterruptedInstallStartsAfresh(t *testing.T) {
	b := newBench(t, script+`[ -e "$TEST_DIR/again" ] || { step hanging; sleep 600; }`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b.recipe.Step = func(text string) {
		if text == "hanging" {
			cancel()
		}
	}
	if _, err := b.try(ctx, b.recipe); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	// What a SIGKILL would have left: files, and no inventory.
	prefix, err := b.cache.prefix(b.recipe.Service, "1")
	b.check(
		errors.Join(
			err,
			os.Mkdir(prefix, 0o755),
			os.Symlink("half", prefix+"/link"),
			os.WriteFile(b.dir+"/again", nil, 0o600),
		),
	)
	b.install()
	b.wantRuns(2)
}

func TestVersionThatCannotBeHadNamesItsPackage(t *testing.T) {
	b := newBench(t, `conda_env "$ICETRIAL_PREFIX/env" "nothing=$ICETRIAL_VERSION"`)
	_, err := b.try(t.Context(), b.recipe)
	if err == nil ||
		!strings.Contains(err.Error(), "could not install from conda-forge: nothing=1") {
		t.Errorf("got %v", err)
	}
	if left, _ := b.cache.Installs(); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestRecipesShareToolsAndSurviveAStaleLock(t *testing.T) {
	// Each recipe is slower than the last between seeing the stale lock and removing it.
	b := newBench(t, `rm() { sleep "0.$ICETRIAL_VERSION"; command rm "$@"; }; tool hammer; hammer`)
	stacktest.Micromamba(t, `echo run >>"$TEST_DIR/runs"; sleep 0.2
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && echo true >"$2/bin/hammer" && chmod +x "$2/bin/hammer"`)
	b.check(
		errors.Join(
			os.Mkdir(b.cache.path("downloads"), 0o755),
			os.Symlink("2147483646", b.cache.path("downloads", "conda.lock")),
		),
	)
	var group errgroup.Group
	for _, version := range []string{"1", "2", "3"} {
		recipe := b.recipe
		recipe.Version = version
		group.Go(func() error { _, err := b.try(t.Context(), recipe); return err })
	}
	b.check(group.Wait())
	b.wantRuns(1)
}

func TestInstallIsNotRemovedUnderALiveRun(t *testing.T) {
	b := newBench(t, script)
	prefix := b.install().Prefix
	run, err := b.cache.NewRun(t.Context())
	b.check(err)
	if err := b.cache.Remove(prefix); err == nil {
		t.Error("it was removed")
	}
	b.check(errors.Join(run.Close(), b.cache.Remove(prefix)))
	if left, _ := os.ReadDir(filepath.Dir(prefix)); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestStoredInventoryIsRead(t *testing.T) {
	prefix := t.TempDir()
	stored, err := os.ReadFile("testdata/inventory-v1.json")
	err = errors.Join(err,
		os.WriteFile(prefix+".json", []byte(strings.Replace(string(stored), "PREFIX", prefix, 1)), 0o600),
		os.WriteFile(prefix+"/a.txt", []byte("hello\n"), 0o600))
	if install, verifyErr := verify(prefix); err != nil || verifyErr != nil || install.Digest != "sha256:stored" {
		t.Errorf("got %v, %v, %v", install, err, verifyErr)
	}
}
