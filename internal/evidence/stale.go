package evidence

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Standing says whether a verdict still holds.
type Standing struct {
	// Stale has a sentence for each reason why it does not, and Unknown for each table of which nobody can tell.
	Stale, Unknown []string
	// Compared is set if today's inventory and tables were compared with the rehearsed ones.
	Compared bool
}

// Status is the exit status that the standing earns.
func (s Standing) Status() int {
	switch {
	case len(s.Stale) > 0:
		return results.StatusFindings
	case len(s.Unknown) > 0:
		return results.StatusCannotSay
	}
	return results.StatusOK
}

// Stands checks a verdict's waivers against the date. Unless today is nil, it also compares the rehearsed inventory
// and tables with those that today returns.
func Stands(
	then *record.Record, v *verdict.Verdict, date time.Time, today func() (*record.Record, error),
) (s Standing, err error) {
	for _, w := range v.Waivers {
		if w.Expired(date) {
			s.Stale = append(
				s.Stale,
				fmt.Sprintf("The waiver for %s by %s expired on %s.", w.Subject(), w.Name, w.Expires),
			)
		}
	}
	if today == nil {
		return s, nil
	}
	now, err := today()
	if err != nil {
		return s, err
	}
	s.Stale, s.Compared = append(s.Stale, staleness(then, v, now)...), true
	for _, t := range now.Tables {
		if t.Unreachable != "" {
			s.Unknown = append(s.Unknown, t.Name+" could not be read: "+t.Unreachable+".")
		} else if inventory.IsFile(t.Name) {
			s.Unknown = append(
				s.Unknown,
				t.Name+" is one metadata file, which shows no later commit. Name the table through its catalog.",
			)
		}
	}
	return s, nil
}

// Changes returns what keeps a rehearsal's observations from standing for today's inventory and tables. Waivers and
// the forms that consumers avoid bear only on the decision.
func Changes(then *record.Record, v *verdict.Verdict, now *record.Record) []string {
	if then.Inventory.Budget != now.Inventory.Budget {
		return []string{"The budget changed."}
	}
	unwaived := *v
	unwaived.Waivers = nil
	return slices.DeleteFunc(
		staleness(then, &unwaived, now),
		func(reason string) bool { return strings.HasPrefix(reason, formsOf) },
	)
}

const formsOf = "The forms that are avoided by "

// staleness returns a sentence for each way in which today's inventory and tables differ
// from those that were rehearsed. New rows and snapshots make no difference.
func staleness(then *record.Record, v *verdict.Verdict, now *record.Record) []string {
	var reasons changes
	differ := reasons.differ
	differ("The consumers", consumerNames(then.Inventory), consumerNames(now.Inventory))
	sameConsumers := len(reasons) == 0
	differ("The tables", slices.Sorted(slices.Values(then.TableNames())),
		slices.Sorted(slices.Values(now.TableNames())))
	differ("The needs", then.Inventory.Needs, now.Inventory.Needs)
	differ("The logged writes", then.Inventory.Logged.Writes(), now.Inventory.Logged.Writes())
	differ("The conditions", conditionNames(then), conditionNames(now))
	differ("The upgrader", one(then.Inventory.TeamUpgrader().Name), one(now.Inventory.TeamUpgrader().Name))
	differ("The catalog", one(then.Catalog.Name()+" at "+then.Catalog.Identity),
		one(now.Catalog.Name()+" at "+now.Catalog.Identity))
	for _, c := range now.Inventory.Everyone() {
		i := slices.IndexFunc(
			then.Inventory.Everyone(),
			func(old inventory.Consumer) bool { return old.Name == c.Name },
		)
		if i >= 0 {
			reasons.consumer(then.Inventory.Everyone()[i], c, then.Setups[c.Name], now.Setups[c.Name])
		}
	}
	for _, t := range now.Tables {
		i := slices.IndexFunc(then.Tables, func(old *record.Facts) bool { return old.Name == t.Name })
		if i >= 0 &&
			t.Unreachable == "" {
			// Only a rehearsal shows what a job does, and one that has changed is named above.
			was, is := then.For(then.Tables[i]).Inventory, now.Inventory.ForUses(t.Name, then.Uses(then.Tables[i]))
			if sameConsumers {
				differ("The consumers of "+t.Name, consumerNames(was), consumerNames(is))
			}
			rehearsed := *then.Tables[i]
			rehearsed.Predicted = state.Union(v.Tables[i].Explored, t.Predicted)
			reasons.table(&rehearsed, t, v.Tables[i].Explored)
			reasons.writers(was, is, then.Tables[i], t)
			for _, limit := range lists.Without(observe.Obstacles(now, t), observe.Obstacles(then, &rehearsed)) {
				reasons.add("A documented limit now bears on %s. %s", t.Name, limit)
			}
		}
	}
	for _, w := range v.Waivers {
		if !slices.Contains(now.Inventory.Waivers, w) {
			reasons = append(
				reasons,
				fmt.Sprintf("The waiver for %s by %s has been changed or withdrawn.", w.Subject(), w.Name),
			)
		}
	}
	return reasons
}

// changes holds a sentence for each thing that has changed.
type changes []string

func (c *changes) add(format string, args ...any) { *c = append(*c, fmt.Sprintf(format, args...)) }

func (c *changes) differ(what string, was, is []string) {
	if !slices.Equal(was, is) {
		c.add("%s changed: %s.", what, change(was, is))
	}
}

