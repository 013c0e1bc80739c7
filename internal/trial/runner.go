// Package trial drives engines through cases and records what the three
// witnesses say. It decides no outcome itself; it asks a Judge whether a case can go on.
//
// Cases that begin alike share their steps. A state of a table never changes
// once made: each write goes to a fork, which is a new metadata file over the
// same data. So each distinct write and read runs once, whichever cases need it.
package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/internal/catalog/proxy"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/plan"
)

// Site is the run's namespace in the catalog and its prefix in the store.
type Site interface {
	Store() lake.Store
	Namespace() []string
	// Location returns a table's folder.
	Location(table string) string
	// Pointer returns a table's current metadata file, or "" if the table does not exist.
	Pointer(ctx context.Context, table string) (string, error)
	Register(ctx context.Context, table, metadataLocation string) error
	Put(ctx context.Context, uri string, data []byte) error
	Healthy(ctx context.Context) error
}

// Judge tells a running case how to go on.
type Judge interface {
	// Effect is called once for each event, after it is recorded.
	Effect(e *history.Event) history.Effect
	// IsKnown reports whether a failed step is a known failure, which is spared a second try.
	IsKnown(c *history.Case, slot history.Slot, e *history.Event) bool
}

// Options sets a Runner up.
type Options struct {
	// Participants are in the order in which set-up tries them.
	Participants []harness.Participant
	Site         Site
	Proxy        *proxy.Proxy
	Recorder     *history.Recorder
	Salt         string
	Judge        Judge
	// Jobs is how many steps run at once.
	Jobs int
	// Timeout is an engine's limit for one statement.
	Timeout time.Duration
	// Large is set for tables so large that an engine may time out or die through no fault of its own.
	Large bool
	// Direct is set when engines reach the catalog with their own clients, so that the proxy sees nothing.
	Direct bool
	// NoShare runs each case from its start, on a table of its own.
	NoShare bool
	// NoRerun and NoControl leave out the second try and the v2 control of a failure.
	NoRerun, NoControl bool
	// Retry runs a case once more if an engine died in it, or a step was inconclusive, and records that try.
	Retry bool
	// NeedsLineage makes it harm for a rewrite to give an unchanged row a new id, which the format only advises
	// against.
	NeedsLineage bool
	// Redact hides secrets in all that is recorded. It may be nil.
	Redact func(string) string
	// Restore puts back the files of the scenarios' origins, after a case that may have deleted some.
	Restore func(context.Context) error
	// Lake and RunProgram are for a team's jobs. RunProgram returns a program's output, with errors as an engine's.
	Lake       Lake
	RunProgram func(ctx context.Context, engine string, j *job.Job) ([]byte, error)
	// Resident returns the bytes of memory that an engine and a running program hold, or 0. It may be nil.
	Resident func(engine string) int64
	// Progress is called after each case, with the cases done and known so far. It may be nil.
	Progress func(done, total int)
	// Stepped is called after each step, from several goroutines. It may be nil.
	Stepped func()
}

// Runner runs cases.
type Runner struct {
	Options
	engines []*engine
	// hashes holds each way in which some engine gives fingerprints.
	hashes []*fingerprint.Hash
	jobs   *turns
	health health
	// shared is the tree of states. Second tries of a failure use again, and those of a whole case retries.
	shared, again, retries memo
	// origins is held for writing by a case that may delete an origin's files.
	origins sync.RWMutex
	// models holds what depends on the model alone, which all engines share.
	models memo
	// volatile names, for each job, what has been seen to differ between two of its runs. origins guards it.
	volatile map[*job.Job][]string
	// turnsTaken counts, for each job, the further runs that were made to measure it. origins guards it too.
	turnsTaken map[*job.Job]int
}

// New returns a Runner.
func New(options Options) *Runner {
	r := &Runner{
		Options: options, jobs: newTurns(max(options.Jobs, 1)),
		volatile: map[*job.Job][]string{}, turnsTaken: map[*job.Job]int{},
	}
	if r.Redact == nil {
		r.Redact = func(text string) string { return text }
	}
	for _, p := range options.Participants {
		r.engines = append(r.engines, &engine{Participant: p, direct: options.Direct})
		if hash := fingerprint.Of(p.Engine); hash != nil && !slices.Contains(r.hashes, hash) {
			r.hashes = append(r.hashes, hash)
		}
	}
	options.Proxy.OnOutage(r.health.note)
	return r
}

