package audit

import (
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
)

// rowsPerPass bounds the memory of comparing a snapshot's rows with its parent's, at about 150 bytes a row.
// More rows take several passes over their stored hashes, each for a share of the ids and of the digests.
var rowsPerPass int64 = 1_000_000

// removedRow is a row that was visible in the parent and is no longer where it was.
type removedRow struct {
	digest  uint64
	id      int64
	updated lake.Optional
	hidden  lake.Hidden // Visible if it went with its file
}

// rowDiff compares the rows that a snapshot took away with those that it brought.
type rowDiff struct {
	a      *auditor
	s      *lake.Snapshot
	fields []lake.Field

	// This pass takes the ids and digests that leave the remainder share when divided by shares.
	share, shares uint64

	byID     map[int64]removedRow
	unproven []removedRow     // those that have an id, and whose digest this pass takes
	balance  map[uint64]int   // visible rows lost, less those gained, by digest
	deleted  map[int64]uint64 // the digests of the rows that were already deleted from removed files
	added    map[uint64]*string

	// These span the passes.
	kept               roaring64.Bitmap // the ids that arrived
	left, leftTwice    roaring64.Bitmap // those that rows gave up
	anyRemoved, anyNew bool
	lost, gained       int
}

func (m *rowDiff) takes(key uint64) bool { return key%m.shares == m.share }

func (m *rowDiff) rows(task lake.Task, visit func(r *lake.Record, digest uint64)) error {
	return m.a.reader.Sums(m.a.ctx, task, lake.View{Fields: m.fields}, fingerprint.Exact, func(r *lake.Record) error {
		visit(r, r.Identity())
		return nil
	})
}

func (a *auditor) checkRows(c *change) {
	s := c.now.Snapshot
	replace := s.Operation() == "replace"
	// With no new rows, what left matters only to a later snapshot of the same step.
	awaited := a.before != nil && s.SequenceNumber.Value < a.table.LastSequenceNumber
	if !replace && (!a.isV3(s) || !slices.ContainsFunc(c.added, lake.Tracked.IsData) && !awaited) {
		return
	}
	m := &rowDiff{a: a, s: s}
	// Values are needed only when rows both leave and arrive.
	if replace ||
		slices.ContainsFunc(c.added, lake.Tracked.IsData) &&
			(len(c.changed) > 0 || slices.ContainsFunc(c.removed, lake.Tracked.IsData)) {
		m.fields = a.table.SchemaOf(s).Fields
	}
	m.shares = uint64(movedRows(c)/rowsPerPass + 1)
	for ; m.share < m.shares; m.share++ {
		if !a.ok(m.pass(c)) {
			return
		}
	}
	if replace && m.lost+m.gained > 0 {
		a.inSnapshot(s).as(Harm).report("operation-matches-change", "summary.operation", "a replace to keep the rows",
			fmt.Sprintf("%d lost and %d gained", m.lost, m.gained))
	}
}

// movedRows estimates the rows that leave or arrive, whichever are more.
func movedRows(c *change) int64 {
	var leaving, arriving int64
	count := func(files []lake.Tracked, data, deletes *int64) {
		for _, f := range files {
			if f.IsData() {
				*data += min(f.Rows, decode.MaxFileRows)
			} else {
				*deletes += min(f.Rows, decode.MaxFileRows)
			}
		}
	}
	count(c.removed, &leaving, &arriving)
	count(c.added, &arriving, &leaving)
	for _, f := range c.changed {
		if f.byEquality {
			// One key may stand for any number of rows.
			leaving += min(f.was.Rows, decode.MaxFileRows)
		}
	}
	return max(leaving, arriving, 0)
}

func (m *rowDiff) pass(c *change) error {
	m.byID, m.deleted, m.unproven = map[int64]removedRow{}, map[int64]uint64{}, m.unproven[:0]
	m.balance, m.added = map[uint64]int{}, map[uint64]*string{}
	if err := m.readRemoved(c); err != nil {
		return err
	}
	for _, f := range c.added {
		if !f.IsData() {
			continue
		}
		if err := m.readAdded(m.a.task(c.now, f)); err != nil {
			return err
		}
	}
	m.checkDroppedIDs()
	for _, n := range m.balance {
		m.lost, m.gained = m.lost+max(n, 0), m.gained+max(-n, 0)
	}
	return nil
}

func (m *rowDiff) weigh(digest uint64, rows int) {
	if m.takes(digest) && m.s.Operation() == "replace" {
		m.balance[digest] += rows
	}
}

func (m *rowDiff) noteRemoved(r *lake.Record, digest uint64, how lake.Hidden) {
	m.anyRemoved = true
	m.weigh(digest, 1)
	if !r.ID.Set {
		return
	}
	row, id := removedRow{digest, r.ID.Value, r.Updated, how}, uint64(r.ID.Value)
	if m.share == 0 {
		m.a.removedIDs.Add(id)
		if m.left.Contains(id) {
			m.leftTwice.Add(id)
		}
		m.left.Add(id)
	}
	if m.takes(id) {
		m.byID[row.id] = row
	}
	if m.takes(digest) {
		m.unproven = append(m.unproven, row)
	}
}