func one(value any) []string { return []string{fmt.Sprint(value)} }

func consumerNames(inv *inventory.Inventory) (names []string) {
	for _, c := range slices.Concat(inv.Everyone(), inv.Unknown) {
		if len(c.Does) > 0 {
			names = append(names, c.Name)
		}
	}
	return slices.Sorted(slices.Values(names))
}

func conditionNames(r *record.Record) (names []string) {
	for _, c := range r.Conditions {
		names = append(names, c.ID+" by "+c.Consumer)
	}
	return names
}

func (c *changes) consumer(old, now inventory.Consumer, oldSetup, setup record.Setup) {
	c.differ("The engine of "+now.Name, one(oldSetup.Engine), one(setup.Engine))
	c.differ("The work of "+now.Name, old.Does, now.Does)
	c.differ(formsOf+now.Name, old.Avoids, now.Avoids)
	c.differ("The details of "+now.Name, details(old), details(now))
	c.differ("The jobs of "+now.Name, jobs(old), jobs(now))
	c.differ("The inputs of "+now.Name, old.Inputs, now.Inputs)
	c.differ("The catalog's name for "+now.Name, one(old.Catalog), one(now.Catalog))
	if now.KeepsRunning && !old.KeepsRunning {
		c.add("%s now keeps running across the upgrade.", now.Name)
	}
	if now.Stream && !old.Stream {
		c.add("%s is now a stream.", now.Name)
	}
	if old.Stream && old.KeepsRunning && !now.KeepsRunning {
		c.add("The stream %s is now stopped for the upgrade.", now.Name)
	}
	if oldSetup.Config != setup.Config {
		c.add("The image, build, jars, packages or settings of %s changed.", now.Name)
	}
	for _, o := range setup.Probes {
		counted := slices.ContainsFunc(
			oldSetup.Probes,
			func(was *probe.Result) bool { return was.ID == o.ID && !was.Passed() },
		)
		if o.Worst().Outcome.Fails() && !o.Passed() && !counted {
			c.add("Probe %s of %s has failed since: %s.", o.ID, now.Name, o.Worst().Detail)
		}
	}
}

func details(c inventory.Consumer) (all []string) {
	for _, name := range slices.Sorted(maps.Keys(c.With)) {
		for _, value := range slices.Sorted(slices.Values(c.With[name])) {
			all = append(all, name+"="+value)
		}
	}
	return all
}

// jobs names each of a consumer's jobs with the hash of its text, variables included.
func jobs(c inventory.Consumer) (all []string) {
	for _, job := range c.Jobs {
		all = append(all, fmt.Sprintf("%s (%.16s)", job.File, job.Hash()))
	}
	return all
}

func (c *changes) table(old, t *record.Facts, explored state.Set) {
	c.differ("The uuid of "+t.Name, one(old.Profile.UUID), one(t.Profile.UUID))
	c.differ("The format version of "+t.Name, one(old.Profile.FormatVersion), one(t.Profile.FormatVersion))
	c.differ("The schema of "+t.Name, old.Shape.Schema, t.Shape.Schema)
	c.differ("The partition spec of "+t.Name, old.Shape.PartitionBy, t.Shape.PartitionBy)
	c.differ("The properties of "+t.Name, pairs(old.Properties), pairs(t.Properties))
	for _, format := range lists.Without(t.Profile.Formats, old.Profile.Formats) {
		c.add("%s has its first %s file.", t.Name, format)
	}
	if t.Profile.LiveSpecs > max(old.Profile.LiveSpecs, 1) {
		c.add("The live files of %s now use %d partition specs.", t.Name, t.Profile.LiveSpecs)
	}
	for _, f := range t.Features.Beyond(explored) {
		c.add("%s now has %s, which the search did not reach.", t.Name, f)
	}
	for _, b := range t.Broken {
		if b.Severity == audit.Harm && !slices.ContainsFunc(old.Broken, func(was record.Broken) bool {
			return was.Rule == b.Rule && was.Severity == b.Severity && was.Count >= b.Count
		}) {
			c.add("%s now breaks the format rule %s, in %s.", t.Name, b.Rule, prose.Count(b.Count, "place"))
		}
	}
	for _, gap := range t.Gaps {
		if !slices.ContainsFunc(old.Gaps, func(was record.Gap) bool { return was.ID == gap.ID }) {
			c.add("%s: %s", t.Name, gap.Summary)
		}
	}
}

// writers notes the commits that nobody accounts for. `retired` covers none that came after the rehearsal.
func (c *changes) writers(then, now *inventory.Inventory, old, t *record.Facts) {
	for _, commits := range now.Unlisted(t.Commits) {
		these := []inventory.Commits{commits}
		if commits.After(old.Commits) {
			c.add("%s has a new commit that no consumer accounts for, among %s.", t.Name, commits)
		} else if len(now.Unaccounted(these)) > len(then.Unaccounted(these)) {
			c.add("The inventory no longer accounts for %s, in %s.", commits, t.Name)
		}
	}
}

func pairs(properties map[string]string) (all []string) {
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		all = append(all, key+"="+properties[key])
	}
	return all
}

func change(was, is []string) string {
	gone, fresh := strings.Join(lists.Without(was, is), ", "), strings.Join(lists.Without(is, was), ", ")
	switch {
	case gone != "" && fresh != "":
		return gone + " is now " + fresh
	case gone != "":
		return gone + " is gone"
	case fresh != "":
		return fresh + " is new"
	}
	return "the order differs"
}
