package trial

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// usage measures what an engine takes for work that runs alone.
func (r *Runner) usage(e *engine, work func()) (u history.Usage) {
	began, ended := time.Now(), make(chan time.Duration)
	go func() {
		work()
		ended <- time.Since(began)
	}()
	for tick := time.Tick(50 * time.Millisecond); u.Millis == 0; {
		select {
		case took := <-ended:
			u.Millis = max(took.Milliseconds(), 1)
		case <-tick:
		}
		if r.Resident != nil {
			u.MB = max(u.MB, r.Resident(e.ID())>>20)
		}
	}
	return u
}

// errNoUsage ends the turns. A run that fails has no usage to compare.
var errNoUsage = errors.New("a run failed")

// inTurns adds runs on v2 and on v3 by turns, for as long as they stay apart.
func inTurns(t history.Turns, run func(onV3 bool) (history.Usage, error)) (history.Turns, error) {
	for len(t.V3) == 0 || len(t.Apart()) > 0 && len(t.V3) < history.SureTurns {
		var onV3 history.Usage
		version := vocab.From
		onV2, err := run(false)
		if err == nil {
			version = vocab.To
			onV3, err = run(true)
		}
		if errors.Is(err, errNoUsage) {
			t.FailedOn = version
			break
		} else if err != nil {
			return t, err
		}
		t.V2, t.V3 = append(t.V2, onV2), append(t.V3, onV3)
	}
	return t, nil
}

// beforeTurn starts the engine anew for a large table, since one that has grown for earlier work keeps that memory.
func (r *Runner) beforeTurn(ctx context.Context, e *engine) error {
	if !r.Large || e.Restart == nil {
		return nil
	}
	return e.Restart(ctx)
}

// spareTurns bounds the further pairs of runs that one job gets, over all its states and tables.
const spareTurns = 2 * history.SureTurns

// jobInTurns starts from the runs that have been made, so that most jobs on a small table need no other.
func (j *jobStep) jobInTurns(ctx context.Context, twin, run *Run) (t history.Turns, _ error) {
	if !j.Large {
		t = history.Turns{V2: []history.Usage{twin.usage}, V3: []history.Usage{run.usage}}
	}
	if j.turnsTaken[j.job.Job]+history.SureTurns > spareTurns {
		return t, nil
	}
	return inTurns(t, func(onV3 bool) (history.Usage, error) {
		if onV3 {
			j.turnsTaken[j.job.Job]++
		}
		again, err := j.again(ctx, variant{onV3: onV3, together: onV3 && j.job.Together, isTurn: true})
		switch {
		case errors.As(err, new(untested)), err == nil && again.Failure != nil:
			return history.Usage{}, errNoUsage
		case err != nil:
			return history.Usage{}, err
		}
		return again.usage, nil
	})
}

// readInTurns takes step n, a read. If that is right, it is measured against the same read after the same history with
// no upgrade. Nothing else may run meanwhile.
func (w *walk) readInTurns(ctx context.Context, s *scenario.Scenario, n int) {
	step, before := s.Steps[n-1], *s
	before.Steps = s.Steps[:n-1]
	e, control := w.candidates(step)[0], w.walk(ctx, before.Control(), w.roles, &w.shared, nil)
	if w.err = control.err; w.err != nil {
		return
	}
	began, q := time.Now(), step.Query
	if fingerprint.Of(e.Engine) != nil {
		q.Buckets = bucketsFor(0, len(q.Columns))
	}
	event, err := w.askRead(ctx, w.at, step, e, false)
	if err == nil && control.blockedBy == 0 && !w.Judge.Effect(event).Failed {
		event.Turns, err = inTurns(history.Turns{}, func(onV3 bool) (history.Usage, error) {
			at, err := map[bool]*state{false: control.at, true: w.at}[onV3], w.beforeTurn(ctx, e)
			used := w.usage(e, func() {
				if call, _ := w.ask(ctx, e, w.table(&at.facts, at.model), q); call.Failure != nil {
					err = cmp.Or(err, errNoUsage)
				}
			})
			return used, err
		})
	}
	w.add(ctx, n, 0, step, w.record(ctx, event, began, err))
}
