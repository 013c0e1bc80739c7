// Package stack starts the services of a run: the object store, the catalog
// and the engines, as processes or containers, or attaches to the team's own.
// It knows services only by their directories, and no engine by name.
package stack

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/icetrial/icetrial"
	recipes "github.com/icetrial/icetrial/docker"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/secret"
	"github.com/icetrial/icetrial/internal/stack/cache"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Options says what to start.
type Options struct {
	// Runtime is process, docker, or auto, which empty also means.
	Runtime string
	Engines []Spec
	// Later holds the engines of a stack that will follow. They are installed while this one waits for its own.
	Later []Spec
	// Catalog is the catalog to start, from CatalogOf. Without one it is the REST catalog at its default version.
	Catalog Spec
	// Config holds the attached catalog and store, and the machine's settings.
	Config config.File
	// LogDir receives a log for each service. Empty keeps only their tails, in memory.
	LogDir string
	// Values and HeapMB, if set, tell the engines the size of the largest table, and how much memory each may take.
	Values, HeapMB int64
	// Cache overrides the cache folder.
	Cache string
	// Progress hears of each change in a service's state, by the Spec's ID; done marks the service's last.
	// It may be nil, and is called from several goroutines.
	Progress func(service, text string, done bool)
	// Front returns the handler through which engines reach the catalog. It is called
	// once, when a REST catalog answers, and sees paths that start with /v1/. Nil means Forward.
	Front func(Catalog) http.Handler
}

// EngineConfigs returns the team's setup of each engine, by its ID.
func (o Options) EngineConfigs() map[string]config.Engine {
	configs := map[string]config.Engine{}
	for _, spec := range o.Engines {
		configs[spec.ID()] = spec.Config
	}
	return configs
}

// ownEngines returns the engines that are not attached.
func (o Options) ownEngines() []Spec {
	return slices.DeleteFunc(slices.Clone(o.Engines), func(spec Spec) bool { return spec.Config.Address != "" })
}

// Spec is a service at a version, with the team's setup of it.
type Spec struct {
	Service *service.Service
	// Version is empty only for the team's own image or address, when none was asked for.
	Version string
	// Label is set for a team's own build, which takes the place of a part of Version.
	Label  string
	Config config.Engine
	// Sandboxed is set on an engine that runs a team's code, and Jobs holds the jobs that it runs.
	Sandboxed bool
	Jobs      []*job.Job

	// beside is set on an install that shares an image with another, and so needs a folder of its own there.
	beside bool
}

// ID returns NAME@VERSION, or NAME while the version is unknown.
func (s Spec) ID() string {
	if s.Version == "" {
		return s.Service.Name
	}
	return s.Service.Name + "@" + vocab.WithLabel(s.Version, s.Label)
}

// Stack is a set of services that all answer.
type Stack struct {
	// Runtime is process or docker, or attached if nothing had to be started.
	Runtime string
	Store   Store
	Catalog Catalog
	// FrontURL is where programs on this host reach Options.Front. Its path is a secret.
	FrontURL string
	// Engines keeps the order of Options.Engines.
	Engines []*Engine

	options Options
	secrets secret.Set
	run     *cache.Run
	runtime runtime
	// storeInside is the store's endpoint as services see it.
	storeInside string
	relay       *Service
	// sandbox returns the install of the sandbox's agent.
	sandbox func() (artifact, error)
	// program is the team's program that is running. They run one at a time.
	program atomic.Pointer[instance]

	mu       sync.Mutex
	services []*Service
	closers  []func() error
}

// Start installs what is missing and starts everything. Installs overlap each
// other, and each service starts as soon as what it needs is there. ctx bounds
// only the start; the stack lives until Close.
func Start(ctx context.Context, options Options) (*Stack, error) {
	s, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := s.start(ctx); err != nil {
		if s.run != nil {
			err = errors.Join(err, s.run.CheckRoom())
		}
		return nil, s.redact(errors.Join(err, s.Close()))
	}
	return s, nil
}

// Prepare installs, or builds the images of, all that Start would start.
func Prepare(ctx context.Context, options Options) error {
	s, err := open(ctx, options)
	if err != nil {
		return err
	}
	// One version that cannot be had does not throw the other installs away.
	specs := toStart(options, s.Runtime)
	errs := make([]error, len(specs))
	var group sync.WaitGroup
	for i, spec := range specs {
		group.Go(func() {
			if _, _, errs[i] = s.prepareEngine(ctx, newEngine(spec)); errs[i] == nil {
				s.options.Progress(spec.ID(), "installed", true)
			}
		})
	}
	group.Wait()
	if ctx.Err() != nil {
		errs = []error{ctx.Err()}
	}
	if slices.Contains(errs, cache.ErrNoMicromamba) {
		errs = []error{cache.ErrNoMicromamba}
	}
	return s.redact(errors.Join(errors.Join(errs...), s.Close()))
}

// toStart returns the services that Start would start in the given runtime.
func toStart(options Options, runtime string) []Spec {
	var specs []Spec
	if options.Config.Store == nil {
		specs = append(specs, builtin(storeName))
	}
	if options.Config.Catalog == nil {
		specs = append(specs, options.catalog())
	}
	if runtime == "docker" && needsRelay(options) {
		specs = append(specs, builtin(relayName))
	}
	return append(specs, options.ownEngines()...)
}

