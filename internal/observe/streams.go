package observe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

func streamClaim(consumer, does string) string { return consumer + ":" + vocab.Stream + ":" + does }

// streams claims that each declared stream comes through the upgrade as the runbook takes it. Its trial's steps have
// been observed. Only a trial that ran to its end can show the claim, since its first steps are on v2.
func (t *Table) streams() {
	for _, c := range slices.Concat(t.Inventory.Consumers, t.Inventory.Hosted) {
		for _, work := range c.Streamed() {
			does := cmp.Or(inventory.StreamFor(work), work)
			claim := verdict.Claim{
				ID: streamClaim(c.Name, does), Topic: verdict.Work, Consumer: c.Name, Subject: vocab.Stream,
				About: fmt.Sprintf("%s's stream (%s, %s) takes each row once, across the upgrade.",
					c.Name, does, team.RunbookForm(c)),
			}
			if !t.claims(claim.ID) {
				t.claim(claim, t.unfinishedStream(c, does, claim.ID)...)
			}
		}
	}
}

func (t *Table) unfinishedStream(c inventory.Consumer, does, claim string) []verdict.Observation {
	trial := t.StreamTrial(c, does, team.RunbookForm(c))
	reported := slices.ContainsFunc(t.bearingOn(claim), func(o verdict.Observation) bool {
		return o.Failed() && !o.Shared || o.Seen == verdict.Unjudged
	})
	why := "it did not run to its end"
	switch {
	case reported, trial != nil && trial.Passed():
		return nil
	case inventory.StreamFor(does) == "":
		why = "icetrial has streams only that insert, merge or read appends"
	case trial == nil:
		why = "icetrial could not make one on this table with " + c.Engine
	}
	return gap(c.Name, claim, "Its stream (%s) was not taken across the upgrade: %s.", does, why)
}

// StreamTrial returns the trial that took a consumer's kind of stream through the runbook in a form, or nil.
func (t *Table) StreamTrial(c inventory.Consumer, does, form string) *Trial {
	for _, trial := range t.Trials {
		m := trial.Move
		if m.Stream == does && m.Form == form && m.Engine == c.Engine && trial.Aside != record.WayOut {
			return trial
		}
	}
	return nil
}

// besideStream reports whether a cell is a step of somebody else's within a stream's move, and went as it should.
func besideStream(m team.Move, cell *results.Cell) bool {
	passed := cell.Outcome == results.OK || cell.Outcome == results.Nonconforming
	return m.Stream != "" && cell.Capability != vocab.Stream && passed
}
