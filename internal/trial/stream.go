package trial

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/catalog/proxy"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// stream is a case's stream. Such a case has its table to itself, so this can change in place.
type stream struct {
	engine *engine
	table  table.Table
	// op has what the stream does, its columns and its key.
	op table.Op
	// generation is that of the engine in which the stream's state is saved.
	generation int
	// late is a commit that has yet to reach the catalog.
	late *proxy.Cut
}

// grace is how long a commit stays with the proxy once its stream has been told to end. An engine may not be able to
// end a job that waits for an answer.
const grace = 300 * time.Millisecond

var errStateGone = errors.New("the engine was restarted, and the stream's saved state went with it")

// streamStep makes one step of a stream, and then looks at the table as after any write.
func (w *walk) streamStep(ctx context.Context, n int, step scenario.Step) {
	e := w.candidates(step)[0]
	d := w.work(ctx, e, func() *done {
		a := w.prepare(w.at.facts, step.Op, e)
		a.event.Capability = vocab.Stream
		if why := e.bypassesProxy(); why != "" {
			a.event.Untested = why + ", which a stream's steps need"
		}
		if a.event.Untested != "" {
			a.event.Write = nil
			return w.record(ctx, a.event, a.began, nil)
		}
		generation, _ := e.generation()
		if step.Op.Kind == vocab.StartStream {
			w.stream = &stream{
				engine:     e,
				table:      w.table(&a.before, a.before.model),
				op:         step.Op,
				generation: generation,
			}
		}
		if generation != w.stream.generation {
			return w.record(ctx, a.event, a.began, errStateGone)
		}
		watch := w.Proxy.Watch(a.before.name)
		defer watch.Close()
		a.event.Write.Call = w.call(ctx, e, a.before.name, 2*w.Timeout, func(ctx context.Context) (string, error) {
			said, err := w.stream.take(ctx, watch, step)
			return strings.Join(slices.DeleteFunc(said, func(text string) bool { return text == "" }), ";\n"), err
		})
		d := w.finish(ctx, a, watch.Take())
		if step.Op.Kind == vocab.StartStream && d.leftTable() {
			d.after.marks = d.after.withMark(vocab.StreamStart)
		}
		return d
	})
	w.add(ctx, n, 0, step, d)
	w.advance(d)
}

// endStream leaves no job running once its case is over.
func (w *walk) endStream(ctx context.Context) {
	if w.stream != nil {
		ctx, cancel := context.WithTimeout(ctx, w.Timeout)
		defer cancel()
		_ = w.stream.send(ctx, vocab.KillStream, nil) // it may never have started
	}
}

// answer is how one call to a stream's engine ended.
type answer struct {
	statement string
	err       error
}

func (s *stream) send(ctx context.Context, kind table.OpKind, rows []table.Row) (a answer) {
	op := s.op
	op.Kind, op.Rows = kind, rows
	a.statement, a.err = s.engine.Engine.Write(ctx, s.table, op)
	return a
}

func (s *stream) begin(ctx context.Context, kind table.OpKind, rows []table.Row) <-chan answer {
	ended := make(chan answer, 1)
	go func() { ended <- s.send(ctx, kind, rows) }()
	return ended
}

// take makes a step, and returns what the engine and the proxy did, in order.
func (s *stream) take(ctx context.Context, watch *proxy.Watch, step scenario.Step) ([]string, error) {
	var rows []table.Row
	switch kind := step.Op.Kind; {
	case step.Pending != nil:
		return s.disturb(ctx, watch, kind, *step.Pending)
	case kind == vocab.ResumeStream && s.late != nil:
		return s.resumeBehindLateCommit(ctx, watch)
	case kind == vocab.FeedStream:
		// The rows of a resume are for the model. The engine must find them by itself.
		rows = step.Op.Rows
	}
	a := s.send(ctx, step.Op.Kind, rows)
	return []string{a.statement}, a.err
}

// disturb feeds a batch, and acts while its commit is with the proxy.
func (s *stream) disturb(
	ctx context.Context, watch *proxy.Watch, kind table.OpKind, batch scenario.Pending,
) ([]string, error) {
	var cut *proxy.Cut
	var caught chan struct{}
	var letGo func()
	if batch.Fate == scenario.Slow {
		hold := watch.HoldNext()
		caught, letGo = hold.Caught, hold.Release
	} else {
		cut = watch.CutAtNext()
		caught, letGo = cut.Caught, cut.Answer
		defer cut.End()
	}
	defer letGo()
	feeding := s.begin(ctx, vocab.FeedStream, batch.Rows)
	select {
	case <-caught:
	case fed := <-feeding:
		return []string{fed.statement}, cmp.Or(fed.err, errors.New("the stream sent no commit to intercept"))
	}
	switch batch.Fate {
	case scenario.Unanswered:
		cut.Land(ctx, watch)
	case scenario.Late:
		s.late = cut
	}
	fate := "-- At the catalog, that commit is " + string(batch.Fate)
	if kind == vocab.FeedStream {
		cut.End()
		return s.restartIfFailed(ctx, <-feeding, fate)
	}
	defer time.AfterFunc(grace, letGo).Stop()
	ended := s.send(ctx, kind, nil)
	letGo()
	// The feed ends in whatever way the engine reports a job that was ended under it.
	return []string{(<-feeding).statement, fate, ended.statement}, ended.err
}

// restartIfFailed does what a supervisor would. A job may fail over a commit that got no answer, or may go on.
func (s *stream) restartIfFailed(ctx context.Context, fed answer, fate string) ([]string, error) {
	said := []string{fed.statement, fate}
	if fed.err == nil {
		return said, nil
	}
	for _, kind := range []table.OpKind{vocab.KillStream, vocab.ResumeStream} {
		a := s.send(ctx, kind, nil)
		said = append(said, a.statement)
		if a.err != nil {
			return said, a.err
		}
	}
	return said, nil
}

// resumeBehindLateCommit lands the old job's commit after the new job has looked for it, and before that commits.
func (s *stream) resumeBehindLateCommit(ctx context.Context, watch *proxy.Watch) ([]string, error) {
	late, hold := s.late, watch.HoldNext()
	s.late = nil
	defer hold.Release()
	resuming := s.begin(ctx, vocab.ResumeStream, nil)
	select {
	case a := <-resuming:
		return []string{a.statement}, a.err
	case <-hold.Caught:
	}
	late.Land(ctx, watch)
	hold.Release()
	a := <-resuming
	return []string{a.statement, "-- The late commit reaches the catalog just before the first of this job"}, a.err
}
