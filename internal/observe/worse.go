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
)

// getsWorse adds what a step that passed now costs beyond today.
func (t *Table) getsWorse(passed verdict.Observation, m team.Move, cell *results.Cell, e *history.Event) {
	if cell.GetsWorse {
		t.newConflict(passed, m)
	}
	work := cmp.Or(m.Job, m.Engine+"'s "+m.Operation)
	for _, c := range e.Turns.Changes() {
		if c.Grows {
			t.worse(
				passed,
				strings.ReplaceAll(c.Measure, " ", "-")+":"+cmp.Or(m.Job, m.Engine),
				"The %s of %s grows: %s on v2 and %s on v3, in %d runs each.",
				c.Measure,
				work,
				c.V2,
				c.V3,
				len(e.Turns.V3),
			)
		}
	}
}

// newConflict adds that a held commit is refused where today's table takes it. The runbook's steps are made only once.
func (t *Table) newConflict(passed verdict.Observation, held team.Move) {
	if passed.Today || held.Runbook ||
		slices.ContainsFunc(held.Meanwhile, func(m team.Move) bool { return m.Runbook }) {
		return
	}
	other := held.Meanwhile[0]
	passed.Consumers = lists.Union(passed.Consumers, t.teamNames(other.Consumers)...)
	t.worse(passed, fmt.Sprintf("conflict:%s:%s:%s:%s", held.Engine, held.Operation, other.Engine, other.Operation),
		"%s's %s is refused if %s's %s lands first. Today both commit. The job must be able to run again.",
		held.Engine, held.Operation, other.Engine, other.Operation)
}

func (t *Table) worse(passed verdict.Observation, cause, format string, args ...any) {
	o := said(verdict.Worse, cause, format, args...)
	o.Consumers, o.Engine, o.Example = passed.Consumers, passed.Engine, passed.Example
	o.Witness, o.OnCopy = passed.Witness, passed.OnCopy
	t.Observations = append(t.Observations, o)
}
