// Package audit checks the files of an Iceberg table against the format, after
// one step of a run or on their own. It only reads.
package audit

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/icetrial/icetrial/internal/lake"
)

// auditor collects the findings of one audit.
type auditor struct {
	ctx    context.Context // an auditor lives for one call
	table  *lake.Table
	reader *lake.Reader
	deep   bool
	// exhaustive is set when the audit is all that stands between the commits and their users, so that no bound on its
	// work may cut it short. In a run or a rehearsal, a model of the rows checks them too.
	exhaustive bool
	// remote is set when a whole table is audited, whose store may be far away. Waits then count more than work.
	remote bool
	// before is the table as the writer found it, if one step is being audited.
	before *lake.Table

	// version is the format version under which a snapshot was committed, where history tells.
	version  map[int64]int
	snapshot int64 // the one being checked
	// checked holds the snapshots that an earlier audit has covered.
	checked map[int64]bool

	files     fileIndex
	manifests map[listing]int64     // those whose entries have been checked, with the first snapshot that has them
	contents  map[lake.FileKey]bool // files whose content has been checked
	records   map[listRecord]bool   // those that have been compared with their manifests
	vectors   []vectorCheck
	dataRows  map[lake.FileKey]int64 // the rows of each vector's data file
	// idsEnd is above every row id met so far, and idsBefore above those of earlier snapshots.
	idsEnd, idsBefore int64
	assignedIDs       map[int64]int64 // row ids, by snapshot
	// removedIDs holds the ids of rows that left. An engine may delete in one snapshot and insert in the next.
	removedIDs roaring64.Bitmap
	// strayIDs holds, by file, the ids that the snapshot being checked stores although no row gave them up.
	strayIDs map[string]*roaring64.Bitmap
	// idsInDoubt is set once the commits alone no longer prove that the rows of a branch have distinct ids.
	idsInDoubt bool

	findings   []Finding
	index      map[string]int
	notChecked map[string]bool
	unread     map[int64]bool // the snapshots whose check met a file that is missing or beyond this reader
	encrypted  bool           // some manifests are encrypted
	unreadable bool           // some read failed through the table's own fault
	err        error          // an outage, which voids the audit
}

// listing is a manifest with what its entries inherit.
type listing struct {
	path       string
	firstRowID lake.Optional
}

func newAuditor(ctx context.Context, t *lake.Table, deep bool) *auditor {
	return &auditor{
		ctx:         ctx,
		table:       t,
		reader:      t.Reader(),
		deep:        deep,
		version:     map[int64]int{},
		files:       fileIndex{numbers: map[string]int32{}},
		manifests:   map[listing]int64{},
		contents:    map[lake.FileKey]bool{},
		records:     map[listRecord]bool{},
		checked:     map[int64]bool{},
		dataRows:    map[lake.FileKey]int64{},
		assignedIDs: map[int64]int64{},
		index:       map[string]int{},
		notChecked:  map[string]bool{},
		unread:      map[int64]bool{},
		idsInDoubt:  true,
	}
}

// add keeps the first of the worst findings with one key.
func (a *auditor) add(f Finding) {
	key := f.Key()
	a.idsInDoubt = a.idsInDoubt || f.Severity.Fails()
	if i, ok := a.index[key]; !ok {
		a.index[key] = len(a.findings)
		a.findings = append(a.findings, f)
	} else if f.Severity.rank() < a.findings[i].Severity.rank() {
		a.findings[i] = f
	}
}

// ok reports whether a read succeeded. If not, it records why.
func (a *auditor) ok(err error) bool {
	var broken *lake.FileError
	a.unreadable = a.unreadable || errors.Is(err, lake.ErrUnreadable)
	switch {
	case err == nil:
		return true
	case errors.Is(err, lake.ErrRowsNotChecked):
		a.unread[a.snapshot] = true
		if len(a.notChecked) < maxReasons {
			a.notChecked[err.Error()] = true
		}
	case !errors.As(err, &broken):
		a.err = cmp.Or(a.err, err)
	case errors.Is(err, fs.ErrNotExist):
		a.unread[a.snapshot] = true
		a.missing(broken.URI)
	case errors.Is(err, lake.ErrTwoVectors), errors.Is(err, lake.ErrVector):
		// The vector rules say more.
	case broken.URI == a.table.MetadataLocation:
		a.inMetadata(broken.Err.Error()).report("file-decodes", "", "valid metadata", broken.Err)
	default:
		a.in(broken.URI).report("file-decodes", "", "a valid file", broken.Err)
	}
	return false
}

const maxReasons = 5

func (a *auditor) missing(uri string) {
	a.in(uri).report("file-exists", "", "the file", "no such file")
}

func (a *auditor) stopped() bool {
	a.err = cmp.Or(a.err, a.ctx.Err())
	return a.err != nil
}

// isV3 reports whether a snapshot was committed on v3. History decides where it
// can, so that a writer who leaves out first-row-id does not pass as older.
func (a *auditor) isV3(s *lake.Snapshot) bool {
	if version, ok := a.version[s.ID]; ok {
		return version >= 3
	}
	return a.table.FormatVersion >= 3 && s.FirstRowID.Set
}

// predatesV3 is not the opposite of isV3: it needs proof.
func (a *auditor) predatesV3(s *lake.Snapshot) bool {
	version, ok := a.version[s.ID]
	return a.table.FormatVersion < 3 || ok && version < 3
}

func heads(t *lake.Table) map[int64]bool {
	ids := map[int64]bool{t.CurrentSnapshotID: true}
	for _, ref := range t.Refs {
		ids[ref.SnapshotID] = true
	}
	return ids
}

// depth says how much of a snapshot is checked.
type depth struct {
	skip   bool // nothing
	commit bool // what it changed, from the manifests that differ from its parent's
	whole  bool // the rules that need all of its live files at once
}

// checkSnapshots goes through the retained snapshots, oldest first. All of them must have their files.
func (a *auditor) checkSnapshots(depthOf func(*lake.Snapshot) depth) {
	var previous *view
	ordered := slices.DeleteFunc(a.table.InCommitOrder(), func(s *lake.Snapshot) bool { return depthOf(s).skip })
	snapshots := slices.Values(ordered)
	if a.remote {
		snapshots = a.reader.SnapshotsAhead(a.ctx, ordered, a.deep)
	}
	for s := range snapshots {
		if a.stopped() {
			return
		}
		d := depthOf(s)
		a.snapshot = s.ID
		if parent := a.table.Snapshot(s.ParentID.Value); parent != nil && a.checked[parent.ID] {
			previous = a.trust(parent)
		}
		a.idsBefore, a.strayIDs = a.idsEnd, map[string]*roaring64.Bitmap{}
		v := a.view(s)
		if v == nil {
			continue
		}
		for _, m := range v.Manifests {
			a.checkManifestOnce(s, m)
		}
		if d.commit {
			a.checkList(v)
			a.checkChange(a.changeTo(v, previous), d.whole)
		}
		previous = v
		if d.whole {
			a.checkState(v)
		}
	}
	a.checkVectors()
	a.noteCheckedHeads()
	a.checkFilesExist()
	a.snapshot = 0
}
