package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/catalog/proxy"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// A team's own SQL has no model, so its twins stand for one: the same job on the table left at v2, and on that table
// compacted. The plain twin runs before the real step and again after it, so that a column which follows the clock
// differs between the two whenever it differs in the step.

// job takes step n, which is a team's own SQL.
func (w *walk) job(ctx context.Context, s *scenario.Scenario, n int) {
	at, step := w.at, s.Steps[n-1]
	e := w.candidates(step)[0]
	d := rememberStep(at.next, keyOf(step, e.ID()), func() *done {
		j := &jobRun{Runner: w.Runner, job: step.Job, engine: e}
		j.event = &history.Event{
			After: at.event, Operation: vocab.OwnSQL, Capability: vocab.OwnSQL, Engine: e.ID(), Table: at.name,
			FormatVersion: at.model.Version, Job: &history.Job{File: step.Job.File},
		}
		began := time.Now()
		if err := j.makeTwins(ctx, w.roles, s, n); err != nil {
			return w.record(ctx, j.event, began, err)
		}
		return w.work(ctx, e, func() *done {
			d, err := j.compare(ctx, at.facts, began)
			if d == nil {
				d = w.record(ctx, j.event, began, err)
			}
			return d
		})
	})
	w.add(ctx, n, 0, step, d)
	w.advance(d)
}

// jobRun is one job on one state of a table, and on its twins.
type jobRun struct {
	*Runner
	job    *scenario.Job
	engine *engine
	event  *history.Event
	// plain is the table left at v2. compacted is nil if that has no deletes, or could not be compacted.
	plain, compacted *state
}

// makeTwins takes the writes before step n again, without the upgrade.
func (j *jobRun) makeTwins(ctx context.Context, roles vocab.Roles, s *scenario.Scenario, n int) (err error) {
	twin, w := s.Control(), &walk{Runner: j.Runner, roles: roles}
	twin.Steps = slices.DeleteFunc(twin.Steps[:n-1], func(step scenario.Step) bool {
		return step.Operation == scenario.Read || step.Operation == scenario.Require
	})
	if w.at, err = j.root(ctx, twin, &j.shared); err != nil {
		return err
	}
	w.run(ctx, twin)
	switch j.plain = w.at; {
	case w.err != nil:
		return w.err
	case w.blockedBy != 0 || w.at.model.Version >= vocab.To:
		return errors.New("the twin on v2 could not be made")
	case j.plain.counts[vocab.PositionDeletes]+j.plain.counts[vocab.EqualityDeletes] == 0:
		return nil
	}
	compact := scenario.Write(table.Op{Kind: table.Compact}, "")
	compact.Engines = j.job.Compactors
	twin.Steps = []scenario.Step{compact}
	// A team that has no engine which compacts does without this twin.
	if w.run(ctx, twin); w.blockedBy == 0 {
		j.compacted = w.at
	}
	return w.err
}

// outcome is what one run of a job gave.
type outcome struct {
	// facts is the table that it ran on, as it was before, and files the same afterwards.
	facts
	files *lake.Table
	call  history.Call
	// results holds the rows of that table, then of each other that the job writes, then of each query.
	results []result
	// unreadable says why the results lack a table.
	unreadable error
}

// send runs the job on a fork of s, and on a fork of each other table that it names.
func (j *jobRun) send(ctx context.Context, s facts, watched func(name string)) (*outcome, error) {
	s, err := j.writable(ctx, s)
	if err != nil {
		return nil, err
	}
	names := map[string]string{j.job.Table: s.name}
	for key, location := range j.job.Others {
		var other facts
		if other.files, err = lake.Load(ctx, j.Site.Store(), location); err == nil {
			other, err = j.fork(ctx, other, nil)
		}
		if err != nil {
			return nil, err
		}
		names[key] = other.name
	}
	watched(s.name)
	o := &outcome{facts: s}
	var answers [][]table.Row
	statements := j.job.Render(names)
	o.call = j.call(
		ctx,
		j.engine,
		s.name,
		j.Timeout*time.Duration(len(statements)),
		func(ctx context.Context) (_ string, err error) {
			scripter, ok := j.engine.Engine.(harness.Scripter)
			if !ok {
				return "", harness.ErrUnsupported
			}
			answers, err = scripter.Script(ctx, j.table(&s, s.model), statements)
			return "-- " + j.job.File, err
		},
	)
	if o.call.Failure != nil {
		return o, nil
	}
	others := slices.DeleteFunc(j.job.Written(), func(key string) bool { return key == j.job.Table })
	for _, key := range append([]string{j.job.Table}, others...) {
		files, rows, err := j.readTable(ctx, names[key], key)
		o.files, o.results, o.unreadable = cmp.Or(o.files, files), append(o.results, rows), cmp.Or(o.unreadable, err)
	}
	for i, rows := range answers {
		o.results = append(o.results, result{name: fmt.Sprint("query ", i+1), rows: rows})
	}
	return o, nil
}

func (j *jobRun) readTable(ctx context.Context, name, key string) (files *lake.Table, r result, err error) {
	r.name = key
	location, err := j.Site.Pointer(ctx, name)
	if err == nil {
		files, err = lake.Load(ctx, j.Site.Store(), location)
	}
	if err == nil {
		r.columns, r.rows, err = scan(ctx, files, lake.ScanOptions{})
	}
	return files, r, err
}

