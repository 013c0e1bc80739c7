package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/store"
)

// Format is the version of Result's JSON form.
const Format = 1

// Limits on how much of a long history Table reads.
const (
	maxLogFiles = 100
	maxLogBytes = 512 << 20
	// wholeEntries is how many entries, summed over old snapshots, get the rules that need a whole snapshot.
	wholeEntries = 2_000_000
)

// Result is the audit of a table as it stands.
type Result struct {
	Format   int    `json:"format"`
	Metadata string `json:"metadata"`
	Deep     bool   `json:"deep"`
	// Profile is nil when the metadata file cannot be decoded.
	Profile *Profile `json:"profile,omitempty"`
	Hazards []Hazard `json:"hazards"`
	// Findings come worst first. They can be given to Commit as Standing.
	Findings []Finding `json:"findings"`
	// Complete is false when the audit could not read all that it was asked to, as with encryption.
	Complete bool `json:"complete"`
	// RowsChecked is set when the audit was deep, and every file could be read.
	RowsChecked bool `json:"rows_checked"`
	// LiveRows counts the rows of the current snapshot that no delete hides. A deep audit sets it if it can read them.
	LiveRows *int64 `json:"live_rows,omitempty"`
	// NotChecked says which files are in a form that the audit cannot read.
	NotChecked []string `json:"not_checked,omitempty"`
	// Limits says where a long history was cut short.
	Limits []string `json:"limits,omitempty"`
	// Unread lists the snapshots of this audit whose data was not read in full.
	Unread []int64 `json:"-"`
	// SchemaUnchecked is set if the schema changed since the earlier audit, in metadata files that are gone.
	SchemaUnchecked bool `json:"-"`
}

// Fails reports whether any finding is a harm or a violation.
func (r Result) Fails() bool { return len(r.Findings) > 0 && r.Findings[0].Severity.Fails() }

// WithoutValues returns the result with no value of the table in its findings and reasons.
func (r Result) WithoutValues() Result {
	r.Findings, r.NotChecked = slices.Clone(r.Findings), slices.Clone(r.NotChecked)
	for i, f := range r.Findings {
		r.Findings[i] = f.WithoutValues()
	}
	for i, reason := range r.NotChecked {
		r.NotChecked[i] = lake.HidePartitions(reason)
	}
	return r
}

// Location audits the table whose metadata file the user named. A broken file
// is a finding, but a missing one is fs.ErrNotExist.
func Location(ctx context.Context, store lake.Store, uri string, deep bool) (Result, error) {
	if _, err := store.Stat(ctx, uri); errors.Is(err, fs.ErrNotExist) {
		return Result{}, fmt.Errorf("%s: %w; give the table's current metadata file", uri, err)
	}
	return Current(ctx, store, uri, deep)
}

// Current audits the table whose metadata file a catalog named. A broken or missing file is a finding.
func Current(ctx context.Context, store lake.Store, uri string, deep bool) (Result, error) {
	t, err := lake.Load(ctx, store, uri)
	if err == nil {
		return Since(ctx, t, deep, Checked{})
	} else if !errors.Is(err, lake.ErrUnreadable) {
		return Result{}, err
	}
	a := newAuditor(ctx, &lake.Table{}, deep)
	a.ok(err)
	return Result{Format: Format, Metadata: uri, Deep: deep, Hazards: []Hazard{}, Findings: a.findings}, nil
}

// Table audits a table's metadata, manifests and vectors, and its data too if deep. It spends a bounded effort on old
// snapshots, and so suits a question about the table as it is. It fails only if the store does, or ctx ends.
func Table(ctx context.Context, t *lake.Table, deep bool) (Result, error) {
	return newAuditor(ctx, t, deep).audit(Checked{})
}

// Since audits every commit that an earlier audit has not, and looks for each live file. The profile's writers are
// those of these commits.
func Since(ctx context.Context, t *lake.Table, deep bool, earlier Checked) (Result, error) {
	a := newAuditor(ctx, t, deep)
	a.exhaustive, a.idsInDoubt = true, len(earlier.Snapshots) == 0
	for _, id := range earlier.Snapshots {
		a.checked[id] = true
	}
	return a.audit(earlier)
}

