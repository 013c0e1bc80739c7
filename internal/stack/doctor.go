package stack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/icetrial/icetrial/internal/stack/cache"
	"github.com/icetrial/icetrial/internal/stack/docker"
)

// Level is how serious the result of one check is.
type Level string

// A Note needs no action. A Problem would stop a run.
const (
	Fine    Level = "ok"
	Note    Level = "note"
	Problem Level = "problem"
)

// Check is one thing that Diagnose looked at.
type Check struct {
	Level         Level
	Subject, Text string
}

// roomToInstall is about what the default services take, with their downloads.
const roomToInstall = 10 << 30

type diagnosis struct {
	options Options
	checks  []Check
}

func (d *diagnosis) say(level Level, subject, format string, args ...any) {
	d.checks = append(d.checks, Check{level, subject, fmt.Sprintf(format, args...)})
}

// Diagnose tells whether Start would have what it needs. It installs and starts nothing.
func Diagnose(ctx context.Context, options Options) []Check {
	d := &diagnosis{options: options}
	if len(toStart(options, "")) > 0 {
		d.machine(ctx)
	}
	d.attached(ctx)
	return d.checks
}

func (d *diagnosis) machine(ctx context.Context) {
	runtime, daemon, err := chooseRuntime(ctx, d.options)
	if err != nil {
		d.say(Problem, "runtime", "%v", err)
		return
	}
	if daemon != nil {
		d.say(Fine, "runtime", "docker, on engine %s", daemon.Version)
	} else if _, err := exec.LookPath("bash"); err != nil {
		d.say(Problem, "runtime", "process, which needs bash on PATH")
	} else {
		d.say(Fine, "runtime", "process")
	}
	folder, err := cache.Open(d.options.Cache)
	if err == nil {
		err = tryWriting(ctx, folder)
	}
	if err != nil {
		d.say(Problem, "cache", "%v", err)
		return
	}
	missing := false
	for _, spec := range toStart(d.options, runtime) {
		if err := d.installed(ctx, spec, folder, daemon); err != nil {
			missing = true
			d.say(Note, spec.ID(), "%v; `icetrial prepare` or the next run sees to it", err)
		} else {
			d.say(Fine, spec.ID(), "installed")
		}
	}
	if missing && runtime == "process" && !cache.HasMicromamba() {
		d.say(Problem, "micromamba", "%v", cache.ErrNoMicromamba)
	}
	free, _ := folder.FreeBytes()
	if missing && free < roomToInstall {
		d.say(Note, "cache", "%s has only %.1f GB free, and all the default services take about %d",
			folder.Dir, float64(free)/(1<<30), roomToInstall>>30)
	} else {
		d.say(Fine, "cache", "%s, with %.1f GB free", folder.Dir, float64(free)/(1<<30))
	}
	if leftovers, _ := findLeftovers(ctx, folder, daemon); len(leftovers) > 0 {
		d.say(Note, "leftovers", "%d from killed runs; `icetrial clean` or the next run removes them", len(leftovers))
	}
}

func tryWriting(ctx context.Context, folder *cache.Cache) error {
	run, err := folder.NewRun(ctx)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(run.Dir+"/probe", make([]byte, 1<<20), 0o600), run.Close())
}

func (d *diagnosis) installed(ctx context.Context, spec Spec, folder *cache.Cache, daemon *docker.Daemon) (err error) {
	if spec, err = spec.toInstall(); err != nil {
		return err
	}
	settings := d.options.Config.Docker
	if daemon != nil {
		name := spec.Config.Image
		if name == "" {
			if name, err = imageName(spec, settings); err != nil {
				return err
			}
		}
		if _, found, err := daemon.Find(ctx, name); found || err != nil {
			return err
		}
		if spec.Config.Image != "" || !settings.MountInstalls {
			return fmt.Errorf("no image %s yet", name)
		}
	}
	_, err = folder.Find(spec.Service, spec.Version)
	if errors.Is(err, os.ErrNotExist) {
		return errors.New("not installed yet")
	}
	return err
}

func (d *diagnosis) attached(ctx context.Context) {
	s := &Stack{options: d.options}
	s.secrets.Add(d.options.Config.Secrets...)
	defer func() { _ = s.Close() }()
	report := func(subject, address string, err error) {
		if err != nil {
			d.say(Problem, subject, "%v", s.redact(err))
		} else {
			d.say(Fine, subject, "answers at %s", address)
		}
	}
	if own := d.options.Config.Store; own != nil {
		report("store", own.Endpoint, s.startStore(ctx))
	}
	if own := d.options.Config.Catalog; own != nil {
		s.connectCatalog(*own)
		report("catalog", own.URL, s.Catalog.check(ctx))
	}
}

// Attach returns the engine that a spec with an address describes, with nothing started.
func Attach(spec Spec) *Engine { return newEngine(spec) }
