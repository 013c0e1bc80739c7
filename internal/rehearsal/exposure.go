package rehearsal

import (
	"slices"
	"time"

	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/rehearsal/design"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Exposure is a known fault that would harm or stop a consumer, and whose trigger holds for it on a table.
type Exposure struct {
	known.Entry
	// Version is the consumer's engine, as NAME@VERSION.
	Consumer, Version string
	// Remedies names those for the fault that the team could adopt.
	Remedies []string
}

// Exposures goes by the triggers alone, and so may name a fault that a rehearsal would rule out.
// It leaves out a fault for which the team has adopted a remedy.
func (t *Team) Exposures(s *Subject) (all []Exposure) {
	scope := t.scope(s)
	for _, c := range scope.Consumers {
		for _, entry := range scope.Triggered(c) {
			e := t.exposure(c, entry)
			adopted := slices.ContainsFunc(
				scope.Conditions,
				func(k design.Condition) bool { return slices.Contains(e.Remedies, k.Name) },
			)
			i := slices.IndexFunc(
				all,
				func(other Exposure) bool { return other.Consumer == c.Name && other.ID == e.ID },
			)
			switch {
			case entry.Outcome == results.Nonconforming, adopted && !c.KeepsRunning:
			case i < 0:
				all = append(all, e)
			}
		}
	}
	return all
}

func (t *Team) exposure(c inventory.Consumer, entry known.Entry) Exposure {
	e := Exposure{Entry: entry, Consumer: c.Name, Version: c.Engine, Remedies: t.adoptable(entry.ID)}
	if e.PresumedFrom != "" {
		e.About += " That was seen in " + e.PresumedFrom + ", and is presumed of this version."
	}
	return e
}

func (t *Team) adoptable(fault string) (names []string) {
	for _, s := range t.Library {
		if s.Remedy != nil && s.Remedy.Once > 0 && slices.Contains(s.Remedy.For, fault) {
			names = append(names, s.Name)
		}
	}
	return names
}

// scope returns a table with those of the team that use it. A remedy that none of them can carry out is no condition.
func (t *Team) scope(s *Subject) design.Scope {
	return design.Scope{Team: t.On(s.Name), Table: s.described}
}

// Limits returns what a hosted consumer's documentation says against the upgrade of a table.
func (t *Team) Limits(s *Subject, c inventory.Consumer, now time.Time) []verdict.Item {
	rec := &verdict.Record{Inventory: t.Inventory, Setups: t.setups}
	return slices.DeleteFunc(rec.HostedItems(s.Facts, now), func(item verdict.Item) bool {
		return item.Allows() != verdict.NoGo || !slices.Contains(item.Consumers, c.Name)
	})
}
