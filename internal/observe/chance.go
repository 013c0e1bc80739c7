package observe

import (
	"slices"

	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// byChance adds a gap for each known fault that only v3 has, that shows only now and then, and whose trigger held for a
// step that passed. That pass does not rule the fault out, and no search can make it show.
func (t *Table) byChance() {
	// The search need not have made these writes in the order that the fault takes.
	writers := map[string][]string{}
	for _, trial := range t.Trials {
		if engine := vocab.EngineName(trial.Move.Engine); trial.Aside == "" {
			writers[engine] = lists.Union(writers[engine], trial.Move.Operation)
		}
	}
	for _, e := range t.known {
		cause := "by-chance:" + e.ID
		// Only a failure that bars GO makes the gap needless. One in a form that a condition rules out does not.
		shown := slices.ContainsFunc(t.Observations, func(o verdict.Observation) bool {
			return o.Known == e.ID && o.Failed() && !o.Today && !o.Shared && !o.StandIn && len(o.Unneeded) == 0
		})
		if !e.Intermittent || e.OnV2 || !e.Outcome.Silent() || shown {
			continue
		}
		for _, trial := range t.Trials {
			m := trial.Move
			if !e.Covers(m.Engine) || trial.Today || trial.Aside != "" || trial.Size == record.MadeUp ||
				len(trial.Steps) == 0 || !trial.Passed() {
				continue
			}
			s := t.situation(trial, m, &trial.Steps[0])
			if s.Writers = writers; !e.Holds(s) {
				continue
			}
			const format = "%s has the known fault %s, which shows only now and then, and did not here. %s"
			o := said(verdict.Unjudged, cause, format, m.Engine, e.ID, e.About)
			o.Consumers, o.Claims, o.UnlessSet = t.teamNames(m.Consumers), claimsOf(m), e.UnlessSet
			t.Observations = append(t.Observations, o)
		}
	}
}
