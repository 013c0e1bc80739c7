package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// A team's job has no model, so its twin stands for one: the same job after the same history, with no upgrade. Where
// the two differ, the twin runs again, so that a column which follows the clock differs between those two as well.

// jobStep is a job on one state of a table.
type jobStep struct {
	*Runner
	job    scenario.Job
	engine *engine
	roles  vocab.Roles
	// history holds the writes that led to the state.
	history *scenario.Scenario
	event   *history.Event
}

// untested is the reason why a job's step shows nothing. It holds nothing of the job's text or of a table's values.
type untested string

func (u untested) Error() string { return string(u) }

// job takes step n, which is a team's job. The walk is alone, and has a table of its own.
func (w *walk) job(ctx context.Context, s *scenario.Scenario, n int) {
	at, step, began, before := w.at.facts, s.Steps[n-1], time.Now(), *s
	before.Steps = slices.DeleteFunc(slices.Clone(s.Steps[:n-1]), func(step scenario.Step) bool {
		return step.Operation == scenario.Read || step.Operation == scenario.Require
	})
	j := &jobStep{Runner: w.Runner, job: *step.Job, engine: w.candidates(step)[0], roles: w.roles, history: &before}
	j.event = &history.Event{
		After: at.event, Operation: vocab.OwnSQL, Capability: vocab.OwnSQL, Engine: j.engine.ID(), Table: at.name,
		FormatVersion: at.model.Version, Job: &history.Job{File: step.Job.File},
	}
	after, err := j.make(ctx, at)
	if why := new(untested); errors.As(err, why) {
		j.event.Write, j.event.Job.Untested, err = nil, string(*why), nil
	}
	d := w.record(ctx, j.event, began, err)
	if err == nil && after != nil {
		after.event, after.writer = d.id, j.engine.ID()
		d.after = newState(*after)
	}
	w.err = cmp.Or(w.err, w.Lake.Restore(ctx))
	w.add(ctx, n, 0, step, d)
	w.advance(d)
}

// make fills in the event, and returns the table that the job left, if it is sound.
func (j *jobStep) make(ctx context.Context, at facts) (*facts, error) {
	twin, twinErr := j.onV2(ctx, variant{}, "fails on v2 after the same history")
	if twinErr != nil && (twin == nil || twin.Failure.Kind != history.Refusal) {
		return nil, twinErr
	}
	run, err := (&jobRun{runner: j.Runner, job: j.job, engine: j.engine, own: &at}).run(ctx)
	if err != nil {
		return nil, err
	}
	after, err := j.inspect(ctx, at, run)
	switch {
	case err != nil:
		return nil, err
	case twinErr != nil && run.Failure != nil && run.Failure.Kind == history.Refusal && j.event.Write.Unreadable == "":
		j.event.Untested, j.event.Job.FailsOnV2 = "", true
		return nil, nil
	case twinErr != nil:
		return nil, twinErr
	case after != nil:
		err = j.holdAgainst(ctx, twin, run)
	}
	w, record := j.event.Write, j.event.Job
	switch wrong := after == nil || record.Differs != ""; {
	case err != nil:
	case j.job.Together && wrong:
		err = j.blameOthers(ctx, twin)
	case w.Failure == nil && w.VersionAfter < w.VersionWanted && run.After[j.job.Table] != nil && !j.NeedsLineage:
		record.LastsOnV3, err = j.lastsOnV3(ctx, twin)
	case !wrong:
		if record.Untested, err = provesNothing(ctx, twin, j.job); err == nil && at.model.Version >= vocab.To {
			j.event.Turns, err = j.jobInTurns(ctx, twin, run)
		}
	}
	return after, err
}

// variant says how a further run differs from the job's own.
type variant struct {
	onV3, compacted, together, isTurn bool
	createAs                          string
}

// again makes the history anew, on a table of its own, and runs the job there. It returns nil for a compacted table
// that would be no different, or that none of the team's engines can make.
func (j *jobStep) again(ctx context.Context, v variant) (_ *Run, err error) {
	if err := cmp.Or(j.Restore(ctx), j.Lake.Restore(ctx)); err != nil {
		return nil, err
	}
	s, w := j.history, &walk{Runner: j.Runner, roles: j.roles}
	if !v.onV3 {
		s = s.Control()
	}
	if w.at, err = j.root(ctx, s, nil); err != nil {
		return nil, err
	}
	if w.run(ctx, s); w.err != nil || w.blockedBy != 0 {
		return nil, cmp.Or[error](w.err, untested("could not be given the same table again"))
	}
	if v.compacted {
		compact := scenario.Write(table.Op{Kind: table.Compact}, "")
		compact.Engines, compact.MayIdle = j.job.Compactors, true
		snapshot := w.at.files.CurrentSnapshotID
		w.run(ctx, &scenario.Scenario{Steps: []scenario.Step{compact}})
		if w.err != nil || w.blockedBy != 0 || w.at.files.CurrentSnapshotID == snapshot {
			return nil, w.err
		}
	}
	if v.isTurn {
		if err := j.beforeTurn(ctx, j.engine); err != nil {
			return nil, err
		}
	}
	job, at := j.job, w.at.facts
	job.Together = v.together
	return (&jobRun{runner: j.Runner, job: job, engine: j.engine, own: &at, createAs: v.createAs}).run(ctx)
}

