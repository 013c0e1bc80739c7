package rehearsal

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal/design"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/stack"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
	"github.com/icetrial/icetrial/internal/yamlfile"
	"github.com/icetrial/icetrial/scenarios"
)

var library = sync.OnceValues(func() ([]*scenario.Scenario, error) { return scenario.Library(scenarios.Files()) })

// Team is an inventory whose engines and remedies have been looked up.
type Team struct {
	design.Team
	// Library holds the built-in scenarios.
	Library []*scenario.Scenario

	setups   map[string]verdict.Setup
	measured map[string]known.Measured
	// services has the consumers' engines, and then the other set-up engines.
	services *pipeline.Services
}

// Load reads an inventory file, and resolves it.
func Load(file string, choice pipeline.ServiceChoice) (*Team, error) {
	inv, err := inventory.Load(file)
	if err != nil {
		return nil, pipeline.BadInput(err)
	}
	return Resolve(inv, choice)
}

// Engines returns those that icetrial can start.
func (t *Team) Engines() []*service.Service { return t.services.Registry.All() }

// Resolve spells each consumer's engine in full, and adopts the remedies. Its errors are all bad input.
func Resolve(inv *inventory.Inventory, choice pipeline.ServiceChoice) (*Team, error) {
	services, err := choice.Resolve()
	if err != nil {
		return nil, err
	}
	t := &Team{Team: design.Team{Inventory: inv}, setups: map[string]verdict.Setup{}, services: services}
	defaults := services.Options.Engines
	services.Options.Engines = nil
	if err := t.setHostedAside(); err != nil {
		return nil, pipeline.BadInput(err)
	}
	if err := t.resolveConsumers(); err != nil {
		return nil, pipeline.BadInput(err)
	}
	if t.Known, err = services.Known(); err != nil {
		return nil, err
	}
	t.Known = slices.DeleteFunc(
		t.Known,
		func(e known.Entry) bool { return !e.ShowsOn(vocab.REST) && !e.ShowsOn(t.catalogType()) },
	)
	t.measured = map[string]known.Measured{}
	for _, spec := range services.Options.Engines {
		if t.measured[spec.Service.Name], err = known.LoadMeasured(spec.Service.Name, spec.Service.Dir); err != nil {
			return nil, pipeline.BadInput(err)
		}
	}
	t.presumeFaults()
	t.chooseSetUpEngines(defaults)
	if t.Library, err = library(); err != nil {
		return nil, err
	}
	return t, pipeline.BadInput(t.Adopt(t.Library))
}

// setHostedAside checks the consumers on hosted platforms, and takes them out of the trial.
func (t *Team) setHostedAside() error {
	platforms, err := engines.Platforms(t.PlatformFiles...)
	if err != nil {
		return err
	}
	var runnable []string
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
				return c.Errorf("%s", err)
			}
			t.setups[c.Name] = verdict.Setup{Engine: c.Engine, Platform: p}
			t.Consumers[i].SignsAs = append([]string{inventory.UnknownEngine}, p.BuiltOn()...)
		} else if !mayRun {
			return c.Errorf("%s", yamlfile.Unknown("engine", name, append(runnable, platforms.Names()...)))
		}
	}
	err = t.SetAside(
		func(c inventory.Consumer) bool { return t.setups[c.Name].Platform != nil },
		runnable[0],
	)
	if err != nil {
		return err
	}
	for _, c := range t.Hosted {
		_, version, _ := strings.Cut(c.Engine, "@")
		if engine := t.setups[c.Name].Platform.Ships(version); engine != "" {
			t.AddStandIn(c, engine)
		}
	}
	return nil
}

