package observe

import (
	"maps"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// work takes the claims from the inventory, so as not to trust the search, and the observations from the trials.
func (t *Table) work() {
	first := len(t.Claims)
	add := func(id string, topic verdict.Topic, consumer, subject string) {
		t.claim(verdict.Claim{ID: id, Topic: topic, Consumer: t.TeamName(consumer), Subject: subject})
	}
	for _, m := range t.Facts.Runbook {
		if m.IsUpgrade() || m.Form == team.MergeOnRead {
			add(runbookClaim(m), verdict.Work, m.Consumers[0], m.Operation)
		} else {
			add(runbookClaim(m), verdict.Adopted, "", m.Form)
		}
	}
	for _, c := range t.Inventory.Consumers {
		for _, operation := range team.Does(t.Inventory, c) {
			add(c.Name+":"+operation, verdict.Work, c.Name, operation)
		}
	}
	for _, job := range t.Facts.Jobs {
		add(job.Consumer+":sql:"+job.File, verdict.Job, job.Consumer, job.File)
	}
	for _, c := range t.Inventory.Who(vocab.TimeTravel) {
		for _, ref := range lists.Without(slices.Sorted(maps.Keys(t.Facts.Profile.Refs)), []string{"main"}) {
			add(c.Name+":ref:"+ref, verdict.Ref, c.Name, ref)
		}
	}
	for _, need := range t.Inventory.Needs {
		add("need:"+need, verdict.Need, "", need)
	}
	for _, trial := range t.Trials {
		if trial.Aside == "" {
			t.observe(trial)
		}
	}
	// These come last, so that a step with a cell of its own speaks for the same harm.
	t.Observations = append(t.Observations, t.ofControls...)
	for _, claim := range t.Claims[first:] {
		t.claim(claim, t.besidesSteps(claim)...)
	}
	for _, m := range t.unjudged {
		m = t.withoutAvoiders(m)
		const format = "%s's %s was not made in the form %s, as icetrial cannot tell what that should leave of this table."
		o := said(verdict.Unjudged, m.Engine+":"+m.Operation+":"+m.Form, format, m.Engine, m.Operation, m.Form)
		o.Consumers, o.Claims = t.teamNames(m.Consumers), claimsOf(m)
		o.Unneeded = t.unneeded(m)
		if len(m.Consumers) > 0 {
			t.Observations = append(t.Observations, o)
		}
	}
}

func runbookClaim(m team.Move) string {
	switch {
	case m.IsUpgrade():
		return m.Consumers[0] + ":" + m.Operation
	case m.Form == team.MergeOnRead:
		return m.Consumers[0] + ":" + m.Form
	}
	return "condition:" + m.Form
}

// claimsOf returns the ids of the claims that a move bears on.
func claimsOf(m team.Move) (ids []string) {
	switch {
	case m.Need != "":
		return []string{"need:" + m.Need + ":steps"}
	case m.Runbook:
		return []string{runbookClaim(m)}
	case m.Job != "":
		return []string{m.Consumers[0] + ":sql:" + m.Job}
	}
	for _, name := range m.Consumers {
		if m.Stream != "" {
			ids = append(ids, streamClaim(name, m.Stream))
		} else {
			ids = append(ids, name+":"+m.Operation)
		}
	}
	return ids
}

// besidesSteps returns what bears on a claim apart from its own steps.
func (t *Table) besidesSteps(claim verdict.Claim) []verdict.Observation {
	own := t.bearingOn(claim.ID)
	onV3 := lists.Where(own, func(o verdict.Observation) bool { return !o.Today })
	switch {
	case t.Facts.Copied == "":
		return notCopied
	case !t.Facts.Finished:
		return cutShort
	case len(onV3) == 0 && len(t.Facts.Runbook) > 0 && !slices.ContainsFunc(t.Trials, t.endsRunbook):
		return final(claim.Consumer, "runbook", "A step of the runbook did not pass, so nothing was tried after it.")
	case claim.Topic == verdict.Need:
		return t.need(claim.Subject, t.bearingOn(claim.ID+":steps"))
	case claim.Topic == verdict.Ref:
		return t.ref(claim)
	case claim.Subject == string(table.WidenColumn) && len(own) == 0:
		// The table has no column that can be widened, and nobody adds one.
		return []verdict.Observation{{Seen: verdict.Needless}}
	case claim.Topic == verdict.Job:
		isIt := func(use inventory.Use) bool { return use.Consumer == claim.Consumer && use.File == claim.Subject }
		if why := t.Facts.Jobs[slices.IndexFunc(t.Facts.Jobs, isIt)].Obstacle; why != "" {
			return gap(claim.Consumer, claim.ID, "%s was not rehearsed: %s.", claim.Subject, why)
		}
	case claim.Subject == vocab.Read || vocab.WritesFiles(claim.Subject):
		// Another table's files show nothing of how an engine copes with this one's.
		if len(own) > 0 && !slices.ContainsFunc(onV3, func(o verdict.Observation) bool { return o.OnCopy }) {
			const format = "%s's %s could not be made on the table's own copy."
			return gap(claim.Consumer, claim.ID+":copy", format, claim.Consumer, claim.Subject)
		}
	}
	return nil
}

// endsRunbook reports whether a trial made the runbook's last step, and passed.
func (t *Table) endsRunbook(trial *Trial) bool {
	steps := t.Facts.Runbook
	return trial.Move.ID() == steps[len(steps)-1].ID() && trial.Aside == "" && trial.Passed()
}

// need is shown by a state that has it. The upgrader's steps count only if they did harm, or none brought it about.
func (t *Table) need(need string, steps []verdict.Observation) []verdict.Observation {
	steps = slices.DeleteFunc(steps, verdict.Observation.Passed)
	reaches := func(trial *Trial) bool {
		return trial.Aside == "" && trial.Size != record.MadeUp && trial.Passed() && team.Meets(trial.Left, need)
	}
	if slices.ContainsFunc(t.Trials, reaches) || team.Meets(t.Facts.Features, need) {
		return append(steps, verdict.Observation{Seen: verdict.Right, Form: need})
	}
	return steps
}

// ref is shown by a traveller's read of that branch or tag on the copy. An engine that cannot name it never reads it.
func (t *Table) ref(claim verdict.Claim) (observations []verdict.Observation) {
	for _, trial := range t.Trials {
		at := slices.Index(trial.Refs, claim.Subject)
		isOwn := trial.Own && trial.Aside == "" && slices.Contains(t.teamNames(trial.Move.Consumers), claim.Consumer)
		if !isOwn || at < 0 || at >= len(trial.Steps) {
			continue
		}
		for _, o := range t.Observations {
			if o.Example == trial.Steps[at].ID && len(o.Witness) > 0 {
				if o.Seen == verdict.Unsayable {
					o.Seen = verdict.Needless
				}
				observations = append(observations, o)
				break
			}
		}
	}
	return observations
}
