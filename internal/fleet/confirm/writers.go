package confirm

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/vocab"
)

func (c *tableCheck) identifyWriters() {
	c.made = map[int64]inventory.Commits{}
	for _, w := range c.audited.Profile.Writers {
		for _, s := range w.Commits {
			one := w
			one.Commits = []*lake.Snapshot{s}
			c.made[s.ID] = rehearsal.CommitsOf(c.engines, []audit.Writer{one})[0]
		}
	}
}

func mayHaveMade(consumer inventory.Consumer, made inventory.Commits) bool {
	alone := inventory.Inventory{Consumers: []inventory.Consumer{consumer}}
	return len(alone.Unlisted([]inventory.Commits{made})) == 0
}

// consumersOf returns those that run a commit's engine, and declare an operation that can make such a commit.
func (c *tableCheck) consumersOf(s *lake.Snapshot) []inventory.Consumer {
	return slices.DeleteFunc(c.approved.team.Everyone(), func(consumer inventory.Consumer) bool {
		return !mayHaveMade(consumer, c.made[s.ID])
	})
}

// isUnknown reports whether a commit's signature leaves open who made it. matched says whether it fits a consumer.
func (c *tableCheck) isUnknown(made inventory.Commits, matched bool) bool {
	if matched {
		return made.Engines[0] == inventory.UnknownEngine
	}
	isEngine := slices.ContainsFunc(c.engines, func(e *service.Service) bool { return e.Name == made.Engines[0] })
	// A hosted platform may sign as the engine that it is built on.
	hostedMay := slices.ContainsFunc(c.approved.team.Hosted, func(consumer inventory.Consumer) bool {
		return slices.ContainsFunc(made.Operations, consumer.Declares)
	})
	return !isEngine || hostedMay
}

// wasRehearsed reports whether some consumer declares one of the operations. A type or a default that the team needs
// comes with a new column.
func (c *tableCheck) wasRehearsed(operations []table.OpKind) bool {
	needsColumn := slices.ContainsFunc(c.approved.team.Needs, func(need string) bool {
		return need != vocab.DeletionVectors && need != vocab.RowLineage
	})
	return operations[0] == table.AddColumn && needsColumn ||
		slices.ContainsFunc(c.approved.team.Everyone(), func(consumer inventory.Consumer) bool {
			return slices.ContainsFunc(vocab.Names(operations), consumer.Declares)
		})
}

func (c *tableCheck) checkWriters() {
	var unlisted, unknown []string
	for _, s := range c.commits[c.forConditions:] {
		made, matched := c.made[s.ID], len(c.consumersOf(s)) > 0
		text := fmt.Sprintf("%s by %s", made.Operations[0], made.Writer)
		if c.isUnknown(made, matched) {
			unknown = append(unknown, text)
		} else if !matched {
			unlisted = append(unlisted, text)
		}
	}
	// A commit that makes no snapshot names no writer, so any consumer that declares it will do.
	for _, step := range c.steps {
		for _, operations := range slices.DeleteFunc(slices.Clone(step.changes), c.wasRehearsed) {
			if operations[0] == table.ExpireSnapshots {
				unknown = append(unknown, string(operations[0])) // some catalogs do it by themselves
			} else {
				unlisted = append(unlisted, string(operations[0]))
			}
		}
	}
	switch {
	case len(unlisted) > 0:
		c.add("writers", Fails, "No consumer was rehearsed with this work: %s.", listOnce(unlisted))
	case len(unknown) > 0:
		c.add("writers", CannotTell, "Nothing tells which consumer did this work: %s.", listOnce(unknown))
	case !c.complete:
		c.add("writers", CannotTell, "Nothing names the writers of the commits that have expired.")
	default:
		c.add("writers", Holds, "Each commit fits the engine and the declared work of a consumer.")
	}
}

func listOnce(items []string) string {
	return prose.List(slices.Compact(slices.Sorted(slices.Values(items))))
}
