package known

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/vocab"
)

// ordinaryStates are those that most tables pass through once they are upgraded and have rows deleted.
var ordinaryStates = []string{
	vocab.OnV2,
	vocab.V2Snapshots,
	vocab.RowIDsUnassigned,
	vocab.PositionDeletes,
	vocab.DeletionVectors,
	vocab.SharedPuffins,
	vocab.RewrittenRows,
	vocab.CopyOnWrite,
	vocab.Partitioned,
}

// Special reports whether the fault takes something that an ordinary table or job lacks: a certain type, a state that
// few tables reach, a certain other engine's files, or an uncommon way of reading.
func (e *Entry) Special() bool {
	t := e.Trigger
	rareState := slices.ContainsFunc(
		t.States,
		func(state string) bool { return !slices.Contains(ordinaryStates, state) },
	)
	ordinaryWork := len(e.Work()) == 0 ||
		slices.ContainsFunc(e.Work(), func(work string) bool { return vocab.KindOfWork(work) != "" })
	return rareState || !ordinaryWork || len(t.Types)+len(t.Within)+len(t.WrittenBy) > 0
}

// stateWords has the states whose names do not read as "a table with NAME".
var stateWords = map[string]string{
	vocab.OnV2:                "a past on v2",
	vocab.V1Snapshot:          "a current snapshot from v1",
	vocab.V1Files:             "files from v1",
	vocab.V2Snapshots:         "snapshots from before the upgrade",
	vocab.V2Branches:          "a branch from before the upgrade",
	vocab.RowIDsUnassigned:    "no commit since the upgrade",
	vocab.SharedPuffins:       "several deletion vectors in one Puffin file, as after any delete across files",
	vocab.NestedEqualityKeys:  "equality deletes on a struct's field",
	vocab.DroppedEqualityKeys: "equality deletes on a column that was dropped",
	vocab.RewrittenRows:       "rows that were updated or compacted",
	vocab.CopyOnWrite:         "copy-on-write mode",
	vocab.Partitioned:         "partitions",
	vocab.NullPartitions:      "a partition whose value is null",
	vocab.SortOrder:           "a sort order",
	vocab.RevertedSchema:      "a schema that has gone back to an earlier one",
	vocab.ORCFiles:            "ORC files",
	vocab.AvroFiles:           "Avro files",
	vocab.UnknownVersion:      "a format version above 3",
	vocab.KilledStream:        "a stream that is killed with a commit pending",
	vocab.KeepsRunning:        "a job that keeps running across the upgrade",
}

// When says in plain words each way to meet a fault, given its entries.
func When(entries ...Entry) string {
	var order []string
	work := map[string][]string{}
	for _, e := range entries {
		with := e.Trigger.words()
		earlier, seen := work[with]
		if !seen {
			order = append(order, with)
		}
		if len(e.Work()) == 0 || seen && earlier == nil {
			work[with] = nil
			continue
		}
		for _, operation := range e.Work() {
			if !slices.Contains(work[with], operation) {
				work[with] = append(work[with], operation)
			}
		}
	}
	if plain, ok := work[""]; ok {
		// What an ordinary table meets anyway needs no second mention.
		order = slices.DeleteFunc(order, func(with string) bool {
			return with != "" && (plain == nil || slices.Equal(work[with], plain))
		})
	}
	for i, with := range order {
		order[i] = cmp.Or(prose.Either(work[with]), "any work") + with
	}
	return strings.Join(order, "; or ")
}

// words says what the trigger takes besides the work, as the end of a sentence.
func (t Trigger) words() string {
	var with []string
	if column := "a column of type " + prose.Either(vocab.Names(t.Types)); len(t.Types) > 0 && len(t.Within) > 0 {
		with = append(with, column+" inside a "+prose.Either(vocab.Names(t.Within)))
	} else if len(t.Types) > 0 {
		with = append(with, column)
	}
	for _, state := range t.States {
		if stateWords[state] != "" {
			with = append(with, stateWords[state])
		} else if kind, ok := strings.CutPrefix(state, vocab.PartitionedBy("")); ok {
			with = append(with, "a partition column of type "+kind)
		} else {
			with = append(with, strings.ReplaceAll(state, "-", " "))
		}
	}
	if len(t.WrittenBy) > 0 {
		with = append(with, "files that "+prose.Either(slices.Sorted(maps.Keys(t.WrittenBy)))+" wrote")
	}
	if len(with) == 0 {
		return ""
	}
	return ", with " + prose.List(with)
}
