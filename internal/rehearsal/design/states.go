package design

import (
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// lastingStates gives the state that an operation leaves in the table's metadata, where the audit can find it.
var lastingStates = map[table.OpKind]string{
	table.EqualityDelete: vocab.EqualityDeletes,
	table.AddColumn:      vocab.AddedColumns,
	table.DropColumn:     vocab.DroppedColumns,
	table.RenameColumn:   vocab.RenamedColumns,
	table.WidenColumn:    vocab.WidenedColumns,
	table.SetDefault:     vocab.DefaultValues,
	table.Repartition:    vocab.MixedPartitionSpecs,
	table.Branch:         vocab.Branches,
}

func leavesState(kind table.OpKind) bool { return lastingStates[kind] != "" }

// statesAfter returns the states that a write brings about on a table of the given version, which is in the states met.
func statesAfter(op table.Op, version int, met []string) []string {
	switch nestedKey := slices.ContainsFunc(op.Key, func(f table.Field) bool { return len(f.Path) > 1 }); {
	case vocab.Is(op.Kind, vocab.RowLevel):
		states := []string{vocab.DeletionVectors}
		if version < 3 {
			states = []string{vocab.PositionDeletes}
		}
		if op.Kind != table.Delete {
			states = append(states, vocab.RewrittenRows)
		}
		return states
	case op.Kind == table.EqualityDelete && nestedKey:
		return []string{vocab.EqualityDeletes, vocab.NestedEqualityKeys}
	case op.Kind == table.DropColumn && slices.Contains(met, vocab.EqualityDeletes):
		return []string{vocab.DroppedEqualityKeys}
	case op.Kind == table.AddColumn && !op.Column.Default.IsNull():
		return []string{vocab.DefaultValues}
	case op.Kind == table.AddColumn && op.Column.Type.NeedsV3():
		// The type is one that the team has or needs, so such a column is or will be added.
		return nil
	case op.Kind == table.WidenColumn && op.Column.Type.Has(table.Timestamp, table.TimestampNs):
		return []string{vocab.PromotedDates, vocab.WidenedColumns}
	case leavesState(op.Kind):
		return []string{lastingStates[op.Kind]}
	}
	return nil
}

// countedAfter returns what a require counts that an operation may have added to.
func countedAfter(kind table.OpKind) []string {
	switch {
	case kind == table.EqualityDelete:
		return []string{vocab.EqualityDeletes}
	case kind == table.Insert, vocab.Is(kind, vocab.Publishes), slices.Contains(loads, kind):
		return scenario.Countable
	case kind == table.RewriteDeletes, kind == table.Delete:
		return []string{vocab.PositionDeletes, vocab.DeletionVectors, vocab.SharedPuffins}
	case vocab.Is(kind, vocab.RowLevel), kind == table.Repartition:
		return without(scenario.Countable, []string{vocab.EqualityDeletes})
	}
	return nil
}

func partitionStates(op table.Op) (states []string) {
	for _, field := range op.PartitionBy {
		kind := op.Columns[table.Index(op.Columns, field.Column)].Type.Kind
		states = union(
			states,
			[]string{vocab.Partitioned, vocab.PartitionState(field.Transform), vocab.PartitionedBy(kind)},
		)
	}
	return states
}

// takenBy returns the states in which a partition field concerns a table. The plainest columns stand for any other.
func takenBy(field table.PartitionField, kind table.Kind) []string {
	states := []string{vocab.PartitionState(field.Transform)}
	plain := []table.Kind{table.Int, table.Long, table.String}
	if states[0] == vocab.TimePartitions {
		plain = []table.Kind{table.Date, table.Timestamp, table.TimestampTz}
	}
	if slices.Contains(plain, kind) {
		return states
	}
	return append(states, vocab.PartitionedBy(kind))
}

// taggedStates returns the states that a scenario names in its tags. It does so where the state lies in its values.
func taggedStates(s *scenario.Scenario) []string { return intersect(s.Tags, vocab.States) }

func presentedState(p scenario.Presentation) string {
	switch {
	case p.MultiArgumentTransform:
		return vocab.MultiArgumentTransforms
	case p.EncryptionKeys:
		return vocab.Encryption
	}
	return vocab.UnknownVersion
}
