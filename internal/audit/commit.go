package audit

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/lake"
)

// Change is one step of a run. It may hold several commits, or none.
type Change struct {
	// Before is nil when the step created the table. Its files may be gone by now.
	Before, After *lake.Table
	// Requests are the bodies of the REST commit requests that the catalog accepted, in order.
	Requests []json.RawMessage
	// Standing is what Before already had.
	Standing []Finding
}

// Report is the audit of one step. Its findings come worst first.
type Report struct {
	// New is what this step first broke. Damage that follows from earlier damage is not in it.
	New []Finding `json:"new,omitempty"`
	// Standing is everything that After still shows, New included.
	Standing []Finding `json:"standing,omitempty"`
	// NotChecked says why some rules could not be applied.
	NotChecked []string `json:"not_checked,omitempty"`
}

// Commit audits one step, data included. It fails only if the store does, or ctx ends.
func Commit(ctx context.Context, c Change) (Report, error) {
	a, requested := newAuditor(ctx, c.After, true), parseRequests(c.Requests)
	a.before = c.Before
	step := a.checkTransition(c.Before, c.After, requested)
	a.checkMetadata()
	tips := heads(c.After)
	a.checkSnapshots(func(s *lake.Snapshot) depth {
		_, added := a.version[s.ID]
		return depth{commit: added, whole: added || tips[s.ID]}
	})
	a.checkRowIDsAdvance(step)
	a.checkPartitionStatistics()
	if a.stopped() {
		return Report{}, a.err
	}

	report := Report{NotChecked: slices.Sorted(maps.Keys(a.notChecked))}
	known := map[string]Finding{}
	for _, f := range c.Standing {
		known[f.Key()] = f
		if _, again := a.index[f.Key()]; !again && a.stillShows(f) {
			f.Past = true
			report.Standing = append(report.Standing, f)
		}
	}
	for _, f := range a.findings {
		old, had := known[f.Key()]
		_, inNewSnapshot := a.version[f.Snapshot]
		if had && old.Severity.rank() <= f.Severity.rank() && (!old.Past || !inNewSnapshot) {
			f.Catalog = old.Catalog
		} else {
			f.Catalog = requested.blamesCatalog(f, c)
			report.New = append(report.New, f)
		}
		report.Standing = append(report.Standing, f)
	}
	var err error
	report.New, err = withoutInherited(ctx, report.New, c)
	sortFindings(report.New)
	sortFindings(report.Standing)
	return report, err
}

// stillShows judges a finding that this audit did not meet again. Most came
// from a comparison with an earlier state, which is not repeated.
func (a *auditor) stillShows(f Finding) bool {
	if f.Rule == "file-exists" && f.Field != "record_count" {
		return false // asked afresh every time
	}
	return a.files.get(f.File).live || a.files.get(f.Subject).live || a.table.Snapshot(f.Snapshot) != nil ||
		f.Snapshot == 0 && strings.HasPrefix(f.Subject, transitionSubject)
}

// withoutInherited drops what the writer could not help: what Before already
// showed, in case Standing came from a shallower audit, and repeated row ids
// that come of trusting a counter that another writer left too low.
func withoutInherited(ctx context.Context, found []Finding, c Change) ([]Finding, error) {
	if c.Before == nil || !slices.ContainsFunc(found, func(f Finding) bool { return f.Severity.Fails() }) {
		return found, nil
	}
	earlier, tips := newAuditor(ctx, c.Before, true), heads(c.Before)
	earlier.before = c.Before
	earlier.checkMetadata()
	earlier.checkSnapshots(func(s *lake.Snapshot) depth { return depth{whole: tips[s.ID]} })
	if earlier.stopped() {
		return nil, earlier.err
	}
	idsDoomed := slices.ContainsFunc(slices.Concat(c.Standing, earlier.findings), func(f Finding) bool {
		return f.Rule == "next-row-id-above-all" || f.Rule == "row-id-unique"
	})
	return slices.DeleteFunc(found, func(f Finding) bool {
		if idsDoomed &&
			(f.Rule == "row-id-unique" || f.Rule == "row-id-ranges-disjoint" || strings.HasPrefix(f.Rule, "lineage-")) {
			return true
		}
		// Before's files are read as they are now, so the state of a file proves nothing.
		i, had := earlier.index[f.Key()]
		return had && !aboutStoredBytes[f.Rule] && earlier.findings[i].Severity == f.Severity
	}), nil
}

var aboutStoredBytes = map[string]bool{
	"file-exists":      true,
	"file-decodes":     true,
	"puffin-container": true,
	"dv-blob-layout":   true,
	"dv-bitmap-format": true,
}
