// Package team resolves an inventory, for one table, into the moves that its consumers and its runbook can make, and
// turns a move into steps on a given state of the table. It goes by operations and types, never by an engine's name.
package team

import (
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Team is those who use one table.
type Team struct {
	// Inventory has only that table's consumers.
	*inventory.Inventory
	Table string
	// Features are the table's today.
	Features state.Set
	Remedies []Remedy
	// Uses says what the consumers' jobs do to it.
	Uses []inventory.Use
}

// Move is one operation in one form, on one engine. Its JSON form goes into evidence, and holds no value.
type Move struct {
	// Consumers are all those on the engine that make it.
	Consumers []string `json:"consumers"`
	Engine    string   `json:"engine"`
	Operation string   `json:"operation"`
	Form      string   `json:"form,omitempty"`
	// Job names the consumer's job, if that is the move.
	Job string `json:"job,omitempty"`
	// Runbook is set on a step of the runbook, and Need too if that step only brings one of the needs about.
	Runbook bool   `json:"runbook,omitempty"`
	Need    string `json:"need,omitempty"`
	// Choice is set on a form that a consumer can give up, and Unneeded if only v3 has it and no need lists it.
	Choice   bool `json:"choice,omitempty"`
	Unneeded bool `json:"unneeded,omitempty"`
	// Filters is the type of the column that its filter tests, unless that is the key.
	Filters table.Kind `json:"filters,omitempty"`
	// Adds and Leaves are the types that it involves and the states that it is to bring. A failure leaves none to
	// measure.
	Adds   []table.Kind `json:"adds,omitempty"`
	Leaves []string     `json:"leaves,omitempty"`
	// Meanwhile holds the moves that land while this one's commit is held.
	Meanwhile []Move `json:"meanwhile,omitempty"`
	// Cached is set if the engine has kept the table since before the upgrade.
	Cached bool `json:"cached,omitempty"`
	// Stream is what a stream does, if that is the move. Stages counts the runbook's steps that are made within it.
	Stream string `json:"stream,omitempty"`
	Stages int    `json:"stages,omitempty"`

	Reach `json:"-"`
	plan  func(*draft) []scenario.Step
}

// Reach says which states a form must meet.
type Reach struct {
	Breadth Breadth
	// Aimed is set if the form picks rows of one file, and so meets only that file's features and the table's.
	Aimed bool
	// Also names a feature that it must meet whatever its breadth.
	Also string
	// Brings is the kind of column whose edge values it writes, and Tests the kind that it filters or leaves out.
	Brings, Tests string
	// MeetsNeed is set on a form that gives the table a column which the team needs v3 for.
	MeetsNeed bool
	// Equality is set on a filter for one value, whose answer can differ with each value and with the nulls beside it.
	Equality bool
	// Prunes is set on a filter of a partition's source, which must also cope with a null partition.
	Prunes bool
}

// Breadth is how many features a form meets.
type Breadth int

// The breadths.
const (
	// Rare forms meet a table with no delete, and each kind of delete.
	Rare Breadth = iota
	// Common forms do so in each phase of the upgrade.
	Common
	// Plain forms meet every feature.
	Plain
)

// ID is equal for the same move in any state and any rehearsal.
func (m Move) ID() string {
	parts := []string{m.Engine, m.Operation, m.Form, m.Need}
	if m.Runbook {
		parts = append(parts, "runbook")
	}
	if m.Cached {
		parts = append(parts, "cached")
	}
	if m.Stream != "" {
		parts = append(parts, m.Stream)
	}
	for _, other := range m.Meanwhile {
		parts = append(parts, "("+other.ID()+")")
	}
	return strings.Join(parts, " ")
}

// IsUpgrade reports whether the move raises the format version.
func (m Move) IsUpgrade() bool { return m.Operation == string(table.Upgrade) }

// DeletesFiles reports whether the move may delete files that other states share, as any job may.
func (m Move) DeletesFiles() bool { return m.Job != "" || vocab.Is(m.Operation, vocab.DeletesFiles) }

// Reads reports whether the move leaves the table as it is.
func (m Move) Reads() bool {
	return slices.Contains(vocab.Reads, m.Operation) || m.Stream == vocab.Read
}

// Avoidable reports whether a consumer can give the form up. A read's filter leaves no state that other moves rest on.
func (m Move) Avoidable() bool { return m.Choice || m.Reads() && m.Filters != "" }

// Upgrades reports whether the table is yet to be upgraded.
func (t *Team) Upgrades() bool { return t.Features.Has(vocab.OnV2) }

// needs counts a declared change of defaults as a need for them.
func (t *Team) needs(need string) bool {
	return slices.Contains(t.Needs, need) || t.Features.Has(need) || Meets(t.Features, need) ||
		need == vocab.DefaultValues && len(t.Who(string(table.SetDefault))) > 0
}

// Meets reports whether a table has what a need asks for.
func Meets(features state.Set, need string) bool {
	if need == vocab.RowLineage {
		return !features.Has(vocab.OnV2) && !features.Has(vocab.RowIDsUnassigned) && features.Has(state.DataFiles)
	}
	hasColumn := func(kind table.Kind) bool { return features.Has(state.Columns(kind)) }
	return features.Has(need) || slices.ContainsFunc(vocab.KindsOf(need), hasColumn)
}

// Does returns a consumer's own work, without the runbook's steps.
func Does(inv *inventory.Inventory, c inventory.Consumer) []string {
	return slices.DeleteFunc(inv.Work(c), func(operation string) bool {
		forRunbook := operation == string(table.Upgrade) || operation == string(table.SetProperties)
		// How a table is replaced is all in the job's own statement.
		return forRunbook && !c.Declares(operation) || operation == string(table.Replace) && c.OnlyInJobs(operation)
	})
}

// Moves returns all that the consumers can do to a table with such columns.
func (t *Team) Moves(columns []state.Column) (moves []Move) {
	for _, c := range t.Consumers {
		does := Does(t.Inventory, c)
		for _, operation := range does {
			for _, f := range formsOf(operation, columns, does) {
				// A job shows which statements it has, so only the rows and values are open.
				if !f.choice || !c.OnlyInJobs(operation) {
					moves = joined(moves, t.move(c, operation, f))
				}
			}
		}
	}
	return append(moves, t.jobMoves()...)
}

// joined adds a move, or its consumers to the same move of another's.
func joined(moves []Move, m Move) []Move {
	at := slices.IndexFunc(moves, func(o Move) bool { return o.Form == m.Form && o.ID() == m.ID() })
	if at < 0 {
		return append(moves, m)
	}
	moves[at].Consumers = lists.Union(moves[at].Consumers, m.Consumers...)
	return moves
}

func (t *Team) move(c inventory.Consumer, operation string, f form) Move {
	unlisted := func(need string) bool { return !t.needs(need) }
	f.MeetsNeed = len(f.needs) > 0 && !slices.ContainsFunc(f.needs, unlisted)
	return Move{
		Consumers: []string{c.Name}, Engine: c.Engine, Operation: operation, Form: f.name, Filters: f.filters,
		Adds: f.adds, Leaves: f.leaves,
		Choice: f.choice, Unneeded: f.choice && slices.ContainsFunc(f.needs, unlisted), Reach: f.Reach, plan: f.plan,
	}
}

// KeepsRunning returns the move as only those of its consumers make it who are not paused. It may have none.
func (t *Team) KeepsRunning(m Move) Move {
	m.Consumers = lists.Where(m.Consumers, func(name string) bool { return t.consumer(name).KeepsRunning })
	return m
}

// consumer returns the zero value for a name that the table's consumers lack.
func (t *Team) consumer(name string) inventory.Consumer {
	for _, c := range t.Consumers {
		if c.Name == name {
			return c
		}
	}
	return inventory.Consumer{}
}
