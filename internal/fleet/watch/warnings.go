package watch

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
)

// Warning is a risk, or something that could not be checked. It is no damage.
type Warning struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Loud is set for a known fault that only ever shows as an error.
	Loud bool `json:"loud,omitempty"`
	// New is set in the call that found it.
	New          bool `json:"new,omitempty"`
	Acknowledged bool `json:"acknowledged,omitempty"`
}

// These kinds of warning tell of a state, and end with it.
const (
	KnownFault = "known-fault"
	Unsearched = "not-searched"
	Dropped    = "table-dropped"
	UnreadData = "unread-data"
)

// These tell of an event, and stay until they are acknowledged.
const (
	Unapproved = "unapproved-upgrade"
	Unchecked  = "unchecked-history"
	Unlisted   = "unlisted-writer"
	Replaced   = "table-replaced"
	Rewound    = "table-rewound"
)

// Status is the exit status that the warning earns.
func (w Warning) Status() int {
	switch {
	case w.Acknowledged || w.Loud:
		return results.StatusOK
	case w.Kind == Unchecked || w.Kind == UnreadData || w.Kind == Unsearched:
		return results.StatusCannotSay
	}
	return results.StatusFindings
}

// warn returns the table's warning about a subject, which it adds if there is none.
func (m *memory) warn(kind, subject, format string, args ...any) *Warning {
	id := shortID(m.UUID, kind, subject)
	i := slices.IndexFunc(m.Warnings, func(w Warning) bool { return w.ID == id })
	if i < 0 {
		i, m.Warnings = len(m.Warnings), append(m.Warnings, Warning{ID: id, Kind: kind, New: true})
	}
	w := &m.Warnings[i]
	w.Text = fmt.Sprintf(format, args...)
	// An acknowledgement covers a state while it lasts, but not an event that happens again.
	if w.Acknowledged && kind != KnownFault && kind != Unsearched && kind != Dropped {
		w.Acknowledged, w.New = false, true
	}
	return w
}

func (m *memory) dropWarnings(kind string) {
	m.Warnings = slices.DeleteFunc(m.Warnings, func(w Warning) bool { return w.Kind == kind })
}

// warnOfTable compares the table's version and lineage with the memory of the last call.
func (w *watcher) warnOfTable(name string, m *memory, t *lake.Table) {
	was := m.FormatVersion
	rehearsed := slices.IndexFunc(w.approved, func(a approval) bool { return a.uuid == t.UUID })
	// A new state remembers nothing, but the evidence does.
	if m.Metadata == "" && rehearsed >= 0 {
		was = w.approved[rehearsed].formatVersion
		if slices.ContainsFunc(t.Snapshots, func(s lake.Snapshot) bool {
			lostParent := hasParent(&s) && t.Snapshot(s.ParentID.Value) == nil
			return was < 3 && s.FirstRowID.Set && lostParent
		}) {
			m.warn(Unchecked, "upgrade",
				"History from after the upgrade expired before the first audit with this state.")
		}
	}
	switch {
	case was > 0 && was < 3 && t.FormatVersion >= 3:
		m.warn(Unapproved, "", "The table was upgraded to v3, and no evidence given with --evidence has a GO for it.")
	case t.FormatVersion < was:
		m.warn(Rewound, "", "The table is back on v%d. Whatever was committed on v%d is lost.", t.FormatVersion, was)
	case t.LastSequenceNumber < m.Sequence:
		m.warn(Rewound, "", "The catalog has gone back to an earlier metadata file, and the commits since are lost.")
	}
	if m.Metadata == "" || w.mayReplace(name) {
		return
	}
	// CREATE OR REPLACE keeps the uuid. Some writers clear the id of a parent that has expired, hence the look at the
	// commit before, and BigQuery exports each state as a replace with no parent.
	seen, ordered := setOf(m.Snapshots), t.InCommitOrder()
	for i, s := range ordered {
		follows := i > 0 && ordered[i-1].SequenceNumber.Value == s.SequenceNumber.Value-1
		if follows && !seen[s.ID] && !hasParent(s) && s.Operation() != "replace" {
			m.warn(Replaced, "", "Snapshot %d has started the table afresh, and no consumer declares replace.", s.ID)
		}
	}
}

func hasParent(s *lake.Snapshot) bool { return s.ParentID.Set && s.ParentID.Value != -1 }

// warnOfHistory finds what has expired before it could be checked.
func (m *memory) warnOfHistory(t *lake.Table, r audit.Result) {
	if m.Metadata == "" {
		return
	}
	const advice = " Audit more often, or keep the history longer."
	if slices.ContainsFunc(m.Unread, func(id int64) bool { return t.Snapshot(id) == nil }) {
		m.warn(Unchecked, "data",
			"Commits expired before their data was read, so damage that they did may no longer show.")
	}
	if r.SchemaUnchecked {
		m.warn(Unchecked, "schema",
			"The schema changed in metadata files that are gone, so old rows may have changed unseen."+advice)
	}
	seen, unread := setOf(m.Snapshots), setOf(m.Unread)
	// Numbers can be skipped, so only a parent that nobody has seen proves that commits came and went.
	for _, s := range t.InCommitOrder() {
		parent, subject := s.ParentID.Value, fmt.Sprint(s.ID)
		lostParent := hasParent(s) && t.Snapshot(parent) == nil
		orphaned := !hasParent(s) && s.SequenceNumber.Value > m.Sequence+1
		switch {
		case !seen[s.ID] && (lostParent && !seen[parent] || orphaned):
			m.warn(Unchecked, subject, "Commits before snapshot %d expired before they were audited, so damage "+
				"that they did may no longer show."+advice, s.ID)
		case (!seen[s.ID] || unread[s.ID] && !unread[parent]) && lostParent && seen[parent]:
			m.warn(Unchecked, subject, "The parent of snapshot %d expired before the two were compared, so "+
				"deleted rows may have come back unseen. Audit before each expiry.", s.ID)
		}
	}
}

func (m *memory) warnOfUnread(deep bool) {
	if len(m.Unread) == 0 {
		m.Warnings = slices.DeleteFunc(
			m.Warnings,
			func(w Warning) bool { return w.Kind == UnreadData && !w.Acknowledged },
		)
		return
	}
	why := "An audit without --deep=false reads it."
	if deep {
		why = "Some of it is missing, or in a form that icetrial cannot read."
	}
	m.warn(UnreadData, "", "The data of %s has not been read. %s", prose.Count(len(m.Unread), "commit"), why)
}