func (m *rowDiff) readRemoved(c *change) error {
	for _, f := range c.removed {
		if !f.IsData() {
			continue
		}
		if err := m.rows(m.a.task(c.parent, f), func(r *lake.Record, digest uint64) {
			if r.Hidden == lake.Visible {
				m.noteRemoved(r, digest, lake.Visible)
			} else if r.ID.Set && m.takes(uint64(r.ID.Value)) {
				m.deleted[r.ID.Value] = digest
			}
		}); err != nil {
			return err
		}
	}
	for _, f := range c.changed {
		var hidden [lake.ByEquality + 1]roaring64.Bitmap
		if err := m.rows(m.a.task(c.now, f.is), func(r *lake.Record, _ uint64) {
			if r.Hidden != lake.Visible {
				hidden[r.Hidden].Add(uint64(r.Position))
			}
		}); err != nil {
			return err
		}
		if err := m.rows(m.a.task(c.parent, f.was), func(r *lake.Record, digest uint64) {
			now := lake.Visible
			for _, how := range []lake.Hidden{lake.ByPosition, lake.ByEquality} {
				if hidden[how].Contains(uint64(r.Position)) {
					now = how
				}
			}
			if r.Hidden == lake.Visible && now != lake.Visible {
				m.noteRemoved(r, digest, now)
			} else if r.Hidden != lake.Visible && now == lake.Visible {
				m.weigh(digest, -1)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

func (m *rowDiff) readAdded(task lake.Task) error {
	at, isV3 := m.a.in(task.Path), m.a.isV3(m.s)
	if m.a.files.get(task.Path).snapshot != m.s.ID && m.s.Operation() != "replace" {
		m.a.idsInDoubt = true
		return nil // checked in the snapshot that wrote it
	}
	return m.rows(task, func(r *lake.Record, digest uint64) {
		if r.Hidden != lake.Visible {
			return
		}
		m.weigh(digest, -1)
		switch id := uint64(r.StoredID.Value); {
		case r.StoredID.Set && isV3:
			if m.share == 0 {
				m.noteStored(task.Path, id)
			}
			if m.takes(id) {
				m.checkStoredID(at, &task, r, digest)
			}
		case m.anyRemoved:
			m.anyNew = true
			if m.takes(digest) && len(m.unproven) > 0 {
				m.added[digest] = &task.Path
			}
		case r.StoredUpdated.Set && isV3:
			at.as(Violation).report("lineage-new-row-null", table.LastUpdated, "null in a new row", r.StoredUpdated)
		}
	})
}

func (m *rowDiff) noteStored(file string, id uint64) {
	if stray := m.a.strayIDs; !m.left.Contains(id) || m.kept.Contains(id) && !m.leftTwice.Contains(id) {
		if stray[file] == nil {
			stray[file] = roaring64.New()
		}
		stray[file].Add(id)
	}
	m.kept.Add(id)
}

func (m *rowDiff) checkStoredID(at site, task *lake.Task, r *lake.Record, sum uint64) {
	id, replace := r.StoredID.Value, m.s.Operation() == "replace"
	switch old, moved := m.byID[id]; {
	case !moved:
		m.checkUnmatchedID(task, r, sum)
	case old.hidden == lake.ByEquality && !replace:
		at.report("lineage-equality-new-row", table.RowID, "null", fmt.Sprint("the replaced row's id ", id))
	case old.digest != sum && r.StoredUpdated.Set && !replace:
		at.harmIf(r.StoredUpdated != m.s.SequenceNumber).
			report("lineage-update-sequence", table.LastUpdated, fmt.Sprint("null in the changed row ", id), r.StoredUpdated)
	case old.digest == sum && r.Updated != old.updated && (replace || old.hidden == lake.Visible):
		// Outside a compaction, this may be an update that set the values which the row already had.
		m.moved(at).
			report("lineage-kept-on-move", table.LastUpdated, fmt.Sprint(old.updated, " in row ", id), r.Updated)
	}
}

func (m *rowDiff) moved(at site) site {
	if m.s.Operation() == "replace" {
		return at
	}
	return at.as(Warning)
}

// checkUnmatchedID judges a stored id that no row gave up in this snapshot.
func (m *rowDiff) checkUnmatchedID(task *lake.Task, r *lake.Record, sum uint64) {
	at, id, first := m.a.in(task.Path), r.StoredID.Value, task.FirstRowID.Value
	if was, ok := m.deleted[id]; ok && was == sum {
		at.report("rewrite-keeps-deletes", table.RowID, "no row that was deleted", fmt.Sprint("the row with id ", id))
		return
	}
	neverAssigned := id < 0 || m.s.FirstRowID.Set && id >= m.s.FirstRowID.Value
	if neverAssigned || m.a.before != nil && !m.a.removedIDs.Contains(uint64(id)) {
		// An id equal to the one that the row would inherit does no harm.
		at.harmIf(id != first+r.Position).
			report("lineage-new-row-null", table.RowID, "null, or the id of a row that was replaced", id)
	}
	m.a.checkBelowNext(id)
}

// checkDroppedIDs looks for ids that did not arrive although their rows did.
func (m *rowDiff) checkDroppedIDs() {
	for _, old := range m.unproven {
		if !m.anyNew || m.kept.Contains(uint64(old.id)) {
			continue
		}
		if path, same := m.added[old.digest]; same && old.hidden == lake.Visible {
			m.moved(m.a.in(*path)).
				report("lineage-kept-on-move", table.RowID, fmt.Sprint(old.id, " in the row that had it"), "null")
		} else if m.s.Operation() != "replace" {
			m.a.inSnapshot(m.s).
				report("update-as-new-row", "", "changed rows with their old ids, or new ones", "rows that left, and others with new ids")
		}
	}
}