// onV2 returns a twin, after which all files are as they were. If that failed, the error is why, with the reason.
func (j *jobStep) onV2(ctx context.Context, v variant, why string) (*Run, error) {
	run, err := j.again(ctx, v)
	switch {
	case err != nil || run == nil:
		return nil, err
	case run.Failure != nil && (run.Failure.Kind == history.Outage || run.Failure.Kind == history.CatalogError):
		return nil, fmt.Errorf("on v2, the job ended as %s: %s", run.Failure.Kind, run.Failure.Message)
	}
	if err := cmp.Or(j.Restore(ctx), j.Lake.Restore(ctx)); err != nil {
		return nil, err
	}
	if run.Failure != nil {
		j.event.Untested = run.Failure.Message
		return run, untested(why + ": " + run.Why())
	}
	return run, nil
}

// Why says why a run failed, in words that hold nothing of the job's text or of a table's values.
func (run *Run) Why() string {
	switch f := run.Failure; f.Kind {
	case history.Unsupported:
		return "this engine cannot run SQL jobs"
	case history.TimedOut:
		return "it was stopped, as it gave " + f.Message
	case history.Refusal, history.Harness:
		// A driver takes a syntax error for its own, but here the text is the team's.
		return cmp.Or(f.Class, "it ended with an error")
	default:
		return "it ended as " + string(f.Kind)
	}
}

// inspect audits what the job left of the table, before any file is put back. It returns nil if that is not sound.
func (j *jobStep) inspect(ctx context.Context, before facts, run *Run) (*facts, error) {
	w := &history.Write{Call: run.Call, VersionWanted: before.model.Version}
	j.event.Table, j.event.Write = before.name, w
	// The team's catalog is later tried on each kind of these.
	for _, commit := range run.commits {
		w.Commits = append(w.Commits, history.Commit{Status: commit.Status, Request: j.redactJSON(commit.Request)})
	}
	files, after := run.After[j.job.Table], before
	if files == nil {
		w.Changed, w.VersionAfter, j.event.Job.Undoes = true, w.VersionWanted, "drops the table"
		return nil, nil
	}
	var undoes []string
	if files.FormatVersion < w.VersionWanted {
		undoes = append(undoes, fmt.Sprint("leaves the table on v", files.FormatVersion))
	}
	if IsReplaced(before.files, files) && j.NeedsLineage {
		undoes = append(undoes, "replaces the table, so that its rows lose the ids that the team needs")
	}
	j.event.Job.Undoes = strings.Join(undoes, ", and ")
	a, commits := &attempt{before: before, event: j.event}, run.commits
	if after.name = run.names[j.job.Table]; after.name != before.name {
		a.before, commits = facts{model: nothing}, nil
	}
	err := j.look(lake.WithStatCache(ctx), a, &after, commits)
	if err == nil && w.Failure == nil {
		after.origin = after.files
		after.model, err = modelOf(ctx, after.files, before.model.Base != nil)
	}
	switch {
	case errors.Is(err, lake.ErrUnreadable):
		w.Unreadable = clip(err.Error(), maxMessage)
		return nil, j.health.probe(ctx, j.Site)
	case err != nil || w.Failure != nil || w.VersionAfter < w.VersionWanted:
		return nil, err
	}
	return &after, nil
}

// IsReplaced reports whether a table has begun its history anew.
func IsReplaced(before, after *lake.Table) bool {
	return before.UUID != after.UUID ||
		before.CurrentSnapshotID != 0 && slices.ContainsFunc(NewSnapshots(before, after),
			func(s *lake.Snapshot) bool { return !s.ParentID.Set })
}

