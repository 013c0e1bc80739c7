package observe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
)

// see says what a cell shows by itself.
func see(cell *results.Cell, e *history.Event, m team.Move) verdict.Seen {
	switch outcome := cell.Outcome; {
	case e == nil:
		return verdict.Unjudged
	case outcome == results.OK && e.MayIdle && e.Write != nil && !e.Write.Changed && !m.Runbook:
		return verdict.Needless
	case outcome == results.OK:
		return verdict.Right
	case outcome == results.Nonconforming:
		return verdict.Irregular
	case outcome.Silent():
		return verdict.Damaged
	case outcome.Fails() && m.Need != "":
		// No job does this today, so nothing stops working. Another form may yet bring the need about.
		return verdict.Idle
	case outcome.Fails():
		return verdict.Refused
	case outcome == results.Unsupported && !e.BeyondAdapter():
		return verdict.Unsayable
	case outcome == results.NotExercised && m.Cached:
		return verdict.Needless
	case outcome == results.NotExercised && (e.Job == nil || e.Write != nil):
		return verdict.Idle
	}
	return verdict.Unjudged
}

// observe adds what each cell of a trial shows. A history that had to run again may also fail in an earlier step.
func (t *Table) observe(trial *Trial) {
	history := trial.History()
	explained := slices.ContainsFunc(trial.Steps, func(c results.Cell) bool {
		return c.Outcome != results.Blocked && c.Outcome != results.OK && c.Outcome != results.Nonconforming
	})
	for i := range trial.All {
		cell := &trial.All[i]
		at := slices.IndexFunc(history, func(step *Trial) bool { return cell.Step <= step.Last })
		harms := cell.Outcome.Fails() && cell.Outcome != results.Nonconforming
		isOwn := at == len(history)-1
		if at < 0 || !isOwn && !harms || cell.Outcome == results.Blocked && explained ||
			besideStream(trial.Move, cell) {
			continue
		}
		t.observeCell(history[:at+1], cell, trial)
	}
}

func (t *Table) observeCell(history []*Trial, cell *results.Cell, in *Trial) {
	trial := history[len(history)-1]
	m := trial.Move
	if cell.Part > 0 && cell.Part <= len(m.Meanwhile) {
		m = m.Meanwhile[cell.Part-1]
	}
	e := t.History.Events[cell.Event]
	if cell.Engine != m.Engine {
		e = nil // our own catalog is to blame
	}
	o := verdict.Observation{Seen: see(cell, e, m), Today: trial.Today, Form: fmt.Sprint(m.Form, len(m.Meanwhile) > 0)}
	o.Item = verdict.Item{
		Consumers: t.teamNames(m.Consumers), Engine: cell.Engine, Example: cell.ID, Scenarios: []string{in.Name},
		OnCopy: in.OnCopy(), Cause: fmt.Sprintf("%s:%s:%s", m.Engine, m.Operation, cell.Outcome),
	}
	// The claim about the catalog goes by the trials on made-up rows.
	if trial.Size != record.MadeUp {
		o.Claims = claimsOf(m)
	}
	if m.Need != "" {
		o.Form, o.Cause = m.Need, "need:"+m.Need
	}
	for _, step := range history {
		o.Witness, o.Unneeded = append(o.Witness, t.witness(step.Move)), append(o.Unneeded, t.unneeded(step.Move)...)
	}
	switch o.Seen {
	case verdict.Right:
		for _, name := range o.Consumers {
			t.Passed[name]++
		}
		t.remarks(o, m, cell, e)
	case verdict.Irregular, verdict.Refused, verdict.Damaged:
		// The runbook's own steps are not made today, so no control excuses them.
		o.Shared = (!m.Runbook || m.Need != "") && judge.FailsToday(t.History, cell) ||
			o.Seen == verdict.Refused && e.Job != nil && e.Job.FailsOnV2
		if o.Seen == verdict.Refused && cell.OnV2.Silent() && !m.Runbook {
			t.harmToday(o, history, m, judge.Control(t.History, cell))
		}
		t.name(&o, history, m, cell)
		t.asStandIn(&o, m, cell)
	case verdict.Unjudged, verdict.Idle:
		if m.Job != "" {
			o.Cause = claimsOf(m)[0]
		} else if m.Need == "" {
			o.Cause += ":" + m.Form
		}
	}
	t.Observations = append(t.Observations, o)
}

// harmToday adds the silent harm that the control of a refused step did, since a table that stays on v2 keeps it.
func (t *Table) harmToday(refused verdict.Observation, history []*Trial, m team.Move, control results.Cell) {
	o := said(verdict.Damaged, "", "%s (%s).", judge.Summary(&control), cmp.Or(m.Form, m.Operation))
	o.Today, o.Consumers, o.Engine = true, refused.Consumers, refused.Engine
	o.Witness = lists.Where(refused.Witness, func(m verdict.Move) bool { return m.Consumer != verdict.Runbook })
	t.name(&o, history, m, &control)
	t.ofControls = append(t.ofControls, o)
}

func (t *Table) witness(m team.Move) verdict.Move {
	w := verdict.Move{
		Consumer: verdict.Runbook, Engine: m.Engine, Operation: m.Operation, Form: m.Form, Need: m.Need,
		Choice: m.Avoidable(), Cached: m.Cached,
	}
	if !m.Runbook && len(m.Consumers) > 0 {
		w.Consumer = t.TeamName(m.Consumers[0])
	}
	for _, other := range m.Meanwhile {
		w.Meanwhile = append(w.Meanwhile, t.witness(other))
	}
	return w
}
