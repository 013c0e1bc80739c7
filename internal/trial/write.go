package trial

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/catalog/proxy"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lake/parquet"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/store"
	"github.com/icetrial/icetrial/internal/vocab"
)

// done is a step that has run. Its event is kept only if it failed, so that memory follows the failures.
type done struct {
	history.Effect
	id     int
	engine string
	failed *history.Event
	// after is the table that a write left. It is nil if the table cannot be told.
	after *state
	// redo is set when another case disturbed this step, so that it needs a table of its own.
	redo bool
	// parts are the steps that landed during a race.
	parts []*done
	// err means that the run is ending, and nothing was recorded.
	err error
}

func (d *done) leftTable() bool { return d.after != nil && d.after.files != nil }

func (r *Runner) record(ctx context.Context, e *history.Event, began time.Time, trouble error) *done {
	if ctx.Err() != nil {
		return &done{err: context.Cause(ctx)}
	}
	e.Millis = time.Since(began).Milliseconds()
	if trouble != nil {
		e.Trouble = clip(r.Redact(trouble.Error()), maxMessage)
	}
	err := r.Recorder.Event(e)
	if r.Stepped != nil {
		r.Stepped()
	}
	d := &done{Effect: r.Judge.Effect(e), id: e.ID, engine: e.Engine, err: err}
	d.redo = errors.Is(trouble, errSharedFiles)
	if d.Failed {
		d.failed = e
	}
	return d
}

// attempt is one write on its way.
type attempt struct {
	before facts
	op     table.Op
	engine *engine
	event  *history.Event
	// allowed holds the models that the table may match afterwards. The first is the plain reading.
	allowed []*model.Table
	// listing is the table's folder before a step that removes files without a commit.
	listing  []string
	began    time.Time
	parallel bool
}

// write makes one change to a table that holds s.
func (r *Runner) write(ctx context.Context, s *state, step scenario.Step, e *engine) *done {
	target, err := r.writable(ctx, s.facts)
	a := r.prepare(target, step.Op, e)
	a.event.MayIdle, a.parallel = step.MayIdle, step.Parallel
	if err != nil {
		return r.record(ctx, a.event, a.began, err)
	}
	watch := r.Proxy.Watch(target.name)
	defer watch.Close()
	d := r.writeInPlace(ctx, a, watch)
	s.joinEqual(a, d)
	return d
}

func (r *Runner) writeInPlace(ctx context.Context, a *attempt, watch *proxy.Watch) *done {
	if a.event.Untested != "" {
		a.event.Write = nil
		return r.record(ctx, a.event, a.began, nil)
	}
	if err := r.send(ctx, a, r.Timeout); err != nil {
		return r.record(ctx, a.event, a.began, err)
	}
	commits := watch.Take()
	// An engine that kept the table from an earlier step may rightly have its commit turned down.
	a.event.Write.Raced = a.before.cached && slices.ContainsFunc(commits, func(c proxy.Commit) bool {
		return c.Status == http.StatusConflict || c.Status == http.StatusBadRequest
	})
	return r.finish(ctx, a, commits)
}

func (r *Runner) prepare(before facts, op table.Op, e *engine) *attempt {
	a := &attempt{before: before, op: op, engine: e, began: time.Now(), event: &history.Event{
		After:         before.event,
		Operation:     string(op.Kind),
		Capability:    string(op.Kind),
		Engine:        e.ID(),
		Table:         before.name,
		FormatVersion: before.model.Version,
		Forbidden:     before.tooNew(),
		Untested:      before.unproxied(e),
		Write:         &history.Write{},
	}}
	if op.Kind == table.Create {
		a.event.FormatVersion = op.FormatVersion
	}
	next, err := r.apply(before.model, op)
	if forbidden := new(model.Forbidden); errors.As(err, &forbidden) {
		a.event.Forbidden = forbidden.Reason
	} else if err != nil {
		// The loader played one order of each race, and another may have come about.
		a.event.Untested = "the step makes no sense on the table as it is now: " + err.Error()
	}
	if a.event.Forbidden != "" {
		a.event.Capability = vocab.RefuseForbidden
	}
	if err != nil || a.event.Forbidden != "" {
		next = before.model
	}
	a.allowed = []*model.Table{next}
	return a
}

