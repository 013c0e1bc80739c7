package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lake/orc"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/progress"
	"github.com/icetrial/icetrial/internal/stack"
	"github.com/icetrial/icetrial/internal/stack/cache"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

// ServiceChoice is the services that the user asks for, as the flags give them.
type ServiceChoice struct {
	Engines, EnginesDirs []string
	Runtime, Config      string
	// CatalogType is TYPE[@VERSION], or empty for REST.
	CatalogType string
}

// RepeatFlags returns the flags without which a repeat command would meet other engines.
func (c ServiceChoice) RepeatFlags() []string {
	var args []string
	if c.Config != "" {
		args = append(args, "--config", c.Config)
	}
	if c.CatalogType != "" {
		args = append(args, "--catalog-type", c.CatalogType)
	}
	for _, dir := range c.EnginesDirs {
		args = append(args, "--engines-dir", dir)
	}
	return args
}

// Services is a choice that has been checked, with nothing started yet.
type Services struct {
	Registry *engines.Registry
	Options  stack.Options
	choice   ServiceChoice
	// leftOut holds the default engines that cannot use the catalog.
	leftOut []string
}

// Resolve reads the files that the choice names. Its errors are all bad input.
func (c ServiceChoice) Resolve() (*Services, error) {
	file, err := config.Load(c.Config)
	if err != nil {
		return nil, BadInput(err)
	}
	runtime := cmp.Or(c.Runtime, file.Runtime, "auto")
	if !slices.Contains(config.Runtimes, runtime) {
		return nil, BadInput(errors.New(yamlfile.Unknown("runtime", runtime, config.Runtimes)))
	}
	registry, err := engines.Load(slices.Concat(file.EnginesDir, c.EnginesDirs)...)
	if err != nil {
		return nil, BadInput(err)
	}
	specs, err := registry.Resolve(c.Engines, file.Engines)
	if err != nil {
		return nil, BadInput(err)
	}
	for _, spec := range specs {
		if spec.Config.Image != "" && runtime == "process" {
			return nil, BadInput(spec.Config.Errorf("%s", stack.ErrImageNeedsDocker))
		}
	}
	options := stack.Options{Runtime: runtime, Engines: specs, Config: *file}
	s := &Services{Registry: registry, Options: options, choice: c}
	return s, BadInput(s.chooseCatalog(c.CatalogType))
}

// chooseCatalog keeps the engines that can use the catalog. One that the user named and that cannot is an error.
func (s *Services) chooseCatalog(ref string) (err error) {
	o := &s.Options
	if o.Catalog, err = stack.CatalogOf(ref); err != nil {
		return fmt.Errorf("--catalog-type: %w", err)
	}
	if ref != "" && o.Config.Catalog != nil {
		return errors.New("--catalog-type starts a catalog, but the config file attaches to yours")
	}
	kind, named := o.CatalogType(), len(s.choice.Engines)+len(o.Config.Engines) > 0
	var able []stack.Spec
	for _, spec := range o.Engines {
		switch {
		case spec.Service.Reaches(kind):
			able = append(able, spec)
		case named:
			return fmt.Errorf("icetrial has no way to connect %s to a %s catalog", spec.ID(), kind)
		default:
			s.leftOut = append(s.leftOut, spec.ID())
		}
	}
	o.Engines = able
	return nil
}

// EngineIDs returns the engines as they were asked for.
func (s *Services) EngineIDs() []string {
	ids := make([]string, len(s.Options.Engines))
	for i, spec := range s.Options.Engines {
		ids[i] = spec.ID()
	}
	return ids
}

// Known loads the known failures of the engines that will run, apart from those that their settings avoid.
func (s *Services) Known() ([]known.Entry, error) {
	var entries []known.Entry
	loaded := map[string]bool{}
	for _, spec := range s.Options.Engines {
		if name := spec.Service.Name; !loaded[name] {
			more, err := known.Load(name, spec.Service.Dir)
			if err != nil {
				return nil, BadInput(err)
			}
			loaded[name] = true
			entries = append(entries, more...)
		}
		if file := spec.Config.Known; file != "" && !loaded[spec.Service.Name+" "+file] {
			more, err := known.LoadFile(spec.Service.Name, file)
			if err != nil {
				return nil, BadInput(err)
			}
			loaded[spec.Service.Name+" "+file] = true
			entries = append(entries, more...)
		}
		if err := noteFixes(entries, spec); err != nil {
			return nil, BadInput(err)
		}
	}
	entries = slices.DeleteFunc(entries, func(e known.Entry) bool { return avoidedBySettings(e, s.Options.Engines) })
	return entries, noteAdvice(entries)
}

