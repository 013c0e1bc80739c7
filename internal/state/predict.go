package state

import (
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Work is all that a team does to a table.
type Work struct {
	Does, Needs []string
	// SetsUp holds what some consumer's engine leaves whatever the table's settings, as its service.yaml says.
	SetsUp []string
	// MergesOnRead and CopiesOnWrite say which write modes the table has after the runbook. It may have both.
	MergesOnRead, CopiesOnWrite bool
}

// Predict returns the features that a table has, and those that the work may bring about. Where an inventory cannot
// tell, as with the keys of a job's equality deletes, a feature counts. No verdict rests on it.
func Predict(today Set, w Work) Set {
	does := func(kinds ...table.OpKind) bool {
		return slices.ContainsFunc(kinds, func(kind table.OpKind) bool { return slices.Contains(w.Does, string(kind)) })
	}
	setsUp := func(what string) bool { return slices.Contains(w.SetsUp, what) }
	g := gathered{}
	for _, kind := range table.Kinds() {
		needed := slices.ContainsFunc(
			w.Needs,
			func(need string) bool { return slices.Contains(vocab.KindsOf(need), kind) },
		)
		g.name(Columns(kind), needed || does(table.AddColumn) && !table.Type{Kind: kind}.NeedsV3())
	}
	has, changesRows := Union(today, g.set()).Has, does(vocab.With(vocab.RowLevel)...)
	onV2, hidesRows := has(vocab.OnV2), changesRows && w.MergesOnRead || setsUp(vocab.DeletionVectors)
	rewritesDeletes := does(table.RewriteDeletes) && has(vocab.PositionDeletes)
	vectors := hidesRows || rewritesDeletes || slices.Contains(w.Needs, vocab.DeletionVectors)
	equality := does(table.EqualityDelete) || setsUp(string(table.EqualityDelete))
	branches := does(table.Branch, table.FastForward, table.CherryPick)
	for name, reached := range map[string]bool{
		vocab.V2Snapshots: onV2,
		vocab.V2Branches:  onV2 && (has(vocab.Branches) || branches),
		vocab.RowIDsUnassigned: onV2 || has(vocab.V2Snapshots) && does(table.Rollback) ||
			has(vocab.V2Branches) && does(table.Branch),
		vocab.PositionDeletes:     onV2 && (changesRows && !has(vocab.CopyOnWrite) || setsUp(vocab.DeletionVectors)),
		vocab.DeletionVectors:     vectors,
		vocab.SharedPuffins:       vectors,
		vocab.EqualityDeletes:     equality,
		vocab.NestedEqualityKeys:  equality && has(Columns(table.Struct)),
		vocab.DroppedEqualityKeys: (equality || has(vocab.EqualityDeletes)) && does(table.DropColumn),
		vocab.RewrittenRows:       does(table.Update, table.Merge, table.Compact) || changesRows && w.CopiesOnWrite,
		vocab.CopyOnWrite:         w.CopiesOnWrite,
		vocab.AddedColumns:        does(table.AddColumn),
		vocab.DroppedColumns:      does(table.DropColumn),
		vocab.RenamedColumns:      does(table.RenameColumn),
		vocab.WidenedColumns:      does(table.WidenColumn),
		vocab.RevertedSchema:      does(table.DropColumn, table.RenameColumn, table.SetDefault, table.Replace),
		vocab.SortOrder:           does(table.SetSortOrder),
		vocab.PromotedDates:       setsUp(vocab.PromotedDates) && has(Columns(table.Date)),
		vocab.DefaultValues:       slices.Contains(w.Needs, vocab.DefaultValues) || does(table.SetDefault),
		vocab.Branches:            branches,
	} {
		g.name(name, reached)
	}
	repartitioned := []string{
		vocab.Partitioned, vocab.TimePartitions, vocab.BucketPartitions, vocab.TruncatePartitions,
		vocab.MixedPartitionSpecs, vocab.NullPartitions,
	}
	for _, kind := range Union(today, g.set()).Types() {
		repartitioned = append(repartitioned, vocab.PartitionedBy(kind))
	}
	for _, name := range repartitioned {
		g.name(name, does(table.Repartition))
	}
	// The runbook may end the copying on write.
	return Union(
		g.set(),
		slices.DeleteFunc(today.Lasting(), func(f Feature) bool { return f.Name == vocab.CopyOnWrite }),
	)
}
