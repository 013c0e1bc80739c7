package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/catalog/proxy"
	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/plan"
	"github.com/icetrial/icetrial/internal/progress"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/stack"
	"github.com/icetrial/icetrial/internal/trial"
	"github.com/icetrial/icetrial/internal/trial/site"
)

// Rig is a running stack behind the catalog proxy, with a namespace made for one run.
type Rig struct {
	*Running
	// Trial lacks only a recorder and its salt, which Record adds.
	Trial trial.Options
	// Known holds the known failures of the engines, at the versions that they report.
	Known []known.Entry
	// Unfit says why no case can run on an attached catalog. Record then runs none, and the history says why.
	Unfit string

	site    *site.Site
	options stack.Options
	run     history.Run
	began   time.Time
	status  io.Writer
}

// StartRig starts the services for a run. Record or Close stops them.
func (s *Services) StartRig(
	ctx context.Context, status io.Writer, o Options, logDir string, entries []known.Entry,
) (*Rig, error) {
	r := &Rig{began: time.Now(), status: status, options: s.Options}
	if len(s.leftOut) > 0 {
		const format = "Left out, as icetrial has no way to connect them to a %s catalog: %s.\n"
		_, _ = fmt.Fprintf(status, format, s.Options.CatalogType(), strings.Join(s.leftOut, ", "))
	}
	if catalog := s.Options.Catalog.Service; catalog != nil && catalog.StandIn != "" {
		_, _ = fmt.Fprintln(status, "The catalog is", catalog.About)
	}
	id := history.NewRunID()
	namespace := "icetrial_" + id
	// Only a REST catalog gets a front. With any other, this proxy stays and sees no request.
	front := proxy.New(&url.URL{}, nil, "", namespace)
	var err error
	r.Running, err = s.Start(ctx, status, logDir, func(catalog stack.Catalog) http.Handler {
		upstream, _ := url.Parse(catalog.URL) // the stack has reached it already
		front = proxy.New(upstream, catalog.Transport, catalog.Warehouse, namespace)
		return front
	})
	if err != nil {
		return nil, err
	}
	if r.site, err = site.Open(ctx, r.Stack, namespace); err != nil {
		return nil, errors.Join(r.redactError(err), r.Running.Close())
	}
	for _, entry := range entries {
		if slices.ContainsFunc(r.EngineIDs(), entry.Covers) && entry.ShowsOn(s.Options.CatalogType()) {
			r.Known = append(r.Known, entry)
		}
	}
	r.run = history.Run{
		ID: id, Icetrial: o.Version, Started: r.began.UTC().Truncate(time.Second), Runtime: r.Runtime,
		Flags: s.choice.RepeatFlags(),
	}
	r.Trial = trial.Options{
		Participants: r.Participants, Site: r.site, Proxy: front, Judge: judge.Online{Known: r.Known},
		Jobs: o.Jobs, Timeout: o.Timeout, Redact: r.Redact,
		RunProgram: func(ctx context.Context, engine string, j *job.Job) ([]byte, error) {
			return r.Run(ctx, r.Engines[slices.Index(r.EngineIDs(), engine)], j)
		},
		Resident: func(engine string) int64 { return r.Resident(r.Engines[slices.Index(r.EngineIDs(), engine)]) },
	}
	// A fork is a table that we register, so the catalog's entry would not be the engine's own.
	r.Trial.Direct, r.Trial.NoShare = r.Catalog.Direct != nil, r.Catalog.Direct != nil
	if r.Catalog.Attached {
		if err := r.tryCatalog(ctx); err != nil {
			return nil, errors.Join(InterruptedOr(ctx, r.redactError(err)), r.Close())
		}
	}
	return r, nil
}

func (r *Rig) tryCatalog(ctx context.Context) error {
	fitness, err := r.site.TryCatalog(ctx)
	if err != nil {
		return fmt.Errorf("cannot try the catalog on a table: %w", err)
	}
	r.Unfit, r.Trial.NoShare = r.Redact(fitness.Unfit), !fitness.Forks
	if r.Unfit == "" && !fitness.Forks {
		const why = "The catalog cannot register a copy of a table, so each case runs from its start."
		_, _ = fmt.Fprintln(r.status, why)
	}
	return nil
}

// Close removes what the run made on attached services, even after Ctrl-C, and stops the rest.
func (r *Rig) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	err := r.site.Remove(ctx)
	if errors.Is(err, rest.ErrDroppedSoftly) {
		// That is how such a catalog is meant to work, so it does not spoil the run.
		_, _ = fmt.Fprintln(r.status, "icetrial:", err)
		err = nil
	}
	return errors.Join(r.redactError(err), r.Running.Close())
}