const (
	storeName   = "minio"
	catalogName = "catalog"
	relayName   = "relay"
)

func builtin(name string) Spec {
	dir, _ := fs.Sub(recipes.Files, name)
	loaded, err := service.Load(dir, "docker/"+name,
		service.Vocabulary{Kits: map[string]fs.FS{"go": icetrial.AgentSource}})
	if err != nil {
		panic(err) // The directory is embedded, and a test loads it.
	}
	return Spec{Service: loaded, Version: loaded.Version, beside: name == sandboxName}
}

func open(ctx context.Context, options Options) (*Stack, error) {
	if options.Progress == nil {
		options.Progress = func(string, string, bool) {}
	}
	if options.Front == nil {
		options.Front = Forward
	}
	s := &Stack{options: options, Runtime: "attached"}
	s.sandbox = sync.OnceValues(func() (artifact, error) { return s.prepareSandbox(ctx) })
	s.secrets.Add(options.Config.Secrets...)
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"} {
		if proxy, err := url.Parse(os.Getenv(name)); err == nil {
			password, _ := proxy.User.Password()
			s.secrets.Add(password)
		}
	}
	if options.LogDir != "" {
		if err := os.MkdirAll(options.LogDir, 0o755); err != nil {
			return nil, err
		}
	}
	if len(toStart(options, "")) == 0 {
		return s, nil
	}
	if err := s.openRuntime(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Stack) start(ctx context.Context) error {
	front, err := s.openFront()
	if err != nil {
		return err
	}
	// Engines may start while the catalog does, since the front holds their requests until it answers.
	storeReady, relayReady, catalogStarting := make(chan struct{}), make(chan struct{}), make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	signalling := func(done chan struct{}, task func(context.Context) error) {
		group.Go(func() error {
			err := task(ctx)
			if err == nil {
				close(done)
			}
			return err
		})
	}
	signalling(storeReady, s.startStore)
	signalling(relayReady, func(ctx context.Context) error { return s.startRelay(ctx, front) })
	signalling(front.open, func(ctx context.Context) error {
		err := s.startCatalog(ctx, func() error {
			err := await(ctx, storeReady, relayReady)
			if err == nil {
				close(catalogStarting)
			}
			return err
		})
		if err == nil && s.Catalog.Direct == nil {
			front.handler = s.options.Front(s.Catalog)
		}
		return err
	})
	enginesTurn := catalogStarting
	if s.options.CatalogType() != vocab.REST {
		enginesTurn = front.open // Engines go straight to such a catalog, so they need its address.
	}
	for _, spec := range s.options.Engines {
		engine := newEngine(spec)
		s.Engines = append(s.Engines, engine)
		group.Go(func() error {
			return s.startEngine(ctx, engine, front, func() error { return await(ctx, enginesTurn) })
		})
	}
	for _, spec := range s.options.Later {
		group.Go(func() error { return s.prepareLater(ctx, spec) })
	}
	return group.Wait()
}

func await(ctx context.Context, signals ...chan struct{}) error {
	for _, signal := range signals {
		select {
		case <-signal:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// healthLimit is how long the store or the catalog may take over a trivial request.
const healthLimit = 15 * time.Second

// Healthy returns nil if the store and the catalog both answer now, and nothing
// else of ours stands between an engine and its work.
func (s *Stack) Healthy(ctx context.Context) error {
	var storeErr error
	var group sync.WaitGroup
	group.Go(func() { storeErr = s.checkStore(ctx) })
	catalogErr := s.Catalog.check(ctx)
	group.Wait()
	return s.redact(errors.Join(storeErr, catalogErr, s.checkRelay()))
}

// Secrets returns every key, token and password known so far, longest first.
// An OAuth2 catalog adds to them whenever it issues a token.
func (s *Stack) Secrets() []string { return s.secrets.List() }

// Redact hides the secrets in text.
func (s *Stack) Redact(text string) string { return s.secrets.Redact(text) }

func (s *Stack) redact(err error) error {
	if err == nil || s.Redact(err.Error()) == err.Error() {
		return err
	}
	return errors.New(s.Redact(err.Error()))
}

// newSecret is in lower case, as some clients fold the catalog's address, which holds one.
func (s *Stack) newSecret() string {
	secret := strings.ToLower(rand.Text())
	s.secrets.Add(secret)
	return secret
}

// Service returns a service that this stack started, by NAME or NAME@VERSION,
// or nil. The store is called minio, and the catalog catalog.
func (s *Stack) Service(name string) *Service {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, started := range s.services {
		if name == started.spec.ID() || name == started.spec.Service.Name {
			return started
		}
	}
	return nil
}

func (s *Stack) onClose(closer func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, closer)
}

// Close stops all that was started and removes its scratch files. It leaves
// attached services alone, and may be called again.
func (s *Stack) Close() error {
	s.mu.Lock()
	services, closers := s.services, s.closers
	s.services, s.closers = nil, nil
	s.mu.Unlock()
	var group errgroup.Group
	for _, started := range services {
		group.Go(started.close)
	}
	err := group.Wait()
	for _, closer := range slices.Backward(closers) {
		err = errors.Join(err, closer())
	}
	if err != nil {
		return fmt.Errorf("stopping the services: %w; `icetrial clean` removes what is left", err)
	}
	return nil
}