func (r *Runner) engine(id string) *engine {
	return r.engines[slices.IndexFunc(r.engines, func(e *engine) bool { return e.ID() == id })]
}

// casesPerJob keeps the jobs busy while cases wait for a step that they share.
const casesPerJob = 32

// Run runs the given cases of the plan, and those that stand in for the blocked
// ones. It passes over the cases that are recorded already. An error means that
// the run was cut short.
func (r *Runner) Run(ctx context.Context, p *plan.Plan, cases []plan.Case, recorded map[string]int) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	go r.health.monitor(ctx, r.Site)

	var mu sync.Mutex
	var running sync.WaitGroup
	seen, done, total := map[string]bool{}, 0, len(cases)
	for _, c := range p.Cases {
		seen[c.ID()] = true
	}
	var run func(c plan.Case)
	run = func(c plan.Case) {
		reached, ok := recorded[c.ID()]
		if !ok {
			record, err := r.Case(ctx, c)
			if err != nil {
				abort(err)
				return
			}
			reached = record.Reached
		}
		mu.Lock()
		var more []plan.Case
		if reached > 0 {
			more = slices.DeleteFunc(p.Replan(c, reached-1), func(next plan.Case) bool {
				was := seen[next.ID()]
				seen[next.ID()] = true
				return was
			})
		}
		done, total = done+1, total+len(more)
		if r.Progress != nil {
			r.Progress(done, total)
		}
		mu.Unlock()
		for _, next := range more {
			run(next)
		}
	}
	window := make(chan struct{}, max(1, (r.Jobs-1)*casesPerJob))
	for _, c := range cases {
		select {
		case window <- struct{}{}:
			running.Go(func() { run(c); <-window })
		case <-ctx.Done():
		}
	}
	running.Wait()
	return context.Cause(ctx)
}

// work runs one step when a job is free and the services are up.
func (r *Runner) work(ctx context.Context, e *engine, step func() *done, beside ...*engine) *done {
	if err := r.jobs.take(ctx, e); err != nil {
		return &done{err: err}
	}
	defer r.jobs.give(e)
	if err := r.health.wait(ctx, r.Site); err != nil {
		return &done{err: err}
	}
	generations := map[*engine]int{}
	for _, e := range append(slices.Clip(beside), e) {
		generations[e], _ = e.generation()
	}
	d := step()
	// A dying engine fails all that it has under way, some of it with an ordinary error.
	failed := func(d *done) bool { return d != nil && (d.Failed || d.Inconclusive) }
	if failed(d) || slices.ContainsFunc(d.parts, failed) {
		for e, generation := range generations {
			d.redo = d.redo || e.endedAmongOthers(generation)
		}
	}
	return d
}

// tables is shared, so that several runners can use one namespace.
var tables atomic.Int64

func newTableName() string { return fmt.Sprintf("t%d", tables.Add(1)) }

// memo computes each key's value once, however many goroutines ask.
type memo struct{ values sync.Map }

func remember[T any](m *memo, key any, compute func() T) T {
	entry, ok := m.values.Load(key)
	if !ok {
		entry, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	value, _ := entry.(func() T)
	return value()
}

// rememberStep forgets a step that was disturbed, so that one outage does not decide every later case that shares it.
func rememberStep(m *memo, key string, run func() *done) *done {
	return remember(m, key, func() *done {
		d := run()
		if d.redo || d.Inconclusive && !d.Ambiguous {
			m.values.Delete(key)
		}
		return d
	})
}

// rememberBoth is remember for a computation that can fail.
func rememberBoth[T any](m *memo, key any, compute func() (T, error)) (T, error) {
	return remember(m, key, func() func() (T, error) { return sync.OnceValues(compute) })()
}

var errNoTable = errors.New("the table does not exist")
