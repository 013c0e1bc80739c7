// Package design turns an inventory and a table into the claims that GO needs, and the scenarios that test them:
// a trial made from the table's own rows, and the built-in scenarios narrowed to the team's work.
// It is pure, and goes by operations, types and states, never by a scenario's or an engine's name.
package design

import (
	"maps"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Table is what the audit of a whole source table says, never a sample of it.
type Table struct {
	Name        string
	Version     int
	Columns     []table.Column
	PartitionBy []table.PartitionField
	// Properties holds those that change how engines write and read.
	Properties map[string]string
	Rows       int64
	// States are those that it is in now.
	States []string
	// Writers holds, by engine name, the operations that its snapshots show.
	Writers map[string][]string
	// Refs names its branches, other than main, and its tags.
	Refs []string
}

// Scope is one team on one table.
type Scope struct {
	Team
	Table
}

func (s Scope) has(states ...string) bool {
	return slices.ContainsFunc(states, func(state string) bool { return slices.Contains(s.States, state) })
}

// types returns the column types that the table has or the team needs.
func (s Scope) types() []table.Kind {
	kinds := []table.Kind{table.Int, table.Long, table.String} // every scenario numbers and names its rows
	for _, need := range s.Needs {
		kinds = append(kinds, vocab.KindsOf(need)...)
	}
	return union(kinds, kindsIn(s.Columns))
}

func kindsIn(columns []table.Column) []table.Kind {
	return slices.DeleteFunc(table.Kinds(), func(k table.Kind) bool {
		return !slices.ContainsFunc(columns, func(c table.Column) bool { return c.Type.Has(k) })
	})
}

// reachable returns the states that the table is in, or that the team's work can bring about. Where the inventory
// cannot tell, as with the keys of a job's equality deletes, a state counts as reachable.
func (s Scope) reachable() []string {
	onV2, changesRows := s.Version < 3, s.declares(rowChanges...)
	vectors := changesRows || s.needs(vocab.DeletionVectors) || s.declares(table.RewriteDeletes)
	upserts := slices.ContainsFunc(s.Consumers, s.upserts)
	equality := upserts || s.declares(table.EqualityDelete)
	nested := slices.Contains(s.types(), table.Struct)
	repartitions := s.declares(table.Repartition)
	reached := map[string]bool{
		vocab.V2Snapshots: onV2,
		vocab.V2Branches: onV2 &&
			(s.has(vocab.Branches) || s.declares(table.Branch, table.FastForward, table.CherryPick)),
		vocab.RowIDsUnassigned: onV2 || s.has(vocab.V2Snapshots) && s.declares(table.Rollback) ||
			s.has(vocab.V2Branches) && s.declares(table.Branch),
		vocab.PositionDeletes:     onV2 && changesRows,
		vocab.DeletionVectors:     vectors,
		vocab.SharedPuffins:       vectors,
		vocab.EqualityDeletes:     equality,
		vocab.NestedEqualityKeys:  equality && nested,
		vocab.DroppedEqualityKeys: (equality || s.has(vocab.EqualityDeletes)) && s.declares(table.DropColumn),
		vocab.RewrittenRows: s.declares(table.Update, table.Merge, table.Compact) ||
			changesRows && s.copiesOnWrite(),
		vocab.CopyOnWrite:         s.copiesOnWrite(),
		vocab.Partitioned:         repartitions,
		vocab.TimePartitions:      repartitions,
		vocab.BucketPartitions:    repartitions,
		vocab.TruncatePartitions:  repartitions,
		vocab.MixedPartitionSpecs: repartitions,
		vocab.NullPartitions:      repartitions,
		vocab.AddedColumns:        s.declares(table.AddColumn),
		vocab.DroppedColumns:      s.declares(table.DropColumn),
		vocab.RenamedColumns:      s.declares(table.RenameColumn),
		vocab.WidenedColumns:      s.declares(table.WidenColumn),
		vocab.PromotedDates:       s.promotesDates() && slices.Contains(s.types(), table.Date),
		vocab.DefaultValues:       s.needs(vocab.DefaultValues) || s.declares(table.SetDefault),
		vocab.Branches:            s.declares(table.Branch, table.FastForward, table.CherryPick),
	}
	for _, kind := range s.types() {
		reached[vocab.PartitionedBy(kind)] = repartitions
	}
	return slices.DeleteFunc(
		slices.Clone(vocab.States),
		func(state string) bool { return !reached[state] && !s.has(state) },
	)
}

const mergeOnRead = "merge-on-read"

// MergesOnRead reports whether a table's properties set every kind of row change to merge-on-read.
func MergesOnRead(properties map[string]string) bool {
	for key, mode := range scenario.ModeProperties(mergeOnRead) {
		if properties[key] != mode {
			return false
		}
	}
	return true
}

// modes returns the write modes that the table will have after the upgrade. One that is not set is empty.
func (s Scope) modes() map[string]string {
	modes := scenario.ModeProperties(mergeOnRead)
	for key := range modes {
		if !s.needs(vocab.DeletionVectors) {
			modes[key] = s.Properties[key]
		}
	}
	maps.Copy(modes, s.conditionModes())
	return modes
}

func (s Scope) copiesOnWrite() bool { return !MergesOnRead(s.modes()) }

// Situation returns what the triggers of a consumer's known faults are held against.
func (s Scope) Situation(c inventory.Consumer) known.Situation {
	now := known.Situation{Does: s.Work(c), Types: s.types(), States: s.reachable(), Writers: map[string][]string{}}
	if c.KeepsRunning {
		now.States = append(now.States, vocab.KeepsRunning)
	}
	maps.Copy(now.Writers, s.Writers)
	for _, other := range s.Consumers {
		name := vocab.EngineName(other.Engine)
		now.Writers[name] = union(now.Writers[name], other.Does)
	}
	for _, hosted := range s.Hosted {
		// Nobody knows whose code a hosted platform writes with.
		now.Writers[""] = union(now.Writers[""], hosted.Does)
	}
	return now
}
