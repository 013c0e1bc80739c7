package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Whole fills in the summary and the advice of a verdict that has been summed up.
func Whole(rec *record.Record, v *verdict.Verdict) { v.Summary, v.Advice = summary(v), advice(rec, v) }

// summary gives the main reason for the verdict. For a NO-GO, that is the harm and then the cheapest way out.
func summary(v *verdict.Verdict) string {
	var open []verdict.Item
	var where string
	for _, t := range v.Tables {
		for _, item := range t.Items {
			if item.Allows() == v.Verdict && v.Verdict != verdict.Go {
				open, where = append(open, item), cmp.Or(where, t.Name)
			}
		}
	}
	if len(open) == 0 {
		return summaryOfGo(v)
	}
	first := open[0]
	text := where + ": " + first.Summary
	if first.Kind == verdict.StandInFault && first.Known != "" {
		text += fmt.Sprintf(" Known as %s: %s", first.Known, first.About)
	}
	if v.Verdict == verdict.NoGo && first.Harm != "" {
		text = fmt.Sprintf("%s: %s. %s", where, first.Harm, wayOut(first))
	}
	if len(open) == 2 {
		text += " There is 1 more reason."
	} else if len(open) > 2 {
		text += fmt.Sprintf(" There are %d more reasons.", len(open)-1)
	}
	var names []string
	for _, item := range open {
		names = lists.Union(names, item.Consumers...)
	}
	if len(names) > 0 {
		text += " Concerned: " + strings.Join(names, ", ") + "."
	}
	return text
}

func summaryOfGo(v *verdict.Verdict) string {
	risks := 0
	for _, t := range v.Tables {
		risks += len(
			slices.DeleteFunc(
				slices.Clone(t.Items),
				func(item verdict.Item) bool { return item.Kind != verdict.ExistingRisk },
			),
		)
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

func wayOut(item verdict.Item) string {
	for _, r := range item.Remedies {
		if r.Helps {
			const format = "The cheapest change that was measured to lift this: %s Write %s, and rehearse again."
			return fmt.Sprintf(format, r.Advice, r.Line)
		}
	}
	if item.PassesFrom != "" {
		return "The lowest version that is measured to lift this is " + item.PassesFrom + "."
	}
	return "No change that the team could adopt was measured to lift this."
}

func advice(rec *record.Record, v *verdict.Verdict) (sentences []string) {
	upgrades := false
	for _, t := range v.Tables {
		if t.FormatVersion < vocab.To {
			upgrades = true
			continue
		}
		sentences = append(
			sentences,
			t.Name+" is on v3 already, so its verdict says whether the consumers are safe on it now.",
		)
	}
	if v.From != nil {
		taken := 0
		for _, n := range v.From.Trials {
			taken += n
		}
		sentences = append(
			sentences,
			fmt.Sprintf("This takes %s over from earlier evidence, which goes back to rehearsal %s of %s.",
				prose.Count(taken, "move"), v.From.Run, v.From.Started.Format(time.DateOnly)),
		)
	}
	if rec.Shard != "" {
		sentences = append(
			sentences,
			"This is shard "+rec.Shard+", and says nothing of the other tables. `icetrial merge` joins the shards.",
		)
	}
	if len(rec.Inventory.Needs) == 0 && upgrades {
		sentences = append(
			sentences,
			"Stay on v2: the inventory names no need for v3, and the upgrade cannot be undone.",
		)
	}
	sentences = append(sentences, versionAdvice(rec, v)...)
	for _, w := range rec.Inventory.Waivers {
		if w.Expired(v.Started) {
			sentences = append(
				sentences,
				fmt.Sprintf(
					"The waiver for %s by %s expired on %s, and was not applied.",
					w.Subject(),
					w.Name,
					w.Expires,
				),
			)
		} else if !slices.Contains(v.Waivers, w) {
			sentences = append(
				sentences,
				fmt.Sprintf("The waiver for %s by %s covers nothing here. A waiver covers what is untested or "+
					"already broken, never a failure on v3.", w.Subject(), w.Name),
			)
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