// avoidedBySettings reports whether each version of a fault's engine has the settings against it.
func avoidedBySettings(e known.Entry, engines []stack.Spec) bool {
	engines = lists.Where(engines, func(spec stack.Spec) bool { return spec.Service.Name == e.Engine })
	for _, spec := range engines {
		for key, value := range e.UnlessSet {
			if !strings.EqualFold(spec.Config.Settings[key], value) {
				return false
			}
		}
	}
	return len(engines) > 0 && len(e.UnlessSet) > 0
}

// noteFixes gives each fault of an engine the lowest later version that is measured to pass it.
func noteFixes(entries []known.Entry, spec stack.Spec) error {
	measured, err := known.LoadMeasured(spec.Service.Name, spec.Service.Dir)
	_, version, _ := strings.Cut(spec.ID(), "@")
	for i := range entries {
		e := &entries[i]
		if fixed := measured.Lowest(version, e.ID); fixed != "" && e.Covers(spec.ID()) {
			if e.FixedIn == nil {
				e.FixedIn = map[string]string{}
			}
			e.FixedIn[spec.ID()] = fixed
		}
	}
	return err
}

// showingProgress returns the options with a display on status, and the function that ends it.
func (s *Services) showingProgress(status io.Writer) (stack.Options, func()) {
	board := progress.New(status)
	options := s.Options
	options.Progress = board.Set
	return options, board.Close
}

// Prepare installs all that Start would.
func (s *Services) Prepare(ctx context.Context, status io.Writer) error {
	options, endProgress := s.showingProgress(status)
	defer endProgress()
	return InterruptedOr(ctx, errors.Join(stack.Prepare(ctx, options), prepareORC(ctx, options.Progress)))
}

// prepareORC installs the reference reader's ORC library, which a run would otherwise do at its first ORC file.
func prepareORC(ctx context.Context, report func(service, text string, done bool)) error {
	if os.Getenv(orc.PythonVariable) != "" {
		return nil
	}
	text := "installed"
	if _, err := cache.PythonForORC(ctx); err != nil && cache.HasMicromamba() {
		return err
	} else if err != nil {
		text = "not installed, so ORC files cannot be checked; it needs micromamba or " + orc.PythonVariable
	}
	report("ORC reader", text, true)
	return nil
}

// Running is a stack whose engines are connected.
type Running struct {
	*stack.Stack
	// Participants are in the order of the services' engines.
	Participants []harness.Participant
}

// Start installs, starts and connects everything, and shows its progress on status. front may be nil.
func (s *Services) Start(
	ctx context.Context, status io.Writer, logDir string, front func(stack.Catalog) http.Handler,
) (*Running, error) {
	options, endProgress := s.showingProgress(status)
	defer endProgress()
	options.LogDir, options.Front = logDir, front
	running := &Running{}
	var err error
	if running.Stack, err = stack.Start(ctx, options); err != nil {
		return nil, InterruptedOr(ctx, err)
	}
	if running.Participants, err = engines.Connect(ctx, running.Stack); err != nil {
		return nil, errors.Join(InterruptedOr(ctx, err), running.Close())
	}
	return running, nil
}

// Close disconnects the engines and stops all that was started.
func (r *Running) Close() error {
	for _, participant := range r.Participants {
		_ = participant.Engine.Close()
	}
	r.Participants = nil
	return r.Stack.Close()
}

// redactError returns err without the stack's secrets.
func (r *Running) redactError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(r.Redact(err.Error()))
}

// InterruptedOr replaces the errors that Ctrl-C causes with their plain reason.
func InterruptedOr(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted; the installs that had finished are kept")
	}
	return err
}
