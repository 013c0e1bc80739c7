package vocab

import "github.com/icetrial/icetrial/harness/table"

// The states that a table can be in, as far as they decide which scenarios and known faults concern it.
// DeletionVectors and DefaultValues are states too.
const (
	// OnV2 is a table that has not been upgraded yet.
	OnV2 = "on-v2"
	// V1Snapshot is a table whose current snapshot was written on v1, and V1Files one that has any such snapshot.
	V1Snapshot = "v1-snapshot"
	V1Files    = "v1-files"
	// V2Snapshots and V2Branches are history and branches from before the upgrade.
	V2Snapshots = "v2-snapshots"
	V2Branches  = "v2-branches"
	// RowIDsUnassigned holds until the first commit after the upgrade, and again after a rollback to v2 history.
	RowIDsUnassigned = "row-ids-unassigned"

	PositionDeletes     = "position-deletes"
	SharedPuffins       = "shared-puffins"
	EqualityDeletes     = "equality-deletes"
	NestedEqualityKeys  = "nested-equality-keys"
	DroppedEqualityKeys = "dropped-equality-keys"
	// RewrittenRows are rows that an update, a merge or a compaction has moved, so that their files store lineage.
	RewrittenRows = "rewritten-rows"
	CopyOnWrite   = "copy-on-write"

	Partitioned         = "partitioned"
	TimePartitions      = "time-partitions"
	BucketPartitions    = "bucket-partitions"
	TruncatePartitions  = "truncate-partitions"
	MixedPartitionSpecs = "mixed-partition-specs"
	// NullPartitions holds for a table that has a data file with a null partition value.
	NullPartitions = "null-partitions"

	// SortOrder holds for a table whose writers are asked to sort their rows.
	SortOrder = "sort-order"

	AddedColumns   = "added-columns"
	DroppedColumns = "dropped-columns"
	RenamedColumns = "renamed-columns"
	WidenedColumns = "widened-columns"
	// RevertedSchema holds once a change has made an earlier schema the current one again.
	RevertedSchema = "reverted-schema"
	// PromotedDates are date columns that have become timestamps, which only v3 allows.
	PromotedDates = "promoted-dates"

	// ORCFiles and AvroFiles hold for a table that has such files, or has that format as its default.
	ORCFiles  = "orc-files"
	AvroFiles = "avro-files"

	Branches                = "branches"
	MultiArgumentTransforms = "multi-argument-transforms"
	Encryption              = "encryption"
	// UnknownVersion is a format version above 3, which no table that icetrial rehearses can have.
	UnknownVersion = "unknown-version"
	// KeepsRunning is a consumer's state: it is not paused and restarted for the upgrade.
	KeepsRunning = "keeps-running"
	// KilledStream is a stream that has died with a commit pending. The runbook stops streams, so no team is in it.
	KilledStream = "killed-stream"
)

// States lists the states.
var States = append([]string{
	OnV2, V1Snapshot, V1Files, V2Snapshots, V2Branches, RowIDsUnassigned,
	PositionDeletes, DeletionVectors, SharedPuffins, EqualityDeletes, NestedEqualityKeys, DroppedEqualityKeys,
	RewrittenRows, CopyOnWrite, Partitioned, TimePartitions, BucketPartitions, TruncatePartitions, MixedPartitionSpecs,
	NullPartitions, SortOrder, AddedColumns, DroppedColumns, RenamedColumns, WidenedColumns, RevertedSchema,
	PromotedDates, DefaultValues, ORCFiles, AvroFiles, Branches,
	MultiArgumentTransforms, Encryption, UnknownVersion, KeepsRunning, KilledStream,
}, PartitionTypeStates...)

// PartitionTypeStates holds each PartitionedBy.
var PartitionTypeStates = func() (states []string) {
	for _, kind := range table.Kinds() {
		states = append(states, PartitionedBy(kind))
	}
	return states
}()

// PartitionedBy returns the state of a table that is partitioned by a column of a type, such as partitioned-by-uuid.
func PartitionedBy(kind table.Kind) string { return "partitioned-by-" + string(kind) }

// PartitionState returns the state of a table that is partitioned by a transform.
func PartitionState(transform string) string {
	switch transform {
	case "year", "month", "day", "hour":
		return TimePartitions
	case "bucket":
		return BucketPartitions
	case "truncate":
		return TruncatePartitions
	}
	return Partitioned
}
