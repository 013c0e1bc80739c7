package observe

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

func (t *Table) teamNames(names []string) (all []string) {
	for _, name := range names {
		all = lists.Union(all, t.TeamName(name))
	}
	return all
}

// asStandIn marks the failure of a move that only stand-ins make. Vendors patch, so it is neither a NO-GO nor a pass
// until something that ran on the platform tells which. The summary that it leaves follows the failure's own.
func (t *Table) asStandIn(o *verdict.Observation, m team.Move, cell *results.Cell) {
	isOwn := func(name string) bool { return t.TeamName(name) == name }
	if o.Seen == verdict.Irregular || o.Today || o.Shared || slices.ContainsFunc(m.Consumers, isOwn) {
		return
	}
	var proofs []string
	for _, u := range t.HostedUses() {
		if !slices.Contains(o.Consumers, u.consumer.Name) {
			continue
		}
		shows := func(run record.HostedRun) bool { return slices.Contains(run.Shows, o.Known) }
		if i := slices.IndexFunc(u.Runs, shows); i >= 0 {
			o.Basis = verdict.Supplied
			o.Summary = fmt.Sprintf("Run %s, which was attached to %s, shows the same.",
				u.Runs[i].ID, u.consumer.Engine)
			return
		}
		proofs = append(proofs, t.rulesOut(u, *o, m, cell))
		o.Summary = "That is on the stand-in for " + u.consumer.Engine + ". "
	}
	if len(proofs) == 0 || slices.Contains(proofs, "") {
		o.StandIn = true
		o.Summary += "The vendor may have patched it."
		return
	}
	o.Basis, o.Summary = verdict.Supplied, o.Summary+proofs[0]+" rules it out on the platform."
	t.Observations = append(t.Observations, verdict.Observation{Seen: verdict.Needless, Claims: o.Claims})
	o.Seen = verdict.Remark
}

// rulesOut names what shows that the platform lacks its stand-in's fault, or is empty. A probe does one plain
// operation, so it answers only for a refusal of that, and never for a silent fault.
func (t *Table) rulesOut(u HostedUse, o verdict.Observation, m team.Move, cell *results.Cell) string {
	now := t.Results.Run.Started
	for _, run := range u.Runs {
		if slices.Contains(run.Passes, o.Known) && now.Sub(run.Started) <= platform.MaxAge {
			return "Run " + run.ID
		}
	}
	if cell.Outcome == results.Refused && !m.Choice && u.passedProbes(now).prove(m.Operation, vocab.DeletionVectors) {
		return "A probe of the same operation"
	}
	return ""
}
