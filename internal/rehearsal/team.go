package rehearsal

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/stack"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/vocab"
	"github.com/icetrial/icetrial/internal/yamlfile"
	"github.com/icetrial/icetrial/scenarios"
)

var library = sync.OnceValues(func() ([]*scenario.Scenario, error) { return scenario.Library(scenarios.Files()) })

// Team is an inventory whose engines and remedies have been looked up.
type Team struct {
	*inventory.Inventory
	// Known holds the known faults. They name failures and guide a survey. No search goes by them.
	Known []known.Entry

	// library holds the built-in scenarios, among which the remedies are.
	library  []*scenario.Scenario
	setups   map[string]record.Setup
	measured map[string]known.Measured
	// services has the consumers' engines.
	services *pipeline.Services
}

// Load reads an inventory file, and resolves it.
func Load(file string, choice pipeline.ServiceChoice) (*Team, error) { return load(file, choice, nil) }

func load(file string, choice pipeline.ServiceChoice, swap *Swap) (*Team, error) {
	inv, mistakes := inventory.Load(file)
	if inv == nil {
		return nil, pipeline.BadInput(mistakes)
	}
	t, err := resolve(inv, choice, swap)
	if mistakes != nil {
		return nil, pipeline.BadInput(inventory.InOrder(mistakes, errors.Unwrap(err)))
	}
	return t, err
}

// Engines returns those that icetrial can start.
func (t *Team) Engines() []*service.Service { return t.services.Registry.All() }

// Specs returns the engines that a rehearsal would start, with their jobs.
func (t *Team) Specs() []stack.Spec { return t.services.Options.Engines }

// Install installs all that a rehearsal would start on REST.
func (t *Team) Install(ctx context.Context, status io.Writer) error {
	return t.services.Prepare(ctx, status)
}

// Resolve spells each consumer's engine in full, and adopts the remedies. Its errors are all bad input.
func Resolve(inv *inventory.Inventory, choice pipeline.ServiceChoice) (*Team, error) {
	return resolve(inv, choice, nil)
}

func resolve(inv *inventory.Inventory, choice pipeline.ServiceChoice, swap *Swap) (*Team, error) {
	services, err := choice.Resolve()
	if err != nil {
		return nil, err
	}
	if err := swap.apply(inv, services); err != nil {
		return nil, pipeline.BadInput(err)
	}
	t := &Team{Inventory: inv, setups: map[string]record.Setup{}, services: services}
	services.Options.Engines = nil
	if t.library, err = library(); err != nil {
		return nil, err
	}
	err = inventory.InOrder(t.setHostedAside(), t.resolveConsumers(), t.checkRemedies(), t.checkAvoids())
	if err != nil {
		return nil, pipeline.BadInput(err)
	}
	if t.Known, err = services.Known(); err != nil {
		return nil, err
	}
	t.Known = slices.DeleteFunc(t.Known, func(e known.Entry) bool {
		return !e.ShowsOn(vocab.REST) && !e.ShowsOn(t.catalogType())
	})
	t.measured = map[string]known.Measured{}
	for _, spec := range services.Options.Engines {
		if t.measured[spec.Service.Name], err = known.LoadMeasured(spec.Service.Name, spec.Service.Dir); err != nil {
			return nil, pipeline.BadInput(err)
		}
	}
	t.presumeFaults()
	return t, nil
}

// setHostedAside checks the consumers on hosted platforms, and takes them out of the trial.
func (t *Team) setHostedAside() error {
	platforms, err := engines.Platforms(t.PlatformFiles...)
	if err != nil {
		t.Consumers = nil // nothing can be said of their engines
		return err
	}
	var runnable, unknown []string
	var faults []error
	for _, engine := range t.services.Registry.All() {
		// What can be run is measured, whatever is documented about it.
		runnable = append(runnable, engine.Name)
		delete(platforms, engine.Name)
	}
	for i, c := range t.Consumers {
		name := vocab.EngineName(c.Engine)
		// A misspelt version is left to the registry, which words that better.
		mayRun := slices.ContainsFunc(runnable, func(known string) bool { return strings.HasPrefix(name, known) })
		if p, version, err := platforms.Find(c.Engine); err == nil {
			if err := p.Accepts(version, c.With); err != nil {
				faults = append(faults, c.Errorf("%s", err))
			}
			t.setups[c.Name] = record.Setup{Engine: c.Engine, Platform: p}
			t.Consumers[i].SignsAs = append([]string{inventory.UnknownEngine}, p.BuiltOn()...)
		} else if !mayRun {
			faults = append(
				faults,
				c.Errorf("%s", yamlfile.Unknown("engine", name, append(runnable, platforms.Names()...))),
			)
			unknown = append(unknown, c.Name)
		}
	}
	t.Consumers = slices.DeleteFunc(
		t.Consumers,
		func(c inventory.Consumer) bool { return slices.Contains(unknown, c.Name) },
	)
	isHosted := func(c inventory.Consumer) bool { return t.setups[c.Name].Platform != nil }
	faults = append(faults, t.SetAside(isHosted, runnable[0]))
	for _, c := range t.Hosted {
		_, version, _ := strings.Cut(c.Engine, "@")
		if engine := t.setups[c.Name].Platform.Ships(version); engine != "" {
			t.AddStandIn(c, engine)
		}
	}
	return errors.Join(faults...)
}

