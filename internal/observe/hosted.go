package observe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// HostedUse is a consumer that cannot be started, on one table.
type HostedUse struct {
	platform.Use
	record.Setup
	consumer inventory.Consumer
	facts    *record.Facts
	// byHosted is set if a hosted platform makes the upgrade.
	byHosted bool
}

// HostedUses returns the table's hosted consumers, with the kinds of delete that the team's work leaves.
func (t *Table) HostedUses() (uses []HostedUse) {
	inv, facts, traits := t.Inventory, t.Facts, t.Facts.Traits
	for _, f := range state.Union(t.explored(nil), facts.Predicted) {
		if f.Name == vocab.EqualityDeletes || f.Name == vocab.DeletionVectors {
			traits.Has = lists.Union(traits.Has, f.Name)
		}
	}
	work := func(c inventory.Consumer) []string {
		does := slices.Clone(c.Does)
		if inv.AllReadLineage() && c.Declares(vocab.Read) {
			does = append(does, vocab.ReadLineage)
		}
		if c.Name == inv.TeamUpgrader().Name && facts.Profile.FormatVersion < vocab.To {
			does = append(does, platform.Upgrade)
		}
		return does
	}
	for _, c := range inv.Hosted {
		u := HostedUse{Setup: t.Setups[c.Name], consumer: c, facts: facts, byHosted: inv.HostedUpgrader != ""}
		u.Use = platform.Use{Traits: traits, Needs: inv.Needs, Details: c.With, Does: work(c)}
		_, u.Version, _ = strings.Cut(c.Engine, "@")
		for _, other := range inv.Everyone() {
			if other.Engine != c.Engine && other.Name != inventory.StandIn {
				u.Others = append(u.Others, vocab.EngineName(other.Engine))
				u.OthersDo = append(u.OthersDo, work(other)...)
			}
		}
		uses = append(uses, u)
	}
	return uses
}

// Hosted says what is documented, supplied and untested of a table's hosted consumers. It needs no trial.
func Hosted(rec *record.Record, facts *record.Facts, now time.Time) []verdict.Item {
	t := &Table{Record: rec.For(facts), Facts: facts, Passed: map[string]int{}, Basis: map[string]string{}}
	t.hosted(now)
	var v verdict.Table
	v.Settle(t.Observations, nil, now)
	return v.Items
}

// hosted adds a claim for each thing that a hosted consumer does, and for each other thing that stands in its way.
// Only a probe can show one.
func (t *Table) hosted(now time.Time) {
	for _, u := range t.HostedUses() {
		passed, name := u.passedProbes(now), u.consumer.Name
		for _, o := range passed {
			t.Passed[name] += len(o.Checks)
		}
		if standIn, found := t.StandInFor(name); found {
			t.Basis[name] = fmt.Sprintf(
				"Its work was rehearsed on a stand-in, the open-source %s that %s is documented to ship. "+
					"A pass there shows nothing of the platform itself.",
				standIn.Engine,
				u.consumer.Engine,
			)
		}
		claim := func(subject string) verdict.Claim {
			return verdict.Claim{ID: name + ":" + subject, Topic: verdict.Hosted, Consumer: name, Subject: subject}
		}
		for _, o := range slices.Concat(u.documented(passed, now), u.supplied(now), u.untested(passed)) {
			if o.Seen == verdict.Remark {
				t.Observations = append(t.Observations, o)
				continue
			}
			c := claim(strings.TrimPrefix(o.Cause, name+":"))
			c.About = o.Summary
			t.claim(c, o)
		}
		for _, operation := range u.Does {
			if c := claim(operation); !t.claims(c.ID) {
				c.Reason = "a probe that the team supplied has passed"
				t.claim(c, right)
			}
		}
	}
}

func (u HostedUse) item(seen verdict.Seen, basis verdict.Basis, id, format string, args ...any) verdict.Observation {
	o := said(seen, u.consumer.Name+":"+id, format, args...)
	if o.Basis, o.Consumers = basis, []string{u.consumer.Name}; seen == verdict.Refused {
		o.ID = o.Cause
	}
	return o
}

// Source says where the platform's limits come from.
func (u HostedUse) Source() string {
	if u.Platform.Own {
		return "the team's own file of " + u.Platform.AsOf
	}
	return "documentation of " + u.Platform.AsOf
}

// documented can only add reasons against the upgrade.
func (u HostedUse) documented(passed probes, now time.Time) (items []verdict.Observation) {
	for _, f := range u.Platform.Check(u.Use) {
		kind := map[platform.Effect]verdict.Seen{platform.Warns: verdict.Remark, platform.Damages: verdict.Damaged}[f.Effect]
		kind, text := cmp.Or(kind, verdict.Refused), fmt.Sprintf("%s, by %s: %s", u.Platform.Title, u.Source(), f.Says)
		if len(f.Unstated) > 0 {
			text += " Give " + strings.Join(f.Unstated, " and ") + " in the inventory, to tell whether this applies."
			if kind != verdict.Remark {
				kind = verdict.Unjudged
			}
		} else if id := u.contradiction(f.ID, passed); id != "" && kind != verdict.Remark {
			text += fmt.Sprintf(
				" Probe %s passed all the same. If the limit is out of date, remove it in a platform file of your own.",
				id,
			)
		}
		items = append(items, u.item(kind, verdict.Documented, "limit:"+f.ID, "%s", text))
	}
	if len(u.Platform.Releases) > 0 && u.Platform.Ships(u.Version) == "" {
		const format = "The platform's file does not say which open-source engine %s ships, " +
			"so the faults of that engine were not looked for. Add the release in a platform file of your own."
		items = append(items, u.item(verdict.Unjudged, verdict.Documented, "stand-in", format, u.consumer.Engine))
	}
	if p := u.Platform; p.Old(now) {
		const format = "The limits of %s are from %s, over %d days ago. Check them against today's documentation."
		days := platform.MaxAge / (24 * time.Hour)
		items = append(items, u.item(verdict.Remark, verdict.Documented, "old-data", format, p.Title, p.AsOf, days))
	}
	if u.Platform.Own {
		const format = "The limits of %s come from %s, not from icetrial's."
		items = append(
			items,
			u.item(verdict.Remark, verdict.Supplied, "own-data", format, u.Platform.Title, u.Source()),
		)
	}
	return items
}

// Obstacles words each documented limit that stands in the way of a table's upgrade, or may.
func Obstacles(rec *record.Record, facts *record.Facts) (limits []string) {
	for _, u := range (&Table{Record: rec.For(facts), Facts: facts}).HostedUses() {
		for _, f := range u.Platform.Check(u.Use) {
			if f.Effect != platform.Warns {
				limits = append(limits, u.consumer.Name+": "+f.Says)
			}
		}
	}
	return limits
}