func (t *Team) resolveConsumers() error {
	options := &t.services.Options
	for i, c := range t.Consumers {
		specs, err := t.services.Registry.Resolve([]string{c.Engine}, options.Config.Engines)
		if err != nil {
			return c.Errorf("%s", err)
		}
		spec := specs[0]
		if !slices.Contains(t.services.EngineIDs(), spec.ID()) {
			options.Engines = append(options.Engines, spec)
		}
		setup := verdict.Setup{Engine: spec.ID()}
		if spec.Config.Image != "" || len(spec.Config.Settings) > 0 {
			sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", spec.Config.Image, spec.Config.Settings))
			setup.Config = fmt.Sprintf("%x", sum)
		}
		t.Consumers[i].Engine, t.setups[c.Name] = spec.ID(), setup
	}
	return nil
}

// chooseSetUpEngines takes each default engine in the version that the team runs, or else in its default version.
func (t *Team) chooseSetUpEngines(defaults []stack.Spec) {
	options := &t.services.Options
	for _, engine := range t.services.Registry.All() {
		named := func(spec stack.Spec) bool { return spec.Service.Name == engine.Name }
		at := slices.IndexFunc(options.Engines, named)
		if at < 0 && engine.Order > 0 {
			// A config file may list other engines than the default ones.
			specs, _ := t.services.Registry.Resolve([]string{engine.Name}, nil)
			if i := slices.IndexFunc(defaults, named); i >= 0 {
				specs = defaults[i : i+1]
			}
			at, options.Engines = len(options.Engines), append(options.Engines, specs[0])
		}
		if at >= 0 {
			t.SetUpEngines = append(
				t.SetUpEngines,
				design.SetUpEngine{ID: options.Engines[at].ID(), For: engine.SetsUp},
			)
		}
	}
}

// keepEngines drops the set-up engines that no planned step needs, so that they are not started.
func (t *Team) keepEngines(planned []string) {
	for _, c := range t.Consumers {
		planned = append(planned, c.Engine)
	}
	options := &t.services.Options
	options.Engines = slices.DeleteFunc(
		options.Engines,
		func(s stack.Spec) bool { return !slices.Contains(planned, s.ID()) },
	)
	t.SetUpEngines = slices.DeleteFunc(
		t.SetUpEngines,
		func(e design.SetUpEngine) bool { return !slices.Contains(planned, e.ID) },
	)
}

// rename gives each engine the id that it reported when it started.
func (t *Team) rename(reported []string) {
	asked := t.services.EngineIDs()
	rename := func(id *string) { *id = reported[slices.Index(asked, *id)] }
	for i := range t.Consumers {
		rename(&t.Consumers[i].Engine)
	}
	for i := range t.SetUpEngines {
		rename(&t.SetUpEngines[i].ID)
	}
	for i := range t.Conditions {
		rename(&t.Conditions[i].By.Engine)
	}
	t.presumeFaults()
}

// record returns what is known before any engine runs, apart from the catalog.
func (t *Team) record(subjects []*Subject) *verdict.Record {
	rec := &verdict.Record{Format: verdict.RecordFormat, Inventory: t.Inventory, Setups: t.setups, Measured: t.measured}
	rec.Conditions = recorded(t.Conditions)
	for _, s := range subjects {
		s.Conditions, rec.Tables = recorded(t.On(s.Name).Conditions), append(rec.Tables, s.Facts)
	}
	for _, kind := range scenario.OneOffs {
		for _, s := range t.Library {
			if s.Remedy != nil && s.Remedy.Once > 0 && s.Steps[s.Remedy.Once-1].Op.Kind == kind {
				rec.Adoptable = append(rec.Adoptable, s.Name)
			}
		}
	}
	return rec
}

func recorded(conditions []design.Condition) (all []verdict.Condition) {
	for _, c := range conditions {
		var sets []string
		for _, key := range slices.Sorted(maps.Keys(c.Op.Properties)) {
			sets = append(sets, key+"="+c.Op.Properties[key])
		}
		all = append(all, verdict.Condition{
			ID:        c.Name,
			Text:      c.Text(),
			Consumer:  c.By.Name,
			Operation: string(c.Op.Kind),
			Sets:      strings.Join(sets, " "),
		})
	}
	return all
}
