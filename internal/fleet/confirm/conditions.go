package confirm

import (
	"context"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
)

// checkConditions expects the conditions' commits in order, before any other. It counts them in forConditions.
func (c *tableCheck) checkConditions(ctx context.Context) (err error) {
	for _, condition := range c.approved.conditions {
		id, kind := "condition:"+condition.ID, table.OpKind(condition.Operation)
		switch {
		case condition.ID == verdict.Paused:
			err = c.checkPause(ctx, id)
		case condition.Form != "":
			// A form leaves no trace of its own. One that leaves a new feature fails the check of what was searched.
		case kind == table.SetProperties:
			c.checkProperties(id, condition)
		case kind == "":
			c.add(id, CannotTell, "This icetrial does not know how to check it.")
		case !c.complete:
			c.add(id, CannotTell, "Some commits since the upgrade have expired.")
		case kind == table.Compact || kind == table.RewriteDeletes:
			err = c.checkRewrite(ctx, id, condition)
		default:
			c.checkNextCommit(id, condition)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkProperties looks at each commit, since a property that was set only afterwards has protected nothing.
func (c *tableCheck) checkProperties(id string, condition verdict.Condition) {
	if lacked := c.now.Lacks(condition.Sets); lacked != "" {
		c.add(id, Fails, "The table lacks the property %s.", lacked)
		return
	}
	for _, step := range c.steps {
		if lacked := step.file.Lacks(condition.Sets); lacked != "" && len(step.snapshots) > 0 {
			c.add(id, Fails, "Snapshot %d was committed while the table lacked %s.", step.snapshots[0], lacked)
			return
		}
	}
	c.add(id, Holds, "The table has %s, and had that at each commit since.", condition.Sets)
}

// carriesOut reports whether a commit may be a condition's step.
func (c *tableCheck) carriesOut(condition verdict.Condition, s *lake.Snapshot) bool {
	return slices.ContainsFunc(c.approved.team.Everyone(), func(consumer inventory.Consumer) bool {
		consumer.Does = []string{condition.Operation}
		return consumer.Name == condition.Consumer && mayHaveMade(consumer, c.made[s.ID])
	})
}

func (c *tableCheck) checkNextCommit(id string, condition verdict.Condition) {
	if c.forConditions == len(c.commits) {
		c.add(id, CannotTell, "%s has not made its %s yet.", condition.Consumer, condition.Operation)
		return
	}
	s := c.commits[c.forConditions]
	made, kept := c.made[s.ID], c.carriesOut(condition, s)
	const next = "The next commit after the upgrade is the %s by %s, snapshot %d"
	switch {
	case slices.Contains(made.Operations, condition.Operation) && c.isUnknown(made, kept):
		c.add(id, CannotTell, next+", whose engine cannot be told.", s.Operation(), made.Writer, s.ID)
	case kept:
		c.add(id, Holds, next+", as %s was to make it.", s.Operation(), made.Writer, s.ID, condition.Consumer)
	default:
		c.add(id, Fails, next+". It was to be the %s of %s.",
			s.Operation(), made.Writer, s.ID, condition.Operation, condition.Consumer)
	}
	if kept {
		c.forConditions++
	}
}

// checkRewrite goes by what the rewrite was for: that no position delete is left for a later writer to mishandle.
// An engine may commit a rewrite that passes over most files, or take several commits, or rightly find nothing to do.
func (c *tableCheck) checkRewrite(ctx context.Context, id string, condition verdict.Condition) error {
	first := c.forConditions
	for c.forConditions < len(c.commits) && c.carriesOut(condition, c.commits[c.forConditions]) {
		c.forConditions++
	}
	made, reached := c.forConditions-first, c.before.Snapshot(c.before.CurrentSnapshotID)
	if c.forConditions > 0 {
		reached = c.commits[c.forConditions-1]
	}
	if reached != nil && c.now.Snapshot(reached.ID) == nil {
		c.add(id, CannotTell, "The snapshot from the time of the upgrade has expired.")
		return nil
	}
	left, err := c.now.UnderPositionDeletes(ctx, reached)
	switch {
	case cannotRead(err):
		c.add(id, CannotTell, "The delete files from that time cannot be read.")
	case err != nil:
		return err
	case left == 0 && made == 0:
		c.add(id, Holds, "No position delete was left for %s to rewrite.", condition.Consumer)
	case left == 0:
		c.add(id, Holds, "The %s of %s came next, and left no position delete.",
			condition.Operation, condition.Consumer)
	case made == 0:
		c.checkNextCommit(id, condition)
	default:
		c.add(id, Fails, "The %s of %s left position deletes on %s. The runbook's statement rewrites them all.",
			condition.Operation, condition.Consumer, prose.Count(left, "data file"))
	}
	return nil
}
