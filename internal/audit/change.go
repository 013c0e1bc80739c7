package audit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/lake"
)

// change is what one snapshot did to its parent, found from the manifests that they do not share.
type change struct {
	now *view
	// parent is nil when it has expired or is broken. Nothing is then known to be removed.
	parent  *view
	carried map[string]*lake.Listed // the parent's manifests

	added, removed []lake.Tracked
	rewritten      [][2]lake.Tracked // a live entry of the parent, and the new entry for its file
	// changed holds each data file that stays live under other deletes, as the parent has it and as it is now.
	// Their tasks are not kept, as each may list every delete file of its partition.
	changed []changedFile
}

type changedFile struct {
	was, is lake.Tracked
	// byEquality is set if the number of its equality delete files has changed.
	byEquality bool
}

func (a *auditor) changeTo(now, previous *view) *change {
	c := &change{now: now, parent: a.parentOf(now.Snapshot, previous), carried: map[string]*lake.Listed{}}
	if c.parent == nil || c.parent.Err() != nil || now.Err() != nil {
		c.parent = nil
		for f := range now.Live() {
			if f.Status == lake.Added && f.In.AddedSnapshotID == lake.Some(now.Snapshot.ID) {
				c.added = append(c.added, f)
			}
		}
		return c
	}
	shared, dropped := map[string]bool{}, map[lake.FileKey]lake.Tracked{}
	for _, m := range now.Manifests {
		shared[m.Path] = true
	}
	var order []lake.FileKey
	for _, m := range c.parent.Manifests {
		c.carried[m.Path] = m
		if shared[m.Path] {
			continue
		}
		for f := range m.Entries() {
			if f.Live() {
				dropped[f.Key()], order = f, append(order, f.Key())
			}
		}
	}
	kept := map[lake.FileKey]bool{}
	for _, m := range now.Manifests {
		if c.carried[m.Path] != nil {
			continue
		}
		for f := range m.Entries() {
			if old, ok := dropped[f.Key()]; ok {
				c.rewritten, kept[f.Key()] = append(c.rewritten, [2]lake.Tracked{old, f}), kept[f.Key()] || f.Live()
			} else if f.Live() {
				c.added = append(c.added, f)
			}
		}
	}
	for _, key := range order {
		if !kept[key] {
			c.removed = append(c.removed, dropped[key])
		}
	}
	return c
}

func (a *auditor) parentOf(s *lake.Snapshot, previous *view) *view {
	switch {
	case !s.ParentID.Set || s.ParentID.Value == -1:
		// Some writers clear the id of a parent that has expired, and BigQuery exports each state as a replace with
		// none.
		if a.before == nil && (s.SequenceNumber.Value > 1 || s.Operation() == "replace") {
			return nil
		}
		return a.view(nil)
	case previous != nil && previous.Snapshot.ID == s.ParentID.Value:
		return previous
	case a.table.Snapshot(s.ParentID.Value) != nil:
		return a.view(a.table.Snapshot(s.ParentID.Value))
	case a.before != nil:
		return a.expiredParent(s)
	}
	return nil
}

// expiredParent reads a parent that the same step expired. Its files may rightly be gone.
func (a *auditor) expiredParent(s *lake.Snapshot) *view {
	if parent := a.before.Snapshot(s.ParentID.Value); parent != nil {
		_, err := a.before.Digest(a.ctx, lake.ScanOptions{Snapshot: parent.ID})
		if err == nil {
			return a.view(parent)
		} else if !errors.Is(err, lake.ErrUnreadable) {
			a.ok(err)
		}
	}
	a.ok(fmt.Errorf("%w: snapshot %d was not compared with its parent, which is gone", lake.ErrRowsNotChecked, s.ID))
	return nil
}

