package design

import (
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// races holds each writer's row change while another's lands in the same file, if two consumers change rows.
func (g *generator) races() {
	changesRows := func(c inventory.Consumer) bool { return len(intersect(c.Changes(), rowChanges)) > 0 }
	for _, c := range g.Consumers {
		others := slices.DeleteFunc(
			slices.Clone(g.Consumers),
			func(o inventory.Consumer) bool { return o.Name == c.Name || !changesRows(o) },
		)
		if !changesRows(c) || len(others) == 0 {
			continue
		}
		held, overtaking := intersect(c.Changes(), rowChanges)[0], intersect(others[0].Changes(), rowChanges)[0]
		for _, at := range stages {
			g.scenario("race-of-"+c.Name+at.name, "Two writers change rows of one file at once.", func(b *builder) {
				at.reach(b)
				b.add(b.note(), scenario.Step{Operation: scenario.Race, Parts: []scenario.Step{
					b.inRole(scenario.Write(b.op(held), ""), "held", []string{c.Engine}),
					b.inRole(scenario.Write(b.op(overtaking), ""), "other", []string{others[0].Engine}),
				}})
				b.read(nil)
			})
		}
	}
}

// racesToBeFirst has a writer lose the race for the first commit on v3, which gives every row its id.
// That can befall a job that keeps running, and a condition's commit beside such a job. The runbook holds back the
// rest.
func (g *generator) racesToBeFirst() {
	running := slices.DeleteFunc(g.keepsRunning(), func(c inventory.Consumer) bool { return !c.MayCommitFirst() })
	if g.Version >= 3 || len(running) == 0 {
		return
	}
	team := g.Team
	defer func() { g.Team = team }()
	g.Team = g.unpaused()
	for _, kind := range vocab.Writes {
		var engines []string
		for _, c := range running {
			if c.Declares(string(kind)) {
				engines = union(engines, []string{c.Engine})
			}
		}
		for _, c := range team.Conditions {
			if c.Op.Kind == kind {
				engines = union(engines, []string{c.By.Engine})
			}
		}
		// A replace or a truncate leaves no older row, and so no id to lose.
		keepsRows := kind != table.Replace && kind != table.Truncate
		if len(engines) == 0 || !vocab.MakesSnapshot(kind) || !keepsRows || !g.possibleNow(kind) {
			continue
		}
		name := verdict.FirstCommitScenario + string(kind) + "-against-insert"
		g.scenario(name, "A writer loses the race to be the first after the upgrade.", func(b *builder) {
			b.prepare(kind)
			held := b.op(kind)
			b.upgrade()
			b.add(b.note(), scenario.Step{Operation: scenario.Race, Parts: []scenario.Step{
				b.inRole(scenario.Write(held, ""), "held", engines), b.setUpStep(b.op(table.Insert)),
			}})
			b.read(nil)
		})
	}
}

// beforeConditions has each writer that keeps running commit before the conditions are carried out, as it may.
func (g *generator) beforeConditions() {
	if len(g.Conditions) == 0 {
		return
	}
	team := g.Team
	defer func() { g.Team = team }()
	g.Team = g.unpaused()
	for kind, engines := range g.declared {
		if engines = intersect(engines, enginesOf(g.keepsRunning())); len(engines) > 0 {
			g.first(
				"unpaused-",
				"A writer that keeps running commits before the conditions are carried out.",
				kind,
				engines,
			)
		}
	}
}
