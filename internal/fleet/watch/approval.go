package watch

import (
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/verdict"
)

// approval is all that an audit takes from the stored verdict on a table.
type approval struct {
	uuid          string
	formatVersion int
	isGo          bool
	conditions    []verdict.Condition
	// explored holds the features that the search reached, and consumers those who met them.
	explored  state.Set
	consumers []verdict.Consumer
}

func readApprovals(dir string) (all []approval, _ error) {
	if _, err := evidence.CheckSeal(dir, nil); err != nil {
		return nil, err
	}
	v, err := evidence.ReadVerdict(dir)
	if err != nil {
		return nil, err
	}
	for _, t := range v.Tables {
		all = append(
			all,
			approval{t.UUID, t.FormatVersion, t.Verdict == verdict.Go, t.Conditions, t.Explored, t.Consumers},
		)
	}
	return all, nil
}

// approval returns the GO that the evidence gives a table, or nil.
func (w *watcher) approval(uuid string) *approval {
	i := slices.IndexFunc(w.approved, func(a approval) bool { return a.uuid == uuid && a.isGo })
	if i < 0 {
		return nil
	}
	return &w.approved[i]
}

// accepts reports whether the GO covers a fault whose states hold. If a condition was to keep the fault away, the
// rehearsal did not meet it for that reason alone: a step was to end those states, and a property must stay set.
func (a *approval) accepts(e rehearsal.Exposure, t *lake.Table, has state.Set) bool {
	if a == nil {
		return false
	}
	remedies := slices.DeleteFunc(slices.Clone(a.conditions), func(c verdict.Condition) bool {
		return !slices.Contains(e.Remedies, c.ID)
	})
	if len(remedies) == 0 {
		return len(has.Beyond(a.explored)) == 0 && slices.ContainsFunc(a.consumers, func(c verdict.Consumer) bool {
			// The verdict has the version that the engine reported, which may be longer than the inventory's.
			undeclared := func(operation string) bool { return !slices.Contains(c.Does, operation) }
			return c.Name == e.Consumer && strings.HasPrefix(c.Engine+"+", e.Version+"+") &&
				!slices.ContainsFunc(e.Does, undeclared)
		})
	}
	return slices.ContainsFunc(remedies, func(c verdict.Condition) bool {
		return c.Sets != "" && t.Lacks(c.Sets) == ""
	})
}

// unsearched returns the features that the GO says nothing of. Evidence from before the search cannot tell.
func (a *approval) unsearched(has state.Set) state.Set {
	if a == nil || len(a.explored) == 0 {
		return nil
	}
	return has.Beyond(a.explored)
}

// withConditions returns the inventory with each condition's step among its consumer's work.
func (a *approval) withConditions(inv *inventory.Inventory) *inventory.Inventory {
	if a == nil {
		return inv
	}
	wider := *inv
	wider.Consumers = slices.Clone(inv.Consumers)
	for _, condition := range a.conditions {
		for i, c := range wider.Consumers {
			if c.Name == condition.Consumer {
				wider.Consumers[i].Does = append(slices.Clip(c.Does), condition.Operation)
			}
		}
	}
	return &wider
}
