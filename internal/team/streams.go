package team

import (
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// The forms of a stream's move. Each says what becomes of the stream while the runbook's steps are made.
const (
	Stopped = "stopped"
	Running = "running"
	// Killed streams have a commit that has not landed, and Unanswered ones a commit of which they have not heard.
	Killed     = "killed"
	Unanswered = "killed-unanswered"
)

// RunbookForm returns the form in which the runbook takes a consumer's stream through the upgrade.
func RunbookForm(c inventory.Consumer) string {
	if c.KeepsRunning {
		return Running
	}
	return Stopped
}

// Streams returns the moves that take each declared stream from today's table through all of the runbook's steps:
// those that the runbook asks for, and the others, which only give advice.
func (t *Team) Streams() (asked, others []Move) {
	for _, c := range t.Consumers {
		for _, work := range c.Streamed() {
			does, forms := inventory.StreamFor(work), []string{Stopped, Killed, Unanswered}
			switch does {
			case "":
				continue
			case vocab.Read:
				forms = forms[:2]
			}
			asked = joined(asked, t.streamMove(c, does, RunbookForm(c)))
			for _, name := range forms {
				others = joined(others, t.streamMove(c, does, name))
			}
		}
	}
	isAsked := func(m Move) bool { return slices.ContainsFunc(asked, func(a Move) bool { return a.ID() == m.ID() }) }
	return asked, slices.DeleteFunc(others, isAsked)
}

func (t *Team) streamMove(c inventory.Consumer, does, name string) Move {
	m := t.move(c, vocab.Stream, form{name: name, plan: func(d *draft) []scenario.Step {
		if does == vocab.Read {
			return t.readingStream(d, name)
		}
		return t.writingStream(d, does, name)
	}})
	m.Stream, m.Stages = does, len(t.Steps())
	return m
}

func (t *Team) runbookSteps(d *draft) (steps []scenario.Step) {
	for _, m := range t.Runbook() {
		steps = append(steps, d.steps(m)...)
	}
	return steps
}

// writingStream commits three batches. Each of a merge's changes a row of the first, whose file so takes a delete
// before the upgrade and another after it.
func (t *Team) writingStream(d *draft, does, name string) []scenario.Step {
	s, first := scenario.Stream{Does: does, Columns: d.model.Columns}, d.madeUp(newRows)
	merges := does == string(table.Merge)
	if first == nil || merges && len(d.key.fields) == 0 {
		return nil
	}
	batch := func(changes int) []table.Row {
		if !merges {
			return d.madeUp(2)
		}
		return append(d.changed(first[changes:changes+1]), d.madeUp(1)...)
	}
	if merges {
		s.Key = d.withPartitionSources(d.key.fields)
	}
	steps := []scenario.Step{s.Step(vocab.StartStream, nil, ""), s.Step(vocab.FeedStream, first, "")}
	switch second := batch(0); name {
	case Running:
		steps = append(steps, s.Step(vocab.FeedStream, second, ""))
	case Stopped:
		steps = append(steps, s.Step(vocab.StopStream, second, scenario.Slow))
	case Killed:
		steps = append(steps, s.Step(vocab.KillStream, second, scenario.Dropped))
	case Unanswered:
		steps = append(steps, s.Step(vocab.KillStream, second, scenario.Unanswered))
	}
	steps = append(steps, t.runbookSteps(d)...)
	if name != Running {
		steps = append(steps, s.Step(vocab.ResumeStream, nil, ""))
	}
	return append(steps, s.Step(vocab.FeedStream, batch(1), ""))
}

// readingStream follows appends from before, during and after the pause. A consumer that inserts makes them, or else
// the upgrader.
func (t *Team) readingStream(d *draft, name string) []scenario.Step {
	s, writer := scenario.Stream{Does: vocab.Read, Columns: d.model.Columns}, t.Upgrader()
	if inserters := t.Who(string(table.Insert)); len(inserters) > 0 {
		writer = inserters[0]
	}
	appends := t.move(writer, string(table.Insert), form{plan: func(d *draft) []scenario.Step {
		return d.insert(d.madeUp(2))
	}})
	only := func(kind table.OpKind) []scenario.Step { return []scenario.Step{s.Step(kind, nil, "")} }
	var pause, resume []scenario.Step
	switch name {
	case Stopped:
		pause, resume = only(vocab.StopStream), only(vocab.ResumeStream)
	case Killed:
		pause, resume = only(vocab.KillStream), only(vocab.ResumeStream)
	}
	read := []scenario.Step{s.Read()}
	// The first append gives an empty table a snapshot to start from.
	return slices.Concat(d.steps(appends), only(vocab.StartStream), d.steps(appends), read, pause, d.steps(appends),
		t.runbookSteps(d), resume, d.steps(appends), read)
}