// modelOf reads a table for the later readers to be held to. Its rows have been held to the twin's.
func modelOf(ctx context.Context, files *lake.Table, large bool) (*model.Table, error) {
	d, err := files.Digest(ctx, lake.ScanOptions{})
	if large || d.Count*int64(len(files.Columns())) > fewValues {
		return model.Existing(files.FormatVersion, files.Columns(), files.PartitionBy(), nil).OnBase("", nil), err
	}
	_, rows, err := scan(ctx, files, lake.ScanOptions{})
	return model.Existing(files.FormatVersion, files.Columns(), files.PartitionBy(), rows), err
}

// differs compares a run with the twin, apart from what is known to be volatile.
func (j *jobStep) differs(ctx context.Context, twin, run *Run) (difference, error) {
	own, kind := j.job.Table, j.job.Kind
	d, err := j.compare(ctx, twin.results(own, kind), run.results(own, kind), j.volatile[j.job.Job])
	if errors.Is(err, lake.ErrUnreadable) {
		// The twin may have left it so, or the run, which only the twin's own comparison tells.
		return difference{name: "a table that it leaves unreadable"}, nil
	}
	return d, err
}

// holdAgainst records how a run differs from its twin, unless the twin's own results are not steady.
func (j *jobStep) holdAgainst(ctx context.Context, twin, run *Run) error {
	d, err := j.differs(ctx, twin, run)
	if err == nil && d.name != "" {
		if err = j.checkSteady(ctx, twin); err == nil {
			d, err = j.differs(ctx, twin, run)
		}
	}
	if err == nil && d.name != "" {
		err = j.checkOrder(ctx, twin)
	}
	if err != nil {
		return err
	}
	w, own := j.event.Write, j.job.Table
	j.event.Job.LeftOut, j.event.Job.Differs, w.Diff = j.volatile[j.job.Job], d.name, d.diff
	steady := func(name string) bool { return !slices.Contains(j.event.Job.LeftOut, name) }
	w.Files, w.Model = new(history.Witness), make([]history.Witness, 1)
	for into, of := range map[*history.Witness]*Run{&w.Model[0]: twin, w.Files: run} {
		if files := of.After[own]; files != nil && err == nil {
			*into, err = j.witnessOf(ctx, result{name: own, files: files}, steady)
		}
	}
	if err == nil && !w.Changed {
		w.Before = *w.Files
	}
	return err
}

// checkSteady learns what differs between two runs on v2.
func (j *jobStep) checkSteady(ctx context.Context, twin *Run) error {
	const unsteady = "gives other rows each time that it runs on v2"
	second, err := j.onV2(ctx, variant{}, "does not always work on v2")
	if err != nil {
		return err
	}
	own, kind := j.job.Table, j.job.Kind
	volatile, comparable, err := j.volatileIn(ctx, twin.results(own, kind), second.results(own, kind))
	switch {
	case errors.Is(err, lake.ErrUnreadable):
		return untested("leaves a table unreadable on v2 as well, so the upgrade is not the cause")
	case err == nil && !comparable:
		return untested(unsteady)
	}
	j.volatile[j.job.Job] = volatile
	return err
}

// checkOrder finds a job whose results change with how the same rows are laid out in files.
func (j *jobStep) checkOrder(ctx context.Context, twin *Run) error {
	compacted, err := j.onV2(ctx, variant{compacted: true}, "fails on v2 once the table is compacted")
	if compacted == nil || err != nil {
		return err
	}
	d, err := j.differs(ctx, twin, compacted)
	if d.name != "" {
		return untested("gives other rows for " + d.name +
			" on v2 once the table is compacted, so it depends on the order of rows or meets a fault of v2")
	}
	return err
}

// blameOthers keeps a table from being charged with what the upgrade of the others does by itself.
func (j *jobStep) blameOthers(ctx context.Context, twin *Run) error {
	const why = "cannot be tried with all its tables on v3, as it goes wrong with only the others there"
	others, err := j.onV2(ctx, variant{together: true}, why)
	if err != nil {
		return err
	}
	d, err := j.differs(ctx, twin, others)
	if d.name != "" {
		return untested(why)
	}
	return err
}

// lastsOnV3 tries whether a job that puts the table back on v2 would do right if it created its tables on v3.
func (j *jobStep) lastsOnV3(ctx context.Context, twin *Run) (bool, error) {
	run, err := j.again(ctx, variant{onV3: true, createAs: strconv.Itoa(vocab.To)})
	if err != nil || run.Failure != nil || run.After[j.job.Table] == nil {
		return false, err
	}
	d, err := j.differs(ctx, twin, run)
	if err == nil && d.name != "" && j.checkSteady(ctx, twin) == nil {
		d, err = j.differs(ctx, twin, run)
	}
	return d.name == "" && run.After[j.job.Table].FormatVersion >= vocab.To, err
}
