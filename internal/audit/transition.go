package audit

import (
	"fmt"

	"github.com/icetrial/icetrial/internal/lake"
)

// transition is what is left to check of two metadata files once the snapshots have been read.
type transition struct {
	at        site
	from, to  lake.Optional // next-row-id
	snapshots []int64       // those added
}

// checkTransition compares two metadata files, and learns under which version the added snapshots were committed.
func (a *auditor) checkTransition(before, after *lake.Table, requested requests) transition {
	a.snapshot = 0
	if before == nil {
		before = &lake.Table{FormatVersion: after.FormatVersion, UUID: after.UUID}
	} else {
		a.checkEvolution(before, after)
	}
	at := a.in(after.MetadataLocation).about(transitionSubject + after.MetadataLocation)
	step := transition{at: at, from: before.NextRowID, to: after.NextRowID}
	upgraded := before.FormatVersion < 3 && after.FormatVersion >= 3
	if after.FormatVersion < before.FormatVersion {
		at.report("version-monotonic", "format-version", fmt.Sprint("at least ", before.FormatVersion),
			after.FormatVersion)
	}
	if before.UUID != "" {
		expect(at, "uuid-stable", "table-uuid", before.UUID, after.UUID)
	}
	if after.FormatVersion >= 2 && after.LastSequenceNumber < before.LastSequenceNumber {
		at.report("sequence-monotonic", "last-sequence-number", fmt.Sprint("at least ", before.LastSequenceNumber),
			after.LastSequenceNumber)
	}

	sequence, counter := before.LastSequenceNumber, rowCounter{before.NextRowID, before.NextRowID}
	for _, s := range after.InCommitOrder() {
		if old := before.Snapshot(s.ID); old != nil {
			if field := differs(old, s); field != "" {
				a.snapshot = s.ID
				at.about(fmt.Sprint(snapshotSubject, s.ID)).
					report("upgrade-snapshots-untouched", field, "the value that was committed", "another")
			}
			continue
		}
		version := versionOf(s, before, after, requested)
		a.version[s.ID], a.snapshot, step.snapshots = version, s.ID, append(step.snapshots, s.ID)
		in := at.about(fmt.Sprint(snapshotSubject, s.ID))
		if version >= 2 && s.SequenceNumber.Set && s.SequenceNumber.Value <= sequence {
			in.report("sequence-monotonic", "sequence-number", fmt.Sprint("more than ", sequence), s.SequenceNumber)
		}
		if version >= 3 && s.FirstRowID.Set {
			counter.check(in, s, s.SequenceNumber.Value == sequence+1)
		}
		sequence = max(sequence, s.SequenceNumber.Value)
	}
	a.snapshot = 0
	if upgraded && len(step.snapshots) == 0 {
		expect(at, "upgrade-next-row-id-zero", "next-row-id", 0, after.NextRowID.Value)
	}
	idsInUse := before.NextRowID.Value > 0 || len(step.snapshots) > 0
	if before.NextRowID.Set && idsInUse && after.FormatVersion >= 3 && !after.NextRowID.Set {
		at.report("next-row-id-advances", "next-row-id", fmt.Sprint("at least ", before.NextRowID), "none")
	}
	if before.FormatVersion < 3 {
		step.from = lake.Some(0)
	}
	if after.FormatVersion < 3 {
		step.to = lake.Optional{}
	}
	return step
}

// rowCounter follows next-row-id through the snapshots of one commit. After a
// first-row-id that is too high, a catalog may continue from either value.
type rowCounter struct{ byAddedRows, byLastSnapshot lake.Optional }

// check needs to know if s is the very next snapshot: a skipped number may be one that came and went.
func (c *rowCounter) check(at site, s *lake.Snapshot, consecutive bool) {
	first, known := s.FirstRowID, c.byAddedRows.Set // unknown after an upgrade, which need not start at 0
	low := first.Value < c.byAddedRows.Value
	if low || known && consecutive && first != c.byAddedRows && first != c.byLastSnapshot {
		at.harmIf(low && s.AddedRows.Value > 0).
			report("snapshot-first-row-id", "first-row-id", c.byAddedRows.Value, first)
	}
	if !known || !consecutive {
		c.byAddedRows = first
	}
	c.byAddedRows = lake.Optional{Value: c.byAddedRows.Value + s.AddedRows.Value, Set: s.AddedRows.Set}
	c.byLastSnapshot = lake.Some(first.Value + s.AddedRows.Value)
}

// versionOf returns the format version under which a snapshot was added, in a step that may also upgrade.
func versionOf(s *lake.Snapshot, before, after *lake.Table, requested requests) int {
	if before.FormatVersion >= after.FormatVersion {
		return before.FormatVersion
	}
	if version, ok := requested.versionAt(s.ID, before.FormatVersion); ok {
		return version
	}
	if s.FirstRowID.Set {
		return after.FormatVersion
	}
	return before.FormatVersion
}

func (a *auditor) checkRowIDsAdvance(step transition) {
	least := step.from.Value
	for _, id := range step.snapshots {
		least += a.assignedIDs[id]
	}
	if step.to.Set && step.to.Value < least {
		step.at.report("next-row-id-advances", "next-row-id", fmt.Sprint("at least ", least), step.to)
	}
}
