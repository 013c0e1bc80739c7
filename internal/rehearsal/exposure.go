package rehearsal

import (
	"maps"
	"slices"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Exposure is a known fault that would harm or stop a consumer, and whose trigger holds for it on a table.
type Exposure struct {
	known.Entry
	// Version is the consumer's engine, as NAME@VERSION.
	Consumer, Version string
	// Does is all that the consumer declares.
	Does []string
	// Remedies names those for the fault that the team could adopt.
	Remedies []string
}

// Exposures goes by the triggers alone, and so may name a fault that a rehearsal would rule out. It leaves out a
// fault for which the team has adopted a remedy, and one that v2 has too.
func (t *Team) Exposures(s *Subject) (all []Exposure) {
	on, predicted := t.on(s), t.predict(s)
	for _, c := range on.Consumers {
		for _, entry := range t.triggered(on, c, s.past, predicted) {
			e := t.exposure(c, entry)
			adopted := slices.ContainsFunc(
				on.Remedies,
				func(r team.Remedy) bool { return slices.Contains(e.Remedies, r.Name) },
			)
			i := slices.IndexFunc(
				all,
				func(other Exposure) bool { return other.Consumer == c.Name && other.ID == e.ID },
			)
			switch {
			case entry.Outcome == results.Nonconforming, entry.OnV2 && on.Upgrades(), adopted && !c.KeepsRunning:
			case i < 0:
				all = append(all, e)
			}
		}
	}
	return all
}

func (t *Team) exposure(c inventory.Consumer, entry known.Entry) Exposure {
	e := Exposure{Entry: entry, Consumer: c.Name, Version: c.Engine, Does: c.Does, Remedies: t.adoptable(entry.ID)}
	if e.PresumedFrom != "" {
		e.About += " That was seen in " + e.PresumedFrom + ", and is presumed of this version."
	}
	return e
}

func (t *Team) adoptable(fault string) (names []string) {
	for _, s := range t.oneOffs() {
		if slices.Contains(s.Remedy.For, fault) {
			names = append(names, s.Name)
		}
	}
	return names
}

// predict returns the features that the team's work may give a table, for the commands that start no engine.
func (t *Team) predict(s *Subject) state.Set {
	on := t.on(s)
	modes := maps.Collect(maps.All(s.Properties))
	for _, step := range on.Remedies {
		maps.Insert(modes, maps.All(step.Op.Properties))
	}
	w := state.Work{Needs: on.Needs}
	for key, mode := range state.MergeOnRead {
		merges := on.SwitchesMode() || modes[key] == mode
		w.MergesOnRead, w.CopiesOnWrite = w.MergesOnRead || merges, w.CopiesOnWrite || !merges
	}
	takes := map[string][]table.OpKind{
		vocab.DeletionVectors: vocab.With(vocab.RowLevel), string(table.EqualityDelete): {table.Merge},
		vocab.PromotedDates: {table.WidenColumn},
	}
	for _, c := range slices.Concat(on.Consumers, on.Hosted) {
		w.Does = lists.Union(w.Does, c.Does...)
		// Nobody knows what a hosted platform's engine leaves.
		setsUp := []string{vocab.DeletionVectors, vocab.PromotedDates}
		if engine, err := t.services.Registry.Find(vocab.EngineName(c.Engine)); err == nil {
			setsUp = engine.SetsUp
		}
		for _, what := range setsUp {
			if slices.ContainsFunc(vocab.Names(takes[what]), c.Declares) {
				w.SetsUp = lists.Union(w.SetsUp, what)
			}
		}
	}
	return state.Predict(s.Features, w)
}

// triggered returns the known faults that a consumer can meet on a table with such features and past writers.
func (t *Team) triggered(on *team.Team, c inventory.Consumer, past map[string][]string, has state.Set) []known.Entry {
	now := known.Situation{
		Does:    on.Work(c),
		Types:   has.Types(),
		States:  has.Names(),
		Writers: maps.Collect(maps.All(past)),
	}
	if c.KeepsRunning {
		now.States = append(now.States, vocab.KeepsRunning)
	}
	for _, other := range on.Consumers {
		name := vocab.EngineName(other.Engine)
		now.Writers[name] = lists.Union(slices.Clip(now.Writers[name]), other.Does...)
	}
	for _, hosted := range on.Hosted {
		// Nobody knows whose code a hosted platform writes with.
		now.Writers[""] = lists.Union(now.Writers[""], hosted.Does...)
	}
	return slices.DeleteFunc(
		slices.Clone(t.Known),
		func(e known.Entry) bool { return !e.Covers(c.Engine) || !e.Holds(now) },
	)
}

// Limits returns what a hosted consumer's documentation says against the upgrade of a table.
func (t *Team) Limits(s *Subject, c inventory.Consumer, now time.Time) []verdict.Item {
	rec := t.record([]*Subject{s})
	return slices.DeleteFunc(observe.Hosted(rec, s.Facts, now), func(item verdict.Item) bool {
		return item.Allows() != verdict.NoGo || !slices.Contains(item.Consumers, c.Name)
	})
}
