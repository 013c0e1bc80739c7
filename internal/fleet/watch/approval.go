package watch

import (
	"slices"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
)

// approval is all that an audit takes from the stored verdict on a table.
type approval struct {
	uuid          string
	formatVersion int
	isGo          bool
	conditions    []verdict.Condition
	// settled holds the known faults that the rehearsal tried and did not meet, or that the approver was shown.
	settled map[consumerFault]bool
}

type consumerFault struct{ consumer, fault string }

func readApprovals(dir string) (all []approval, _ error) {
	if _, err := evidence.CheckSeal(dir, nil); err != nil {
		return nil, err
	}
	v, err := verdict.Read(dir)
	if err != nil {
		return nil, err
	}
	for _, t := range v.Tables {
		a := approval{t.UUID, t.FormatVersion, t.Verdict == verdict.Go, t.Conditions, map[consumerFault]bool{}}
		for _, c := range t.Claims {
			if c.Topic == verdict.Fault && (c.Status == verdict.Shown || c.Status == verdict.Waived) {
				a.settled[consumerFault{c.Consumer, c.Subject}] = true
			}
		}
		all = append(all, a)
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
func (a *approval) accepts(e rehearsal.Exposure, t *lake.Table) bool {
	if a == nil {
		return false
	}
	remedies := slices.DeleteFunc(slices.Clone(a.conditions), func(c verdict.Condition) bool {
		return !slices.Contains(e.Remedies, c.ID)
	})
	if len(remedies) == 0 {
		return a.settled[consumerFault{e.Consumer, e.ID}]
	}
	return slices.ContainsFunc(remedies, func(c verdict.Condition) bool {
		return c.Sets != "" && t.Lacks(c.Sets) == ""
	})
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
