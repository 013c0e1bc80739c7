package stack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/stack/process"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Engine is an engine that answers at an address.
type Engine struct {
	// Version is the one asked for, if any. What the engine reports may differ.
	Name, Version, Driver string
	// Label is set for a team's own build, which may report any version.
	Label string
	// Address is host:port, and stays the same across restarts.
	Address, Token string
	Attached       bool
	// Digest identifies the install or image. It is empty for an attached engine.
	Digest string
	// Config is the team's setup.
	Config config.Engine

	spec    Spec
	service *Service
	clients map[*job.Job]client
}

func newEngine(spec Spec) *Engine {
	return &Engine{
		Name:     spec.Service.Name,
		Version:  spec.Version,
		Label:    spec.Label,
		Driver:   spec.Service.Driver,
		Address:  spec.Config.Address,
		Token:    spec.Config.Token,
		Attached: spec.Config.Address != "",
		Config:   spec.Config,
		spec:     spec,
	}
}

// ID returns NAME@VERSION as it was asked for.
func (e *Engine) ID() string { return e.spec.ID() }

// Alive reports whether the engine's process exists. An attached engine is taken to.
func (e *Engine) Alive() bool { return e.Attached || e.service.Alive() }

// Restart replaces the engine, whether dead, frozen or well, and waits until it is ready.
func (e *Engine) Restart(ctx context.Context) error {
	if e.Attached {
		return fmt.Errorf("%s is attached, and not ours to restart", e.ID())
	}
	return e.service.Restart(ctx)
}

// Explain returns err followed by the last lines of the engine's log, if it is ours.
func (e *Engine) Explain(err error) error {
	if e.Attached {
		return err
	}
	e.service.mu.Lock()
	defer e.service.mu.Unlock()
	return e.service.log.Explain(err)
}

// prepareEngine installs an engine and, at the same time, what its jobs need.
func (s *Stack) prepareEngine(ctx context.Context, e *Engine) (prepared, agent artifact, err error) {
	var jobs errgroup.Group
	if e.spec.Sandboxed {
		jobs.Go(func() (err error) {
			agent, err = s.prepareJobs(ctx, e)
			return err
		})
	}
	prepared, err = s.prepare(ctx, e.spec)
	err = cmp.Or(err, jobs.Wait())
	return prepared, agent, err
}

// prepareLater installs one of Options.Later, apart from what this stack installs anyway.
func (s *Stack) prepareLater(ctx context.Context, spec Spec) (err error) {
	started := slices.ContainsFunc(s.options.Engines, func(other Spec) bool { return other.ID() == spec.ID() })
	switch {
	case !started:
		if _, _, err = s.prepareEngine(ctx, newEngine(spec)); err == nil {
			s.options.Progress(spec.ID(), "installed", true)
		}
	case spec.Sandboxed:
		_, err = s.prepareJobs(ctx, newEngine(spec))
	}
	return err
}

func (s *Stack) startEngine(ctx context.Context, e *Engine, front *front, awaitTurn func() error) error {
	if e.Attached {
		return nil
	}
	prepared, agent, err := s.prepareEngine(ctx, e)
	if err != nil {
		return err
	}
	s.options.Progress(e.ID(), "waiting for the store and the catalog", false)
	if err := awaitTurn(); err != nil {
		return err
	}
	e.Digest, e.Token = prepared.digest, s.newSecret()
	l := s.storeClient(e.spec, prepared)
	l.env["ICETRIAL_TOKEN"] = e.Token
	if s.options.HeapMB > 0 {
		l.env["ICETRIAL_HEAP_MB"] = strconv.FormatInt(s.options.HeapMB, 10)
		l.env["ICETRIAL_VALUES"] = strconv.FormatInt(s.options.Values, 10)
	}
	l.env["ICETRIAL_CATALOG_TYPE"], l.env["ICETRIAL_CATALOG_URI"] = s.options.CatalogType(), front.inside
	if s.options.CatalogType() != vocab.REST {
		maps.Copy(l.env, s.Catalog.forEngines)
	}
	var settings []byte
	for _, key := range slices.Sorted(maps.Keys(e.Config.Settings)) {
		settings = fmt.Appendf(settings, "%s=%s\n", key, e.Config.Settings[key])
	}
	l.files["ICETRIAL_SETTINGS"] = settings
	if e.spec.Sandboxed {
		s.confine(e, &l, agent)
	}
	if e.service, err = s.startService(ctx, l); err != nil {
		return err
	}
	e.Address = loopback(e.service.port)
	return nil
}

// Resident returns the bytes of memory that an engine's processes hold, with those of a program that is running.
// It is 0 unless they are processes of ours on Linux.
func (s *Stack) Resident(e *Engine) int64 {
	if e.Attached || s.Runtime != "process" {
		return 0
	}
	var groups []*process.Group
	for _, running := range []*instance{new(e.service.current()), s.program.Load()} {
		if running != nil {
			groups = append(groups, (*running).(*process.Group))
		}
	}
	return process.Resident(groups...)
}
