package trial

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// place says which cell of a case a slot is.
type place struct {
	step, part int
	engine     string
}

// taken is a slot with what happened in it.
type taken struct {
	history.Slot
	done *done
	// idle and tainted are the walk's, before this step.
	idle, tainted bool
}

func (t taken) place() place { return place{t.Step, t.Part, t.Engine} }

// walk takes one scenario through its steps.
type walk struct {
	*Runner
	roles vocab.Roles
	// only, if not nil, limits a control or a second try to the steps that lead to these cells.
	only map[place]bool

	// from counts the steps that were taken before this walk, and that left the table as at has it.
	from  int
	at    *state
	slots []taken
	// blockedBy is the event that stopped the case.
	blockedBy int
	// reached is the first step that stopped the case or was not exercised, or 0.
	reached int
	// idle is set once a step was not exercised, and tainted once a write broke a rule.
	idle, tainted bool
	stream        *stream
	redo          bool
	err           error
}

func (w *walk) run(ctx context.Context, s *scenario.Scenario) {
	defer w.endStream(ctx)
	last := len(s.Steps)
	if w.only != nil {
		last = slices.MaxFunc(slices.Collect(maps.Keys(w.only)), func(a, b place) int { return a.step - b.step }).step
	}
	for i, step := range s.Steps[:last] {
		switch n := i + 1; {
		case w.err != nil:
			return
		case step.Operation == "", n <= w.from:
		case w.blockedBy != 0:
			w.block(n, step)
		case vocab.OnStream(step.Operation):
			w.streamStep(ctx, n, step)
		case step.IsWrite():
			w.write(ctx, n, step)
		case step.Operation == scenario.Race:
			w.race(ctx, n, step)
		case step.Job != nil:
			w.job(ctx, s, n)
		case step.InTurns && w.only == nil:
			w.readInTurns(ctx, s, n)
		case step.Operation == scenario.Read:
			w.readAll(ctx, n, step)
		case step.Operation == scenario.Require:
			at := w.at
			// It goes under the last writer, in which equal states differ.
			d := remember(at.next, keyOf(step, at.writer), func() *done { return w.require(ctx, at, step) })
			w.add(ctx, n, 0, step, d)
		default:
			w.annotate(ctx, step)
		}
		if w.reached == 0 && (w.blockedBy != 0 || w.idle) {
			w.reached = i + 1
		}
	}
}

// candidates returns the engine in a step's role, or those that may take a read or a set-up step.
func (w *walk) candidates(step scenario.Step) []*engine {
	if step.Role != "" {
		return []*engine{w.engine(w.roles[step.Role])}
	}
	if len(step.Engines) == 0 {
		return w.engines
	}
	engines := make([]*engine, len(step.Engines))
	for i, id := range step.Engines {
		engines[i] = w.engine(id)
	}
	return engines
}

func (w *walk) add(ctx context.Context, n, part int, step scenario.Step, d *done) {
	w.err = cmp.Or(w.err, d.err)
	if w.err != nil {
		return
	}
	slot := history.Slot{
		Step:      n,
		Part:      part,
		Operation: step.Operation,
		Role:      step.Role,
		Engine:    cmp.Or(d.engine, w.engines[0].ID()),
		Event:     d.id,
	}
	// A replay needs no aftermath, and in a race the held step has yet to land.
	if d.Damaged && d.leftTable() && w.only == nil && part == 0 {
		slot.Aftermath = w.aftermath(ctx, d)
	}
	w.slots = append(w.slots, taken{Slot: slot, done: d, idle: w.idle, tainted: w.tainted})
	w.tainted = w.tainted || (step.IsWrite() && d.Nonconforming)
	w.redo, w.idle = w.redo || d.redo, w.idle || d.Idle
}

// advance moves on to the table that a step left, or stops the case.
func (w *walk) advance(d *done) {
	if d.Stops {
		w.blockedBy = d.id
	} else if d.leftTable() {
		w.at = d.after
	}
}

// write hands a set-up step from one engine to the next until one can do it.
func (w *walk) write(ctx context.Context, n int, step scenario.Step) {
	at := w.at
	var tried []*done
	for _, e := range w.candidates(step) {
		d := rememberStep(at.next, keyOf(step, e.ID()), func() *done {
			return w.work(ctx, e, func() *done { return w.Runner.write(ctx, at, step, e) })
		})
		tried = append(tried, d)
		if !d.Unsupported && !d.Refused {
			break
		}
	}
	// That an engine cannot say a set-up step matters only if no other can.
	able := slices.DeleteFunc(slices.Clone(tried), func(d *done) bool { return d.Unsupported })
	if len(able) == 0 {
		able = tried[:1]
	}
	for _, d := range able {
		w.add(ctx, n, 0, step, d)
	}
	w.advance(able[len(able)-1])
}

