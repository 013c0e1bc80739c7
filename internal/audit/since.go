package audit

import (
	"context"
	"slices"

	"github.com/icetrial/icetrial/internal/lake"
)

// Checked is how far an earlier audit of a table got. The zero value stands for no audit.
type Checked struct {
	Metadata  string  `json:"metadata"`
	Snapshots []int64 `json:"snapshots"`
	// Sequence and Schema are the last sequence number and the current schema's id in that metadata file.
	Sequence int64 `json:"last_sequence_number"`
	Schema   int   `json:"schema_id"`
}

// CheckedBy returns what an audit of the table has covered.
func CheckedBy(t *lake.Table) Checked {
	c := Checked{
		Metadata:  t.MetadataLocation,
		Snapshots: []int64{},
		Sequence:  t.LastSequenceNumber,
		Schema:    t.CurrentSchemaID,
	}
	for _, s := range t.Snapshots {
		c.Snapshots = append(c.Snapshots, s.ID)
	}
	return c
}

// Heads returns what the metadata and the branches and tags show by themselves, with no look at their history.
func Heads(ctx context.Context, t *lake.Table, deep bool) ([]Finding, error) {
	a, tips := newAuditor(ctx, t, deep), heads(t)
	a.checkMetadata()
	a.checkSnapshots(func(s *lake.Snapshot) depth { return depth{skip: !tips[s.ID], whole: true} })
	if a.stopped() {
		return nil, a.err
	}
	sortFindings(a.findings)
	return a.findings, nil
}

// trust takes the manifests of a snapshot that an earlier audit has checked as sound, so that their files are not
// opened again.
func (a *auditor) trust(s *lake.Snapshot) *view {
	v := a.view(s)
	if v == nil {
		return nil
	}
	for _, m := range v.Manifests {
		if m.Err == nil {
			a.manifests[listing{m.Path, m.FirstRowID}] = s.ID
		}
	}
	for f := range v.Live() {
		if f.Content == lake.Data && f.FirstRowID.Set {
			a.idsEnd = max(a.idsEnd, f.FirstRowID.Value+f.Rows)
		}
	}
	return v
}

// noteCheckedHeads adds the live files of the branches and tags that earlier audits brought in. A file can be removed
// without a commit, so each audit looks for them all.
func (a *auditor) noteCheckedHeads() {
	if len(a.checked) == 0 {
		return
	}
	a.snapshot = 0
	for id := range heads(a.table) {
		v := a.view(a.table.Snapshot(id))
		if v == nil {
			continue
		}
		for _, m := range v.Manifests {
			a.ok(m.Err)
		}
		for f := range v.Live() {
			if noted := a.files.get(f.Path).live; !noted && f.IsVector() {
				a.noteFile(f.Path, -1)
			} else if !noted {
				a.noteFile(f.Path, max(f.Size, 0))
			}
		}
	}
}

// OfMetadata returns what a metadata file shows by itself.
func OfMetadata(ctx context.Context, t *lake.Table) []Finding {
	a := newAuditor(ctx, t, false)
	a.checkMetadata()
	return a.findings
}

// LacksFiles reports whether the audit found a file to be missing.
func (r Result) LacksFiles() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Rule == "file-exists" && f.Field == "" })
}

// ExpiredBy reports whether a later state of the table has lost one of the snapshots. If that happened during the
// audit, their files were rightly gone.
func (c Checked) ExpiredBy(later *lake.Table) bool {
	return slices.ContainsFunc(c.Snapshots, func(id int64) bool { return later.Snapshot(id) == nil })
}