func (a *auditor) checkChange(c *change, whole bool) {
	s := c.now.Snapshot
	a.idsInDoubt = a.idsInDoubt || c.parent == nil
	a.checkAssignment(c)
	for _, f := range c.added {
		a.checkAdded(s, f)
	}
	for _, pair := range c.rewritten {
		a.checkRewritten(pair[0], pair[1])
	}
	for _, m := range c.now.Manifests {
		if old := c.carried[m.Path]; old != nil {
			expect(
				a.in(s.ManifestList).about(m.Path),
				"entry-sequence-stable",
				"sequence_number",
				old.Sequence.Value,
				m.Sequence.Value,
			)
		}
	}
	a.checkOperation(c)
	if a.deep {
		a.checkContents(c)
	}
	if whole && c.parent != nil {
		c.changed = a.changedFiles(c)
		a.checkDeletesKept(c)
		if a.deep {
			a.checkRows(c)
		}
		if a.deep && a.exhaustive {
			a.checkRevived(c)
		}
	}
}

func (a *auditor) checkAdded(s *lake.Snapshot, f lake.Tracked) {
	if a.files.get(f.Path).snapshot != s.ID {
		return // taken over from another branch or an earlier state
	}
	if f.IsPositionFile() && a.isV3(s) {
		a.inEntry(f).
			report("no-new-position-delete-files", "file_format", "a deletion vector", "the position delete file "+f.Path)
	}
	if f.Content == lake.Data && f.Status == lake.Added && f.StoredFirstRowID.Set {
		a.inEntry(f).report("entry-row-id-null-when-added", "first_row_id", "null for "+f.Path, f.StoredFirstRowID)
	}
	if spec := a.table.Spec(f.In.SpecID); spec != nil {
		for _, field := range spec.Fields {
			if _, _, known := field.Parse(); !known {
				a.in(f.In.Path).
					report("transform-unknown", "partition_spec_id", "a spec of known transforms", field.Transform)
			}
		}
	}
}

// checkRewritten compares a file's new entry with its old one. The new manifest
// is part of the subject, since each rewrite can do the damage anew.
func (a *auditor) checkRewritten(old, f lake.Tracked) {
	at := func() site { return a.in(f.In.Path).about(f.In.Path + " " + f.Path) }
	want := func(value any) string { return fmt.Sprint(value, " for ", f.Path) }
	if old.Sequence != f.Sequence {
		at().harmIf(f.Live()).report("entry-sequence-stable", "sequence_number", want(old.Sequence), f.Sequence)
	}
	if old.FileSequence != f.FileSequence && (f.StoredFileSequence.Set || f.Status == lake.Added) {
		at().as(Violation).
			report("entry-sequence-stable", "file_sequence_number", want(old.FileSequence), f.FileSequence)
	}
	if old.FirstRowID.Set && f.StoredFirstRowID != old.FirstRowID {
		at().harmIf(f.Live() && f.FirstRowID != old.FirstRowID).
			report("entry-row-id-carried", "first_row_id", want(old.FirstRowID), f.StoredFirstRowID)
	}
}

func (a *auditor) checkOperation(c *change) {
	s := c.now.Snapshot
	isDelete := func(f lake.Tracked) bool { return f.Content != lake.Data }
	switch s.Operation() {
	case "append":
		if i := slices.IndexFunc(c.added, isDelete); i >= 0 {
			a.inSnapshot(s).
				report("operation-matches-change", "summary.operation", "an append to add only data files", "the delete file "+c.added[i].Path)
		}
		// An append may shed delete files that no longer apply to anything. Other rules see if they still did.
		if i := slices.IndexFunc(c.removed, func(f lake.Tracked) bool { return !isDelete(f) }); i >= 0 {
			a.inSnapshot(s).
				report("operation-matches-change", "summary.operation", "an append to remove nothing", "that it removes "+c.removed[i].Path)
		}
	case "delete", "overwrite":
		deletes := len(c.removed) > 0 || slices.ContainsFunc(c.added, isDelete)
		if a.isV3(s) && deletes && !slices.ContainsFunc(c.added, func(f lake.Tracked) bool { return f.IsVector() }) {
			a.inSnapshot(s).report("delete-without-vector", "", "a vector, or another kind of delete", "no vector")
		}
	}
}

