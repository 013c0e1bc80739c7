package explain

import (
	"fmt"
	"slices"
	"time"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Whole fills in the actions, the summary and the advice of a verdict that has been summed up.
func Whole(rec *record.Record, v *verdict.Verdict) {
	// Under other rules the items were not made here, and lack what an action is made from.
	if v.Rules == verdict.Rules {
		var tables []Standing
		for i, t := range v.Tables {
			facts := rec.Tables[i]
			tables = append(tables, Standing{
				Name: t.Name, Inventory: rec.For(facts).Inventory, Commits: facts.Commits, Budget: facts.Budget,
				Open: causes(rec, v, Obstacles(t)), Claims: t.Claims,
			})
		}
		v.Actions = Actions(rec, tables, v.Started)
	}
	v.Summary, v.Advice = summary(v), advice(rec, v)
}

// causes leaves out the open items that only follow from another: what could not be tested because the table was not
// copied, the rehearsal was cut short, or a step of the runbook failed.
func causes(rec *record.Record, v *verdict.Verdict, open []verdict.Item) []verdict.Item {
	has := func(cause string) bool {
		return slices.ContainsFunc(open, func(item verdict.Item) bool { return item.Cause == cause })
	}
	stopped := has("copy") || has("cut-short") || has("runbook")
	stepIsNamed := slices.ContainsFunc(open, func(item verdict.Item) bool { return len(item.Witness) > 0 })
	// A failure needs a new rehearsal anyway, so there is no use in finishing this one.
	failed := slices.ContainsFunc(open, func(item verdict.Item) bool { return item.Allows() == verdict.NoGo })
	c := rec.Catalog
	isOurs := func(s history.Engine) bool { return s.Name == inventory.Catalog && s.Version == c.Version }
	catalogIsTestable := c.Type != "" || c.Scratch != "" ||
		c.Software == record.OurCatalog && slices.ContainsFunc(v.Services, isOurs)
	return slices.DeleteFunc(slices.Clone(open), func(item verdict.Item) bool {
		return item.Cause == "runbook" && stepIsNamed || item.Cause == "cut-short" && failed ||
			item.ID == inventory.Catalog && stopped && catalogIsTestable
	})
}

// summary gives the main reason for the verdict, and the action that removes it.
func summary(v *verdict.Verdict) string {
	for _, t := range v.Tables {
		if t.Verdict != v.Verdict || len(Obstacles(t)) == 0 {
			continue
		}
		first := Obstacles(t)[0]
		text := t.Name + ": " + first.Summary
		if first.Kind == verdict.StandInFault && first.Known != "" {
			text += fmt.Sprintf(" Known as %s: %s", first.Known, first.About)
		} else if v.Verdict == verdict.NoGo && first.Harm != "" {
			text = t.Name + ": " + first.Harm + "."
		}
		for i, a := range v.Actions {
			if slices.Contains(a.Tables, t.Name) && slices.Contains(a.Items, first.ID) {
				return fmt.Sprintf("%s See action %d of %d: %s", text, i+1, len(v.Actions), a.Do)
			}
		}
		return text
	}
	return summaryOfGo(v)
}

func summaryOfGo(v *verdict.Verdict) string {
	risks := 0
	for _, t := range v.Tables {
		risks += len(OfKind(t, verdict.ExistingRisk))
	}
	text := "Every listed consumer did its declared work on v3, with the right rows."
	if risks+len(v.Waivers) > 0 {
		text = "Nothing that was tested stands in the way of v3."
	}
	if len(v.Waivers) > 0 {
		text += fmt.Sprintf(" The rest is covered by %s.", prose.Count(len(v.Waivers), "waiver"))
	}
	if risks > 0 {
		text += fmt.Sprintf(" The upgrade does not remove %s that the table has today.", prose.Count(risks, "risk"))
	}
	if len(v.Conditions) > 0 {
		text += fmt.Sprintf(" This holds on %s.", prose.Count(len(v.Conditions), "condition"))
	}
	return text
}

func advice(rec *record.Record, v *verdict.Verdict) (sentences []string) {
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	var upgraded []string
	for _, t := range v.Tables {
		if t.FormatVersion >= vocab.To {
			upgraded = append(upgraded, t.Name)
		}
	}
	if len(upgraded) > 0 {
		say("On v3 already: %s. There the verdict says whether the jobs are safe now.", Names(upgraded))
	}
	if v.From != nil {
		taken := 0
		for _, n := range v.From.Trials {
			taken += n
		}
		say("This reuses %s from earlier evidence, which goes back to rehearsal %s of %s.",
			prose.Count(taken, "test"), v.From.Run, v.From.Started.Format(time.DateOnly))
	}
	if rec.Shard != "" {
		say("This is shard %s, and says nothing of the other tables. `icetrial merge` joins the shards.", rec.Shard)
	}
	if len(rec.Inventory.Needs) == 0 && len(upgraded) < len(v.Tables) {
		say("Stay on v2: the inventory names no need for v3, and the upgrade cannot be undone.")
	}
	for _, w := range rec.Inventory.Waivers {
		if w.Expired(v.Started) {
			say("The waiver for %s by %s expired on %s, and was not applied.", w.Subject(), w.Name, w.Expires)
		} else if !slices.Contains(v.Waivers, w) {
			say("The waiver for %s by %s covers nothing here. A waiver covers what is untested or "+
				"already broken, never a failure on v3.", w.Subject(), w.Name)
		}
	}
	return sentences
}

// Tally counts the tables by their answers, as in "17 GO, 2 NO-GO and 1 INCOMPLETE".
func Tally(v *verdict.Verdict) string {
	var parts []string
	for _, answer := range []verdict.Answer{verdict.Go, verdict.NoGo, verdict.Incomplete} {
		others := slices.DeleteFunc(slices.Clone(v.Tables), func(t verdict.Table) bool { return t.Verdict == answer })
		if n := len(v.Tables) - len(others); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", answer.Label()))
		}
	}
	return prose.Count(len(v.Tables), "table") + ": " + prose.List(parts)
}

// Obstacles returns the items that keep the table from GO, the worst first.
func Obstacles(t verdict.Table) []verdict.Item {
	return slices.DeleteFunc(slices.Clone(t.Items), func(item verdict.Item) bool { return item.Allows() == verdict.Go })
}

// OfKind returns the table's items of some kinds.
func OfKind(t verdict.Table, kinds ...verdict.Kind) []verdict.Item {
	return slices.DeleteFunc(
		slices.Clone(t.Items),
		func(item verdict.Item) bool { return !slices.Contains(kinds, item.Kind) },
	)
}

// Why gives the first reason against GO, or "".
func Why(t verdict.Table) string {
	open := Obstacles(t)
	if len(open) == 0 {
		return ""
	}
	if open[0].Harm != "" && open[0].Allows() == verdict.NoGo {
		return capital(open[0].Harm) + "."
	}
	return open[0].Summary
}
