// Package explain words a settled verdict: its items, actions, conditions, costs, runbook and summary.
// It changes no answer.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
)

// explained is one table whose verdict is being worded.
type explained struct {
	*observe.Table
	// trials and cells hold them by name and by id.
	trials map[string]*observe.Trial
	cells  map[string]*results.Cell
}

// Table fills in the texts of a table's verdict, its costs and its runbook.
func Table(observed *observe.Table, v *verdict.Table) {
	t := explained{observed, map[string]*observe.Trial{}, map[string]*results.Cell{}}
	for _, trial := range t.Trials {
		t.trials[trial.Name] = trial
		for i := range trial.All {
			t.cells[trial.All[i].ID] = &trial.All[i]
		}
	}
	for i := range v.Claims {
		v.Claims[i].About = cmp.Or(v.Claims[i].About, about(v.Claims[i]))
	}
	for i := range v.Items {
		t.item(&v.Items[i], v.Claims)
	}
	for i := range v.Claims {
		t.claim(&v.Claims[i], v.Items)
	}
	for i, c := range v.Conditions {
		v.Conditions[i].Text = cmp.Or(c.Text, t.condition(c))
	}
	v.Costs, v.Runbook, v.Logged = t.costs(), t.runbook(v), t.logged(v.Claims)
	// A verdict is decided from the stored record, in which the copy's account is plain JSON.
	copied, _ := t.Facts.Copy.(map[string]any)
	v.Sampled = copied["sampled"] == true
}

func about(c verdict.Claim) string {
	switch c.Topic {
	case verdict.Need:
		return "The table can use " + c.Subject + "."
	case verdict.Ref:
		return fmt.Sprintf("%s reads the branch or tag %s correctly on v3.", c.Consumer, c.Subject)
	case verdict.Adopted:
		return "The step of " + c.Subject + " can be made right after the upgrade."
	case verdict.Job:
		return fmt.Sprintf("%s's %s leaves the same rows on v3 as on v2.", c.Consumer, c.Subject)
	}
	return fmt.Sprintf("%s's %s works on v3.", c.Consumer, c.Subject)
}

func (t explained) claim(c *verdict.Claim, items []verdict.Item) {
	items = slices.DeleteFunc(
		slices.Clone(items),
		func(item verdict.Item) bool { return !slices.Contains(c.Items, item.ID) },
	)
	switch {
	case c.Status == verdict.NotApplicable:
		c.Reason = "the listed jobs never leave it anything to do"
	case c.Status == verdict.Failed && len(c.Cells) > 0:
		c.PassesFrom, c.Reason = lowestVersion(t.Record, items...)
	case len(items) > 0:
		c.Reason = items[0].Summary
	case len(c.Cells) > 0:
		c.Size = string(record.Miniature)
		if slices.ContainsFunc(c.Cells, func(id string) bool { return t.trials[t.cells[id].Scenario].OnCopy() }) {
			c.Size = string(record.Full)
		}
	}
}

func (t explained) condition(c verdict.Condition) string {
	if c.ID != verdict.Paused {
		return fmt.Sprintf("%s does not use the form %s on this table.", c.Consumer, c.Form)
	}
	who := "Every job on the table"
	running := slices.DeleteFunc(t.Inventory.Everyone(), func(c inventory.Consumer) bool { return !c.KeepsRunning })
	if len(running) > 0 {
		who += " except " + labels(running)
	}
	text := who + " is paused for the upgrade, and restarted after it."
	if !t.upgrades() {
		text = who + " is paused until its rows have ids."
	}
	if len(t.running()) > 0 {
		return text + " They stay paused until the table has its first snapshot on v3."
	}
	return text + " One writer makes the first commit on v3 alone."
}

func (t explained) upgrades() bool {
	return slices.ContainsFunc(t.Facts.Runbook, func(m team.Move) bool { return m.IsUpgrade() })
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