// changedFiles covers only files that gain or lose a vector, unless the audit is deep.
func (a *auditor) changedFiles(c *change) (changed []changedFile) {
	paths, all := map[string]bool{}, false
	for _, files := range [][]lake.Tracked{c.added, c.removed} {
		for _, f := range files {
			if f.IsVector() {
				paths[f.Referenced] = true
			}
			all = all || a.deep && f.Content != lake.Data && !f.IsVector()
		}
	}
	for _, pair := range c.rewritten {
		all = all || a.deep && pair[0].Sequence != pair[1].Sequence
	}
	if !all && len(paths) == 0 {
		return nil
	}
	sameFiles := func(x, y []lake.Tracked) bool {
		return slices.EqualFunc(x, y, func(f, g lake.Tracked) bool { return f.Key() == g.Key() })
	}
	files := c.parent.Plan().Data
	if !all {
		files = c.parent.dataFiles(paths)
	}
	c.parent.keepOnlyDeletes()
	equalityFiles := compareEqualityFiles(c.parent.Plan(), c.now.Plan())
	for _, old := range files {
		if f, ok := c.now.dataFile(old.Path); ok {
			was, is := a.task(c.parent, old), a.task(c.now, f)
			differ, inNumber := equalityFiles(old, f)
			if differ || !sameFiles(was.Vectors, is.Vectors) || !sameFiles(was.PositionFiles, is.PositionFiles) {
				changed = append(changed, changedFile{old, f, inNumber})
			}
		}
	}
	return changed
}

// compareEqualityFiles returns a function that says whether those of a data file may differ between two snapshots, and
// whether their number does. It only counts, since a stream adds one to every older data file with each commit.
func compareEqualityFiles(before, after *lake.Plan) func(was, is lake.Tracked) (differ, inNumber bool) {
	const kept, other = "kept", "other"
	tally := func(p, otherPlan *lake.Plan) func(lake.Tracked) map[string]int {
		there := map[string]lake.Tracked{}
		for _, d := range otherPlan.Deletes {
			if d.Content == lake.EqualityDeletes {
				there[d.Path] = d
			}
		}
		return p.Tally(func(d lake.Tracked) string {
			switch same, found := there[d.Path]; {
			case d.Content != lake.EqualityDeletes || d.IsVector():
				return ""
			case found && same.Sequence == d.Sequence && same.SamePartition(d):
				return kept
			}
			return other
		})
	}
	tallyBefore, tallyAfter := tally(before, after), tally(after, before)
	return func(was, is lake.Tracked) (differ, inNumber bool) {
		x, y := tallyBefore(was), tallyAfter(is)
		// In one partition a data file has the newest of the kept files, so equal numbers mean equal files.
		sameKept := x[kept] == y[kept] && (x[kept] == 0 || was.SamePartition(is))
		return !sameKept || x[other]+y[other] > 0, x[kept]+x[other] != y[kept]+y[other]
	}
}

func (a *auditor) checkDeletesKept(c *change) {
	for _, f := range c.changed {
		was, is := a.task(c.parent, f.was), a.task(c.now, f.is)
		before, err := a.reader.DeletedPositions(a.ctx, was)
		if a.stopped() || !a.ok(err) || before.IsEmpty() {
			continue
		}
		now, err := a.reader.DeletedPositions(a.ctx, is)
		if !a.ok(err) {
			continue
		}
		rule := [2][2]string{{"position-deletes-kept", "dv-merges-position-deletes"}, {"dv-kept", "dv-merges-previous-dv"}}[len(was.Vectors)][len(is.Vectors)]
		a.checkKept(rule, is.Path, before, now)
	}
}
