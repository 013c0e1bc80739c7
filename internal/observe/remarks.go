package observe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// remarks adds what the approver should know of a step that passed, such as what it now costs beyond today.
func (t *Table) remarks(passed verdict.Observation, m team.Move, cell *results.Cell, e *history.Event) {
	add := func(seen verdict.Seen, cause, format string, args ...any) {
		o := said(seen, cause, format, args...)
		o.Consumers, o.Example = passed.Consumers, passed.Example
		switch seen {
		case verdict.Worse:
			o.Engine, o.Witness, o.OnCopy = passed.Engine, passed.Witness, passed.OnCopy
		case verdict.Unjudged:
			o.Claims = passed.Claims
		}
		t.Observations = append(t.Observations, o)
	}
	if cell.Flaky {
		const format = "%s's %s is flaky: the engine died or froze once, and did not when it was tried again."
		add(verdict.Remark, "flaky:"+cell.Engine+":"+cell.Operation, format, cell.Engine, cell.Operation)
	} else if e.Job != nil && cell.Detail != "" {
		add(verdict.Remark, "left-out:"+e.Job.File, "%s.", cell.Detail)
	}
	work := cmp.Or(m.Job, m.Engine+"'s "+m.Operation)
	switch e.Turns.FailedOn {
	case vocab.From:
		const format = "The time and memory of %s were not compared, as it failed on v2 when it was repeated."
		add(verdict.Remark, "unmeasured:"+cmp.Or(m.Job, m.Engine), format, work)
	case vocab.To:
		const format = "%s passed on v3, and failed there when it was repeated to measure its time and memory."
		add(verdict.Unjudged, "repeated:"+cmp.Or(m.Job, m.Engine), format, work)
	}
	for _, c := range lists.Where(e.Turns.Changes(), func(c history.Change) bool { return c.Grows }) {
		add(verdict.Worse, strings.ReplaceAll(c.Measure, " ", "-")+":"+cmp.Or(m.Job, m.Engine),
			"The %s of %s grows: %s on v2 and %s on v3, in %d runs each.",
			c.Measure, work, c.V2, c.V3, len(e.Turns.V3))
	}
	// A conflict with a step of the runbook can happen only once.
	ofRunbook := m.Runbook || slices.ContainsFunc(m.Meanwhile, func(m team.Move) bool { return m.Runbook })
	if cell.GetsWorse && !passed.Today && !ofRunbook {
		other := m.Meanwhile[0]
		passed.Consumers = lists.Union(passed.Consumers, t.teamNames(other.Consumers)...)
		add(verdict.Worse, fmt.Sprintf("conflict:%s:%s:%s:%s", m.Engine, m.Operation, other.Engine, other.Operation),
			"%s's %s is refused if %s's %s lands first. Today both commit. The job must be able to run again.",
			m.Engine, m.Operation, other.Engine, other.Operation)
	}
}