type applied struct {
	from *model.Table
	op   string
}

// apply gives the same model to every engine that takes the same step, so large tables are held once.
func (r *Runner) apply(from *model.Table, op table.Op) (*model.Table, error) {
	return rememberBoth(&r.models, applied{from, keyOf(op)}, func() (*model.Table, error) { return from.Apply(op) })
}

// send puts the operation to the engine, once.
func (r *Runner) send(ctx context.Context, a *attempt, limit time.Duration) error {
	op, t := a.op, r.table(&a.before, a.before.model)
	t.Parallel = t.Parallel || a.parallel
	switch op.Kind {
	case table.Create:
		t.Columns, t.PartitionBy, op.Columns, op.PartitionBy = op.Columns, op.PartitionBy, nil, nil
	case table.Branch, table.Tag:
		op.Snapshot = a.before.files.CurrentSnapshotID
	case table.FastForward, table.CherryPick:
		op.Snapshot = a.before.files.Refs[op.Name].SnapshotID
	case table.AddFiles:
		op.Path = t.Location + "/added-" + uuid.NewString() + "/rows.parquet"
		data, err := parquet.EncodePlain(op.Columns, op.Rows)
		if err == nil {
			err = r.Site.Put(ctx, op.Path, data)
		}
		if err != nil {
			return err
		}
		op.Columns, op.Rows = nil, nil
	case table.Rollback:
		op.Snapshot, op.Name = a.before.marks[op.Name], ""
		if op.Snapshot == 0 {
			return errors.New("the table had no snapshot at that mark")
		}
	case table.RewritePath:
		op = a.withNewPath(t)
	case table.RemoveOrphans:
		// Without an orphan to find, the step would prove nothing.
		err := r.Site.Put(ctx, t.Location+"/data/orphan.parquet", []byte("orphan"))
		if err == nil {
			a.listing, err = r.list(ctx, t.Location)
		}
		if err != nil {
			return err
		}
	}
	a.event.Write.Call = r.call(ctx, a.engine, t.Name, limit, func(ctx context.Context) (string, error) {
		return a.engine.Engine.Write(ctx, t, op)
	})
	r.keepRequest(&a.event.Write.Call, op)
	return nil
}

func (r *Runner) list(ctx context.Context, location string) ([]string, error) {
	var files []string
	err := r.Site.Store().List(ctx, location+"/", func(info store.Info) error {
		files = append(files, info.URI)
		return nil
	})
	return files, err
}

// finish looks at the table after a write, and records the event.
func (r *Runner) finish(ctx context.Context, a *attempt, commits []proxy.Commit) *done {
	w := a.event.Write
	for _, commit := range commits {
		w.Commits = append(w.Commits, history.Commit{Status: commit.Status, Request: r.redactJSON(commit.Request)})
	}
	after := a.before
	var err error
	if w.Failure == nil || w.Failure.Kind != history.Unsupported {
		// The step's fate is in the files, so wait out an outage before looking.
		if err = r.health.wait(ctx, r.Site); err == nil {
			after, err = r.inspect(ctx, a, commits)
		}
	}
	cleanRefusal := err == nil && w.Failure != nil && w.Failure.Kind == history.Refusal && !w.Changed
	if cleanRefusal && a.before.cached && a.engine.direct && a.event.Forbidden == "" {
		a.event.Write = nil
		a.event.Untested = "without the proxy, icetrial cannot tell whether the engine's cached table was out of date: " + w.Failure.Message
	}
	d := r.record(ctx, a.event, a.began, err)
	if err == nil {
		after.event, after.writer = d.id, a.engine.ID()
		if a.op.Kind == table.Upgrade && a.before.model.Version < 3 {
			after.beforeUpgrade = &a.before
		}
		d.after = newState(after)
	}
	return d
}
