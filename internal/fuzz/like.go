package fuzz

import (
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Like keeps a search to one team's tables, work and runbook.
type Like struct {
	Tables    []LikeTable
	Consumers []LikeConsumer
	// Defaults and Lineage are set if the team needs default values, and row ids.
	Defaults, Lineage bool
}

// LikeConsumer is a job, with the name of its engine.
type LikeConsumer struct {
	Engine string
	Does   []string
}

// LikeTable is the shape of a real table. None of its rows is used.
type LikeTable struct {
	Columns     []table.Column
	PartitionBy []table.PartitionField
	Properties  map[string]string
	// Runbook holds the steps from the upgrade on, each with the name of its engine.
	Runbook []LikeStep
}

// LikeStep is a step of a runbook. Only one that sets properties has arguments.
type LikeStep struct {
	Engine     string
	Operation  table.OpKind
	Properties map[string]string
}

// who returns the places of the consumers that make an operation on an engine.
func (l *Like) who(engine, operation string) (places []int) {
	for i, c := range l.Consumers {
		if c.Engine == vocab.EngineName(engine) && slices.Contains(c.Does, operation) {
			places = append(places, i)
		}
	}
	return places
}

// allows reports whether an engine may take an operation. Any may, with no team.
func (l *Like) allows(engine, operation string) bool {
	return l == nil || len(l.who(engine, operation)) > 0
}

// mayRace reports whether two steps can be those of different consumers.
func (l *Like) mayRace(a, b Step) bool {
	if l == nil {
		return true
	}
	first, second := l.who(a.Engine, a.Operation), l.who(b.Engine, b.Operation)
	return len(first) > 1 || !slices.Equal(first, second)
}

// reads reports whether a cell of a read is some consumer's work.
func (l *Like) reads(cell results.Cell, step Step) bool {
	work := vocab.Read
	if slices.Contains(vocab.Reads, cell.Capability) {
		work = cell.Capability
	} else if strings.HasPrefix(step.Arguments, "at: ") {
		work = vocab.TimeTravel
	}
	return l.allows(cell.Engine, work)
}

func pairs(properties map[string]string) (all []string) {
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		all = append(all, quote(key)+": "+quote(properties[key]))
	}
	return all
}

// followRunbook adds the steps of a team's upgrade.
func (g *generator) followRunbook() {
	for _, due := range g.runbook {
		step, _ := g.step(string(due.Operation))
		if step.Engine, step.ofRunbook = g.engine(due.Engine), true; due.Operation != table.Insert &&
			due.Operation != table.Upgrade {
			step.Arguments = strings.Join(pairs(due.Properties), ", ")
		}
		g.add(step)
	}
}