func (w *walk) race(ctx context.Context, n int, step scenario.Step) {
	at := w.at
	var others [][]*engine
	for _, part := range step.Parts[1:] {
		others = append(others, w.candidates(part))
	}
	beside := slices.Concat(others...)
	var ids []string
	for _, other := range beside {
		ids = append(ids, other.ID())
	}
	var held *done
	for _, e := range w.candidates(step.Parts[0]) {
		held = rememberStep(at.next, keyOf(step, e.ID(), ids), func() *done {
			race := func() *done { return w.Runner.race(ctx, at.facts, step.Parts, e, others) }
			return w.work(ctx, e, race, beside...)
		})
		if !held.Unsupported {
			break
		}
	}
	w.err, w.redo = held.err, w.redo || held.redo
	for i, d := range held.parts {
		if d != nil {
			w.add(ctx, n, i+1, step.Parts[i+1], d)
			w.advance(d)
		}
	}
	if w.err != nil {
		return
	}
	if held.id != 0 {
		w.add(ctx, n, 0, step.Parts[0], held)
		w.advance(held)
	} else {
		w.blockPart(n, 0, step.Parts[0])
	}
	for i := len(held.parts) + 1; i < len(step.Parts); i++ {
		w.blockPart(n, i, step.Parts[i])
	}
}

func (w *walk) readAll(ctx context.Context, n int, step scenario.Step) {
	engines := w.candidates(step)
	// With default caching, what an engine read earlier is part of the case.
	if w.only != nil && !w.at.cached {
		engines = slices.DeleteFunc(slices.Clone(engines), func(e *engine) bool { return !w.only[place{n, 0, e.ID()}] })
	}
	for _, d := range w.readWith(ctx, w.at, step, engines, false) {
		w.add(ctx, n, 0, step, d)
	}
}

func (w *walk) readWith(ctx context.Context, at *state, step scenario.Step, engines []*engine, damaged bool) []*done {
	reads := make([]*done, len(engines))
	var all sync.WaitGroup
	for i, e := range engines {
		all.Go(func() {
			reads[i] = rememberStep(at.next, keyOf(step, e.ID(), damaged), func() *done {
				return w.work(ctx, e, func() *done { return w.read(ctx, at, step, e, damaged) })
			})
		})
	}
	all.Wait()
	return reads
}

// aftermath asks every engine once to read what a corrupt write left.
func (w *walk) aftermath(ctx context.Context, d *done) []int {
	if d.after.model.Version == 0 {
		return nil
	}
	var ids []int
	step := scenario.Step{Operation: scenario.Read, Query: table.Query{Columns: d.after.model.Columns}}
	for _, read := range w.readWith(ctx, d.after, step, w.engines, true) {
		if read.err == nil {
			ids = append(ids, read.id)
		}
	}
	return ids
}

// annotate takes a mark or a present step, which involve no engine.
func (w *walk) annotate(ctx context.Context, step scenario.Step) {
	at := w.at
	d := remember(at.next, keyOf(step, at.writer), func() *done {
		next := at.facts
		var err error
		switch step.Operation {
		case scenario.Configure:
			next.model, err = next.model.Apply(table.Op{Kind: table.SetProperties, Properties: step.Properties})
			if err == nil {
				next, err = w.fork(ctx, next, step.Properties)
			}
		case scenario.Return:
			next, err = w.goBack(ctx, next)
		case scenario.Mark:
			next.model, next.marks = next.model.Mark(step.Name), next.withMark(step.Name)
		default:
			next.presentation = step.Presentation
			next, err = w.writable(ctx, next)
			if next.own {
				w.present(next)
			}
		}
		return &done{after: newState(next), err: err}
	})
	w.at, w.err = d.after, d.err
}

func (w *walk) block(n int, step scenario.Step) {
	switch step.Operation {
	case scenario.Read, vocab.OwnSQL:
		for _, e := range w.candidates(step) {
			w.slots = append(
				w.slots,
				taken{Slot: history.Slot{Step: n, Operation: step.Operation, Engine: e.ID(), BlockedBy: w.blockedBy}},
			)
		}
	case scenario.Require:
		// Like a require that runs, it goes under the last writer.
		slot := history.Slot{Step: n, Operation: step.Operation, BlockedBy: w.blockedBy}
		for _, earlier := range w.slots {
			if earlier.Operation != scenario.Read {
				slot.Engine = earlier.Engine
			}
		}
		w.slots = append(w.slots, taken{Slot: slot})
	default:
		for i, part := range step.Writes() {
			w.blockPart(n, i, part)
		}
	}
}

func (w *walk) blockPart(n, part int, step scenario.Step) {
	if step.IsWrite() {
		w.slots = append(w.slots, taken{Slot: history.Slot{
			Step:      n,
			Part:      part,
			Operation: step.Operation,
			Role:      step.Role,
			Engine:    w.candidates(step)[0].ID(),
			BlockedBy: w.blockedBy,
		}})
	}
}