func (a *auditor) audit(earlier Checked) (Result, error) {
	t, deep := a.table, a.deep
	a.remote = true
	result := Result{Format: Format, Metadata: t.MetadataLocation, Deep: deep}
	steps, oldest, cut := a.checkLog(earlier)
	if cut != "" {
		result.Limits = append(result.Limits, cut)
		result.SchemaUnchecked = earlier.Metadata != "" && oldest.CurrentSchemaID != earlier.Schema
		a.idsInDoubt = true
	}
	if ordered := t.InCommitOrder(); len(ordered) > 0 && earlier.Metadata == "" && ordered[0].SequenceNumber.Value > 1 {
		const format = "the commits before snapshot %d have expired, so rows that they brought back look like any other"
		result.Limits = append(result.Limits, fmt.Sprintf(format, ordered[0].ID))
	}
	a.checkMetadata()
	current, _ := t.Current() // main-ref-current reports a dangling id
	head := a.view(current)
	if head == nil {
		head = a.view(nil)
	}
	a.reader.Hold()
	whole := a.wholeSnapshots(head)
	inPart := slices.DeleteFunc(
		t.InCommitOrder(),
		func(s *lake.Snapshot) bool { return whole[s.ID] || a.checked[s.ID] },
	)
	if len(inPart) > 0 {
		result.Limits = append(
			result.Limits,
			fmt.Sprintf("%d old snapshots were checked manifest by manifest, but not as a whole", len(inPart)),
		)
	}
	a.checkSnapshots(
		func(s *lake.Snapshot) depth { return depth{skip: a.checked[s.ID], commit: true, whole: whole[s.ID]} },
	)
	for _, step := range steps {
		a.checkRowIDsAdvance(step)
	}
	a.checkPartitionStatistics()
	result.Profile = a.profile(head)
	if deep && earlier.Metadata == "" && !a.stopped() {
		if rows, err := a.reader.Count(a.ctx); a.ok(err) {
			result.LiveRows = &rows
		}
	}
	if a.stopped() {
		return Result{}, a.err
	}
	sortFindings(a.findings)
	result.Hazards, result.Findings = hazards(result.Profile), append([]Finding{}, a.findings...)
	result.NotChecked = slices.Sorted(maps.Keys(a.notChecked))
	result.Complete = !a.encrypted && (!deep || len(result.NotChecked) == 0)
	result.RowsChecked = deep && result.Complete && !a.unreadable
	for _, s := range t.Snapshots {
		if !a.checked[s.ID] && (!deep || a.unread[s.ID]) {
			result.Unread = append(result.Unread, s.ID)
		}
	}
	return result, nil
}

// wholeSnapshots picks every branch and tag, and the newest snapshots that the budget allows.
func (a *auditor) wholeSnapshots(head *view) map[int64]bool {
	t, entries := a.table, 1
	for _, m := range head.Manifests {
		entries += len(m.Manifest.Entries)
	}
	tips, whole := heads(t), map[int64]bool{}
	for i, s := range t.InCommitOrder() {
		if a.exhaustive || tips[s.ID] || len(t.Snapshots)-i <= wholeEntries/entries {
			whole[s.ID] = true
		}
	}
	return whole
}

// beyondReach reports whether an earlier metadata file failed for a lasting reason, and not in an outage.
// The log of a table that has moved names folders that may be closed or gone.
func (a *auditor) beyondReach(uri string, err error) bool {
	elsewhere := path.Dir(uri) != path.Dir(a.table.MetadataLocation)
	return store.IsRefusal(err) || errors.Is(err, store.ErrUnavailable) && elsewhere
}

// prefetchLog fetches the last files of a log, as far as checkLog will go after so many steps.
func (a *auditor) prefetchLog(log []lake.LogEntry, steps int, earlier Checked) {
	var wanted []lake.Wanted
	for _, entry := range slices.Backward(log[max(len(log)-lake.AheadFiles, 0):]) {
		wanted = append(wanted, lake.Wanted{URI: entry.File, Size: int64(len(a.table.Raw))})
		if entry.File == earlier.Metadata || !a.exhaustive && steps+len(wanted) == maxLogFiles {
			break
		}
	}
	a.reader.Prefetch(a.ctx, wanted)
}

// checkLog compares each metadata file with the one before, from the newest back as far as they are kept,
// or to the one that an earlier audit has checked. It returns the oldest that it reached.
func (a *auditor) checkLog(earlier Checked) (steps []transition, oldest *lake.Table, cut string) {
	after, bytes, log := a.table, 0, a.table.MetadataLog
	seen := map[string]bool{}
	for after.MetadataLocation != earlier.Metadata && !seen[after.MetadataLocation] {
		seen[after.MetadataLocation] = true
		// A log lists only so many files. The oldest of them lists those before it.
		if len(log) == 0 && earlier.Metadata != "" && after.LastSequenceNumber >= earlier.Sequence {
			log = after.MetadataLog
		}
		if len(log) == 0 {
			if earlier.Metadata != "" {
				cut = "the history does not lead back to the metadata file that was last audited"
			}
			break
		}
		if len(steps)%lake.AheadFiles == 0 {
			a.prefetchLog(log, len(steps), earlier)
		}
		entry := log[len(log)-1]
		log = log[:len(log)-1]
		if !a.exhaustive && (len(steps) == maxLogFiles || bytes > maxLogBytes) {
			cut = fmt.Sprintf("only the last %d of %d earlier metadata files were compared",
				len(steps), len(a.table.MetadataLog))
			break
		}
		before, err := a.reader.Load(a.ctx, entry.File)
		if errors.Is(err, lake.ErrUnreadable) || errors.Is(err, lake.ErrRowsNotChecked) {
			cut = fmt.Sprintf(
				"the history ends at %s, which is missing or cannot be read",
				entry.File,
			) // old files may be cleaned up
			break
		} else if a.beyondReach(entry.File, err) {
			cut = fmt.Sprintf("the history ends at %s, which cannot be reached", entry.File)
			break
		} else if !a.ok(err) {
			break
		}
		steps = append(steps, a.checkTransition(before, after, nil))
		after, bytes = before, bytes+len(before.Raw)
	}
	// Beyond the log, a snapshot is of v3 once any earlier one has row ids.
	v3 := false
	for _, s := range after.InCommitOrder() {
		v3 = v3 || s.FirstRowID.Set
		if s.SequenceNumber.Value == 0 && !v3 {
			a.version[s.ID] = 1
		} else if after.FormatVersion < 3 || v3 {
			a.version[s.ID] = after.FormatVersion
		}
	}
	return steps, after, cut
}