// EngineIDs returns the engines as they report themselves.
func (r *Rig) EngineIDs() []string {
	ids := make([]string, len(r.Participants))
	for i, p := range r.Participants {
		ids[i] = p.ID()
	}
	return ids
}

// Header describes the rig, for a new history.
func (r *Rig) Header(profile string, scenarios []*scenario.Scenario) history.Header {
	h := history.Header{Salt: rand.Text(), Run: r.run, Known: known.Encode(r.Known), Scenarios: Describe(scenarios)}
	h.Run.Profile = profile
	for i, p := range r.Participants {
		engine := history.Engine{ID: p.ID(), Name: p.Name, Version: p.Version, Digest: p.Digest, Attached: p.Attached}
		if build := r.Engines[i].Config.Build; build != nil {
			engine.Build = build.Hash
		}
		h.Engines = append(h.Engines, engine)
	}
	service := func(name, version string, attached bool) history.Engine {
		version = cmp.Or(version, "unknown")
		return history.Engine{ID: name + "@" + version, Name: name, Version: version, Attached: attached}
	}
	h.Services = []history.Engine{
		service("catalog", r.Catalog.Version, r.Catalog.Attached),
		service("store", r.Store.Version, r.Store.Attached),
	}
	if r.Catalog.Attached {
		h.Services[0].Digest, h.Services[0].Unfit = r.Catalog.Identity(), r.Unfit
	}
	catalog := "catalog"
	if r.Catalog.Direct != nil {
		catalog = r.options.CatalogType()
		h.Services[0].ID, h.Services[0].StandIn = catalog+"-"+h.Services[0].ID, r.options.Catalog.Service.StandIn
	}
	for i, name := range []string{catalog, "minio"} {
		if started := r.Service(name); started != nil {
			h.Services[i].Digest = started.Digest()
		}
	}
	return h
}

// Describe returns scenarios as a history's header holds them.
func Describe(scenarios []*scenario.Scenario) (described []history.Scenario) {
	for _, s := range scenarios {
		described = append(
			described,
			history.Scenario{Name: s.Name, About: s.About, Tags: s.Tags, File: s.File, Remedy: s.Remedy},
		)
	}
	return described
}

// Record has drive run cases into the recorder, and then closes the rig and the recorder.
// An error means that the run was cut short, or could not be cleaned up.
func (r *Rig) Record(
	ctx context.Context, recorder *history.Recorder, salt string, drive func(trial.Options, *progress.Board) error,
) error {
	options, board := r.Trial, progress.New(r.status)
	options.Recorder, options.Salt = recorder, salt
	var err error
	if r.Unfit == "" {
		err = drive(options, board)
	}
	board.Close()
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted; the results so far are kept")
	}
	closeErr := r.Close()
	end := history.End{Interrupted: err != nil, Seconds: time.Since(r.began).Round(time.Second / 10).Seconds()}
	if recordErr := recorder.Close(end); !errors.Is(err, recordErr) {
		err = errors.Join(err, recordErr)
	}
	return errors.Join(r.redactError(err), closeErr)
}

// RunPlan records cases of a plan in the folder out, closes the rig, and judges the history.
// Given the earlier history of that folder, it runs only the cases that are not finished there.
func (r *Rig) RunPlan(
	ctx context.Context,
	out string,
	header history.Header,
	p *plan.Plan,
	cases []plan.Case,
	earlier *history.History,
) (*Judged, error) {
	header.Plan, header.Planned = p.Digest(), len(cases)
	recorder, err := openRecorder(out, header, earlier)
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	var finished map[string]int
	if earlier != nil {
		header, finished = earlier.Header, judge.Finished(earlier)
	}
	cutShort := r.Record(ctx, recorder, header.Salt, func(options trial.Options, board *progress.Board) error {
		options.Progress = func(done, total int) {
			board.Update("testing", fmt.Sprintf("%d of %d cases", done, total), done == total)
		}
		options.Progress(0, len(cases))
		return trial.New(options).Run(ctx, p, cases, finished)
	})
	h, err := history.Open(out)
	if err != nil {
		return nil, errors.Join(cutShort, err)
	}
	return judgeInto(out, h, cutShort), nil
}

func openRecorder(out string, header history.Header, earlier *history.History) (*history.Recorder, error) {
	if earlier == nil {
		return history.Create(out, header)
	}
	what := earlier.Header.Differs(header)
	if earlier.Header.Run.Shard != header.Run.Shard {
		what = "shards"
	}
	if what != "" {
		return nil, BadInput(fmt.Errorf("cannot resume %s: the %s differ from that run's", out, what))
	}
	return history.Append(out, earlier)
}
