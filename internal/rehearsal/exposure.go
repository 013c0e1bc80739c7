package rehearsal

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal/design"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Exposure is a known fault that would harm or stop a consumer, and whose trigger holds for it on a table.
type Exposure struct {
	known.Entry
	// Version is the consumer's engine, as NAME@VERSION.
	Consumer, Version string
	// Present is set if the table is in the fault's states already.
	Present bool
	// Remedies names those for the fault that the team could adopt.
	Remedies []string
}

// Describe gives the facts of a table that has been audited.
func (t *Team) Describe(ctx context.Context, name string, loaded *lake.Table, result audit.Result) (*Subject, error) {
	s := &Subject{Facts: &verdict.Facts{Name: name}, table: loaded}
	return s, t.surveyor().describe(ctx, s, result)
}

// AddWriters adds the operations of engines whose snapshots were not looked at, and returns those of all.
func (s *Subject) AddWriters(earlier map[string][]string) map[string][]string {
	for engine, work := range earlier {
		s.described.Writers[engine] = union(s.described.Writers[engine], work...)
	}
	return maps.Clone(s.described.Writers)
}

// Exposures goes by the triggers alone, and so may name a fault that a rehearsal would rule out.
// It leaves out a fault for which the team has adopted a remedy.
func (t *Team) Exposures(s *Subject) (all []Exposure) {
	scope := t.scope(s)
	for _, c := range scope.Consumers {
		for _, entry := range scope.Triggered(c) {
			e := Exposure{Entry: entry, Consumer: c.Name, Version: c.Engine, Remedies: t.adoptable(entry.ID)}
			if e.PresumedFrom != "" {
				e.About += " That was seen in " + e.PresumedFrom + ", and is presumed of this version."
			}
			e.Present = !slices.ContainsFunc(entry.Trigger.States, func(state string) bool {
				return state != vocab.KeepsRunning && !slices.Contains(s.States, state)
			})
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
			case e.Present && !all[i].Present:
				all[i] = e
			}
		}
	}
	return all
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
