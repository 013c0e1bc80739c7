package observe

import (
	"cmp"
	"slices"

	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
)

// logged makes a claim of each logged write that has no job. It drops the claim of a logged query that proves nothing
// on today's table, since a log is full of those, and the consumer's reads are searched all the same.
func (t *Table) logged() {
	for _, s := range t.Inventory.Logged.On(t.Facts.Name) {
		isOfJob := func(c verdict.Claim) bool { return c.Topic == verdict.Job && s.HasFile(c.Subject) }
		at := slices.IndexFunc(t.Claims, isOfJob)
		switch {
		case at < 0 && s.Writes:
			t.unrehearsed(s)
		case at >= 0 && !s.Writes:
			obstacle, _ := t.jobOf(s)
			bears := func(o verdict.Observation) bool { return slices.Contains(o.Claims, t.Claims[at].ID) }
			counts := func(o verdict.Observation) bool {
				return bears(o) && (o.Final || o.Seen != verdict.Idle && obstacle == "")
			}
			if slices.ContainsFunc(t.Observations, bears) && !slices.ContainsFunc(t.Observations, counts) {
				t.Observations = slices.DeleteFunc(t.Observations, bears)
				t.Claims = slices.Delete(t.Claims, at, at+1)
			}
		}
	}
}

// loggedAhead has what is known of the logged writes before any job has run.
func (t *Table) loggedAhead() {
	for _, s := range t.Inventory.Logged.On(t.Facts.Name) {
		hasJob := func(c inventory.Consumer) bool {
			return slices.ContainsFunc(c.Jobs, func(j *job.Job) bool { return s.HasFile(j.File) })
		}
		if s.Writes && !slices.ContainsFunc(t.Inventory.Consumers, hasJob) {
			t.unrehearsed(s)
		}
	}
}

func (t *Table) unrehearsed(s inventory.Shape) {
	claim := verdict.Claim{ID: "logged:" + s.ID, Topic: verdict.Job, Subject: s.ID + ".sql"}
	claim.About = "The logged write " + s.ID + " leaves the same rows on v3 as on v2."
	if slices.ContainsFunc(t.Inventory.Everyone(), func(c inventory.Consumer) bool { return c.Name == s.Consumer }) {
		claim.Consumer = s.Consumer
	}
	t.claim(claim, gap(claim.Consumer, claim.ID, "The logged write %s was not rehearsed: %s.", s.ID, t.WhyNoJob(s))...)
}

// WhyNoJob says why a logged statement has no claim of a job's.
func (t *Table) WhyNoJob(s inventory.Shape) string {
	if obstacle, found := t.jobOf(s); found {
		return cmp.Or(obstacle, "its answer shows nothing on today's table")
	}
	return cmp.Or(s.Obstacle, "no consumer has its job, or that did not open this table")
}

// jobOf says whether a shape's job concerns the table, and what kept it from running there.
func (t *Table) jobOf(s inventory.Shape) (obstacle string, found bool) {
	for _, use := range t.Facts.Jobs {
		if s.HasFile(use.File) {
			return use.Obstacle, true
		}
	}
	return "", false
}
