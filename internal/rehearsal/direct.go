package rehearsal

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/stack"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/trial"
	"github.com/icetrial/icetrial/internal/vocab"
)

// With Glue, Hive and SQL catalogs the engine writes the metadata, which no trial on REST shows.
// So a rehearsal of a table from one of those ends with a short pass on a catalog of that type.

func (t *Team) catalogType() string { return record.CatalogType(t.Source) }

// reaches reports whether icetrial can connect an engine to the team's type of catalog.
func (t *Team) reaches(engine string) bool {
	found, err := t.services.Registry.Find(vocab.EngineName(engine))
	return err == nil && found.Reaches(t.catalogType())
}

func (r *Rehearsal) needsDirect(s *Subject) bool {
	return r.catalogType() != vocab.REST && !r.Record.Short && s.Copied != "" &&
		r.reaches(r.on(s).Upgrader().Engine)
}

// searchDirect makes each operation once on a table of made-up rows, which has the source's version and settings.
func (r *Rehearsal) searchDirect(ctx context.Context, s *Subject, options trial.Options) error {
	t := r.on(s)
	inv := *t.Inventory
	consumers := inv.Consumers
	t.Inventory, t.Uses, inv.Consumers = &inv, nil, nil
	for _, c := range consumers {
		if c.KeepsRunning = false; r.reaches(c.Engine) {
			inv.Consumers = append(inv.Consumers, c)
		}
	}
	t.Remedies = slices.DeleteFunc(t.Remedies, func(remedy team.Remedy) bool { return !r.reaches(remedy.By.Engine) })
	sr, stop, err := r.newSearch(ctx, s, t, options, nil, record.MadeUp)
	if err != nil {
		return err
	}
	defer stop()
	created, err := sr.Create(ctx, s.Profile.FormatVersion, s.Properties)
	if err != nil || !created {
		return err
	}
	return sr.Once(ctx, nil)
}

// runDirect starts the engines again on the team's type of catalog, and records the short pass beside the rest.
// It returns the catalog that served.
func (p *Prepared) runDirect(
	ctx context.Context, first *pipeline.Rig, o trial.Options, logs string,
) ([]history.Engine, error) {
	due := slices.DeleteFunc(slices.Clone(p.Subjects), func(s *Subject) bool { return !s.searched || s.Finished })
	services := *p.services
	if len(due) == 0 {
		return nil, nil
	}
	var err error
	if services.Options.Catalog, err = stack.CatalogOf(p.catalogType()); err != nil {
		return nil, err
	}
	services.Options.Engines = nil
	for i, id := range first.EngineIDs() {
		// No job runs here, and a team's jars and extensions have no part in an engine's client for the catalog.
		spec := p.services.Options.Engines[i]
		spec.Sandboxed, spec.Jobs, spec.Config = false, nil, source.WithoutCode(spec.Config)
		if p.reaches(id) {
			services.Options.Engines = append(services.Options.Engines, spec)
		}
		_ = first.Service(spec.ID()).Kill() // only to free its memory
	}
	name := p.catalogType() + " catalog"
	if logs != "" {
		logs = filepath.Join(logs, p.catalogType())
	}
	p.Progress(name, "starting", false)
	rig, err := services.StartRig(ctx, io.Discard, p.request.Options, logs, nil)
	if err != nil {
		return nil, err
	}
	options := rig.Trial
	options.Recorder, options.Salt = o.Recorder, o.Salt
	p.Progress(name, "started", true)
	for _, s := range due {
		if err == nil && s.Search.Alike == "" {
			err = p.searchDirect(ctx, s, options)
		}
		s.Finished = err == nil
	}
	return rig.Header("", nil).Services[:1], errors.Join(err, rig.Close())
}
