package text

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

func (p Printer) probe(s probe.Subject) {
	p.Say("Probe %v: %v by %v, on %v at snapshot %v.", s.ID, s.Operation, s.Engine, s.Table, s.Snapshot)
	if len(s.Exercises) > 0 {
		p.Say("It exercises: %v.", strings.Join(s.Exercises, ", "))
	}
	if len(s.Unseen) > 0 {
		p.Say("This dialect cannot compare every value of: %v. A rehearsal counts those as not tested.",
			strings.Join(s.Unseen, ", "))
	}
	if !slices.Contains(s.Exercises, vocab.DeletionVectors) {
		p.Say(
			"It proves nothing about deletion vectors. The copy needs a live one, on a file whose rows differ in a number, a date or the length of a text.",
		)
	}
}

// ProbePlanned says what to do with the probe in dir.
func (p Printer) ProbePlanned(plan *probe.Probe, dir string) error {
	p.probe(plan.Subject)
	if statements := filepath.Join(dir, probe.StatementsFile); plan.Write != nil {
		p.Say(
			"Run the statement in %v once, with nothing else writing to the copy. Then use `icetrial probe judge`.",
			statements,
		)
	} else {
		p.Say(
			"Run the %v queries in %v and give the exports to `icetrial probe judge`, or use `icetrial probe run`.",
			len(plan.Queries),
			statements,
		)
	}
	return p.Flush()
}

// ProbeJudged shows each check of the probe in dir, and the conclusion.
func (p Printer) ProbeJudged(r *probe.Result, dir string) error {
	p.probe(r.Subject)
	for _, c := range r.Checks {
		p.Say("  %v\t%v\t%v", c.Name, c.Outcome, c.Detail)
	}
	const next = "To add this to a rehearsal, list %v under the consumer's probes."
	switch worst := r.Worst(); {
	case r.Status() == results.StatusOK:
		p.Say("Passed. "+next, dir)
	case r.Status() == results.StatusFindings:
		p.Say("Failed: %v. "+next, worst.Outcome, dir)
	case worst.Outcome != results.OK:
		p.Say("Could not tell: for %v, %v.", worst.Name, worst.Detail)
	default:
		p.Say("Could not tell: the rows are right, but no deletion vector was tested.")
	}
	return p.Flush()
}