// onTwin returns nil, and notes why, if the job does not work there.
func (j *jobRun) onTwin(ctx context.Context, twin *state) (*outcome, error) {
	o, err := j.send(ctx, twin.facts, func(string) {})
	if err != nil {
		return nil, err
	}
	switch f := o.call.Failure; {
	case f == nil && errors.Is(o.unreadable, lake.ErrUnreadable):
		j.event.Job.Untested = "leaves a table unreadable on v2 as well, so the upgrade is not the cause"
	case f == nil:
		return o, o.unreadable
	case f.Kind == history.Unsupported:
		j.event.Job.Untested = "was not run, as this engine takes no SQL from a team"
	case f.Kind == history.Refusal, f.Kind == history.Harness:
		// A driver takes a syntax error for its own, but here the text is the team's.
		j.event.Job.Untested, j.event.Untested = strings.TrimSuffix(
			"fails on v2 as well, so the upgrade is not the cause: "+f.Class,
			": ",
		), f.Message
	default:
		return nil, fmt.Errorf("on v2, the job ended as %s: %s", f.Kind, f.Message)
	}
	return nil, nil
}

// compare returns nil if the event is yet to be recorded, because the twins leave nothing to hold the step against.
func (j *jobRun) compare(ctx context.Context, at facts, began time.Time) (*done, error) {
	first, err := j.onTwin(ctx, j.plain)
	if first == nil || err != nil {
		return nil, err
	}
	compacted := first
	if j.compacted != nil {
		if compacted, err = j.onTwin(ctx, j.compacted); compacted == nil || err != nil {
			return nil, err
		}
	}
	var watch *proxy.Watch
	actual, err := j.send(ctx, at, func(name string) { watch = j.Proxy.Watch(name) })
	if err != nil {
		return nil, err
	}
	defer watch.Close()
	second, err := j.onTwin(ctx, j.plain)
	if second == nil || err != nil {
		return nil, err
	}
	want, record := first.results, j.event.Job
	if record.LeftOut, record.Untested = markVolatile(want, second.results); record.Untested != "" {
		return nil, nil
	}
	if name, _ := firstDifference(want, compacted.results); name != "" {
		record.Untested = "gives other rows for " + name + " on v2 once the table is compacted, so it depends on the order of rows or meets a fault of v2"
		return nil, nil
	}
	j.event.Table, j.event.Write = actual.name, &history.Write{Call: actual.call}
	rows := want[0].rows
	if actual.call.Failure == nil {
		rows = want[0].reconcile(actual.results[0].rows)
		record.Differs, j.event.Write.Diff = firstDifference(
			want[1:],
			actual.results[1:],
		)
		if actual.unreadable == nil {
			if record.Untested, err = j.provesNothing(ctx, first, actual); err != nil {
				return nil, err
			}
		} else if !errors.Is(
			actual.unreadable,
			lake.ErrUnreadable,
		) {
			return nil, actual.unreadable
		}
	}
	expected := model.Existing(at.model.Version, first.files.Columns(), first.files.PartitionBy(), rows)
	return j.finish(
		ctx,
		&attempt{
			before:  actual.facts,
			engine:  j.engine,
			event:   j.event,
			allowed: []*model.Table{expected},
			began:   began,
		},
		watch.Take(),
	), nil
}

// provesNothing says why the twins would agree even if the engine were wrong, or returns "".
func (j *jobRun) provesNothing(ctx context.Context, twin, actual *outcome) (string, error) {
	if !slices.Contains(j.job.Written(), j.job.Table) {
		return j.readsNothing(ctx, twin)
	}
	before, after := twin.model.Rows, twin.results[0].rows
	removed, changes := len(history.Subtract(before, after)), j.job.RowChanges(j.job.Table)
	switch {
	case removed == 0 && len(changes) > 0:
		return "updates or deletes no row of the copy", nil
	case removed == 0 && len(before) == len(after):
		return "changes no row of the copy", nil
	}
	mergesOnRead := slices.ContainsFunc(
		changes,
		func(kind string) bool { return actual.files.Properties["write."+kind+".mode"] == "merge-on-read" },
	)
	if !mergesOnRead || actual.model.Version < 3 {
		return "", nil
	}
	was, wasErr := actual.facts.files.Layout(ctx)
	is, err := actual.files.Layout(ctx)
	if !slices.ContainsFunc(is.Vectors, func(v vocab.Vector) bool { return !slices.Contains(was.Vectors, v) }) {
		return "leaves no deletion vector, though the table is merge-on-read", errors.Join(wasErr, err)
	}
	return "", nil
}

// readsNothing is provesNothing for a job that only reads the table.
func (j *jobRun) readsNothing(ctx context.Context, twin *outcome) (string, error) {
	for _, r := range twin.results[1:] {
		var before []table.Row
		if location := j.job.Others[r.name]; location != "" {
			files, err := lake.Load(ctx, j.Site.Store(), location)
			if err == nil {
				_, before, err = scan(ctx, files, lake.ScanOptions{})
			}
			if err != nil {
				return "", err
			}
		}
		if len(before) != len(r.rows) || len(history.Subtract(r.rows, before)) > 0 {
			return "", nil
		}
	}
	return "finds no row in the copy", nil
}
