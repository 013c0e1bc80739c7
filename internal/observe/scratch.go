package observe

import (
	"fmt"
	"slices"
	"time"

	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// answers says what each answer of the team's catalog shows, and words it.
var answers = map[record.CatalogAnswer]struct {
	seen   verdict.Seen
	format string
}{
	"":            {verdict.Unjudged, "The team's catalog was not tried on %s: %s."},
	record.Stored: {verdict.Right, "%s%s"},
	record.Irregular: {
		verdict.Irregular,
		"The team's catalog breaks a format rule when it stores %s, though the rows are right: %s.",
	},
	record.Refused: {verdict.Refused, "The team's catalog refuses %s: %s."},
	record.Damaged: {verdict.Damaged, "The team's catalog accepts %s, and stores it wrongly: %s."},
}

// ofCatalog makes an observation the catalog's own.
func ofCatalog(o verdict.Observation) verdict.Observation {
	if o.Consumers = []string{inventory.Catalog}; o.Seen == verdict.Unjudged && o.Cause == "" {
		o.Cause, o.ID = inventory.Catalog, inventory.Catalog
	}
	return o
}

// scratchCatalog settles the claim by the commits that went through the catalog itself.
func (t *Table) scratchCatalog(claim verdict.Claim, now time.Time) {
	var all []verdict.Observation
	if why := t.Facts.Scratch.Trouble; why != "" {
		all = append(
			all,
			ofCatalog(said(verdict.Unjudged, "", "The team's catalog could not be tried in full: %s.", why)),
		)
	}
	for _, c := range t.Facts.Scratch.Commits {
		m, answer := c.Move(), answers[c.Answer]
		what := m.Engine + "'s " + c.Kind
		o := said(answer.seen, "catalog:"+m.Engine+":"+c.Kind, answer.format, what, c.Detail)
		o.Shared = c.Today
		givenUp := false
		for _, step := range c.History {
			step = t.withoutAvoiders(step)
			givenUp = givenUp || step.Choice && len(step.Consumers) == 0
			o.Witness = append(o.Witness, t.witness(step))
			o.Unneeded = append(o.Unneeded, t.unneeded(step)...)
		}
		switch {
		case c.Answer == record.Stored || c.Answer == record.Irregular:
			t.Passed[inventory.Catalog]++
		case givenUp:
			continue
		case c.Answer == record.Refused && m.IsUpgrade() && t.Inventory.HostedUpgrader != "":
			o = t.upgradeByPlatform(now)
		}
		all = append(all, ofCatalog(o))
	}
	claim.Reason = fmt.Sprintf("it stored %s rightly, on tables of made-up rows in its namespace %s",
		prose.Count(t.Passed[inventory.Catalog], "kind")+" of commit", t.Catalog.Scratch)
	t.Basis[inventory.Catalog] = "The engines' own requests were sent to it; " + claim.Reason + "."
	t.claim(claim, all...)
}

// upgradeByPlatform is for a catalog that takes the upgrade only from its vendor's engine, which only a probe can show.
func (t *Table) upgradeByPlatform(now time.Time) verdict.Observation {
	upgrader := t.Inventory.TeamUpgrader()
	for _, u := range t.HostedUses() {
		upgraded := slices.ContainsFunc(u.passedProbes(now), func(o *probe.Result) bool { return o.Upgraded })
		if u.consumer.Name == upgrader.Name && upgraded {
			return right
		}
	}
	return said(
		verdict.Unjudged,
		"catalog:upgrade",
		"The team's catalog takes no upgrade from another engine. Upgrade a v2 copy in it with %s, and probe that copy.",
		upgrader.Engine,
	)
}

// wrongUpgrader returns the documented refusal of a catalog that takes the upgrade only from its vendor's engine.
// What was measured of the upgrade comes first, unless that left it to another platform's probe.
func (t *Table) wrongUpgrader() []verdict.Observation {
	only, upgrader := t.Catalog.Upgrader, t.Inventory.TeamUpgrader()
	settles := func(c record.CatalogCommit) bool {
		leftToProbe := c.Answer == record.Refused && t.Inventory.HostedUpgrader != ""
		return c.Move().IsUpgrade() && c.Answer != "" && !leftToProbe
	}
	measured := t.Facts.Scratch != nil && slices.ContainsFunc(t.Facts.Scratch.Commits, settles)
	upgraded := t.Facts.Profile.FormatVersion >= vocab.To
	if only == "" || measured || upgraded || vocab.EngineName(upgrader.Engine) == only {
		return nil
	}
	const format = "The team's catalog takes an upgrade only from %s, and the upgrader is %s on %s."
	o := said(verdict.Refused, WrongUpgrader, format, only, upgrader.Name, upgrader.Engine)
	o.Basis, o.ID = verdict.Documented, WrongUpgrader
	return []verdict.Observation{ofCatalog(o)}
}

// WrongUpgrader is the id of that refusal's item.
const WrongUpgrader = "catalog:upgrader"