func (t *Team) resolveConsumers() (faults error) {
	options := &t.services.Options
	for i, c := range t.Consumers {
		specs, err := t.services.Registry.Resolve([]string{c.Engine}, options.Config.Engines)
		if err != nil {
			faults = errors.Join(faults, c.Errorf("%s", err))
			continue
		}
		if !slices.Contains(t.services.EngineIDs(), specs[0].ID()) {
			options.Engines = append(options.Engines, specs[0])
		}
		spec := &options.Engines[slices.Index(t.services.EngineIDs(), specs[0].ID())]
		spec.Jobs = append(spec.Jobs, c.Jobs...)
		spec.Sandboxed = len(spec.Jobs) > 0 || source.LoadsCode(spec.Config)
		for _, j := range c.Jobs {
			if j.Program == nil {
				continue
			}
			if err := spec.CheckProgram(j.Program); err != nil {
				faults = errors.Join(faults, c.Errorf("%s", err))
			}
		}
		setup := record.Setup{Engine: spec.ID(), CreatesV3: spec.Service.CreatesV3}
		setup.Config, err = configHash(spec.Config)
		t.Consumers[i].Engine, t.setups[c.Name], faults = spec.ID(), setup, errors.Join(faults, err)
	}
	return faults
}

// configHash is empty for an engine as it comes.
func configHash(c config.Engine) (string, error) {
	if c.Image == "" && c.Build == nil && len(c.Settings)+len(c.Jars)+len(c.Packages)+len(c.Wheels) == 0 {
		return "", nil
	}
	all := fmt.Appendf(nil, "%q %q", c.Image, c.Settings)
	if c.Build != nil {
		all = append(all, c.Build.Hash...)
	}
	for _, requirement := range c.Packages {
		all = fmt.Appendf(all, " %q", requirement)
	}
	for _, file := range slices.Concat(c.Jars, c.Wheels) {
		data, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		all = fmt.Append(all, sha256.Sum256(data))
	}
	return fmt.Sprintf("%x", sha256.Sum256(all)), nil
}

// checkAvoids refuses a pattern that names no form, since the team would take it for a condition.
func (t *Team) checkAvoids() (faults error) {
	for _, c := range t.Everyone() {
		for _, pattern := range c.Avoids {
			matches := func(form string) bool { return inventory.MatchesPart(pattern, form) }
			if !strings.HasPrefix(pattern, team.Where) && !slices.ContainsFunc(team.Choices(), matches) {
				faults = errors.Join(faults, c.Errorf("%s", yamlfile.Unknown("form", pattern, team.Choices())))
			}
		}
	}
	return faults
}

// rename gives each engine the id that it reported when it started.
func (t *Team) rename(reported []string) {
	asked := t.services.EngineIDs()
	rename := func(id *string) { *id = reported[slices.Index(asked, *id)] }
	for i := range t.Consumers {
		rename(&t.Consumers[i].Engine)
	}
	t.presumeFaults()
}

// takeReported takes each engine that is asked for as it was in an earlier rehearsal to report the same version.
func (t *Team) takeReported(then *record.Record) {
	for i, c := range t.Consumers {
		was := slices.IndexFunc(
			then.Inventory.Consumers,
			func(old inventory.Consumer) bool { return old.Name == c.Name },
		)
		if was >= 0 && then.Setups[c.Name].Engine == c.Engine {
			t.Consumers[i].Engine = then.Inventory.Consumers[was].Engine
		}
	}
	t.presumeFaults()
}

// on resolves the team for one table.
func (t *Team) on(s *Subject) *team.Team {
	inv := t.ForUses(s.Name, s.Jobs)
	return &team.Team{Inventory: inv, Table: s.Name, Features: s.Features, Remedies: t.remediesOf(inv), Uses: s.Jobs}
}

// record returns what is known before any engine runs, apart from the catalog.
func (t *Team) record(subjects []*Subject) *record.Record {
	rec := &record.Record{Format: record.Format, Inventory: t.Inventory, Setups: t.setups, Measured: t.measured}
	rec.Conditions = conditions(t.remediesOf(t.Inventory))
	for _, s := range subjects {
		s.Conditions, s.Predicted, rec.Tables = conditions(t.on(s).Remedies), t.predict(s), append(rec.Tables, s.Facts)
	}
	return rec
}
