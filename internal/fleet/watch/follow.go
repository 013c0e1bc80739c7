package watch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal"
)

// follow adds the new damage, and works out where all of it is now.
func (w *watcher) follow(ctx context.Context, result *Table, m *memory, t *lake.Table) error {
	// To read the data of every branch again is worth it only for damage that nothing else shows.
	deep := w.Deep && (m.Metadata != t.MetadataLocation && slices.ContainsFunc(m.Standing, needsData) ||
		slices.ContainsFunc(result.Audit.Findings, func(f audit.Finding) bool { return f.Severity.Fails() && needsData(f.Key()) }))
	ofHeads, err := audit.Heads(ctx, t, deep)
	if err != nil {
		return err
	}
	all := withoutValues(slices.Concat(ofHeads, result.Audit.Findings))
	ofHeads, ofCommits := all[:len(ofHeads)], all[len(ofHeads):]
	standing, known := map[string]bool{}, setOf(m.Standing)
	for _, key := range m.Standing {
		// What only the data shows is not gone just because no data was read.
		standing[key] = !deep && needsData(key)
	}
	for _, f := range ofHeads {
		standing[f.Key()] = f.Severity.Fails()
	}
	maps.DeleteFunc(standing, func(_ string, fails bool) bool { return !fails })
	var fresh []audit.Finding
	tracking := m.keysByCommit()
	for _, f := range slices.Concat(ofCommits, ofHeads) {
		if f.Severity.Fails() && !known[f.Key()] && !tracking[f.Snapshot][f.Key()] {
			known[f.Key()], fresh = true, append(fresh, f)
		}
	}
	for _, d := range group(t, fresh, w.engineOf(result.Audit.Profile.Writers)) {
		if slices.ContainsFunc(m.Damage, func(old *tracked) bool { return old.ID == d.ID }) {
			continue
		}
		if err := d.findReturned(ctx, t, standing); outage(err) {
			return err
		}
		m.Damage = append(m.Damage, d)
	}
	m.Standing = slices.Sorted(maps.Keys(standing))
	for _, d := range m.Damage {
		d.spread(t, setOf(m.Snapshots))
		if err := w.lookForRows(ctx, result.Name, d, t); err != nil {
			return err
		}
		d.place(t, standing)
	}
	for _, d := range m.Damage {
		d.findWayBack(t, m.Damage)
	}
	return nil
}

func needsData(key string) bool {
	rule, _, _ := strings.Cut(key, "|")
	return audit.RuleByID(rule).Deep
}

// keysByCommit returns the findings that are tracked already. A commit is audited again once its data can be read.
func (m *memory) keysByCommit() map[int64]map[string]bool {
	keys := map[int64]map[string]bool{}
	for _, d := range m.Damage {
		if d.Commit == nil {
			continue
		}
		own := setOf(slices.Concat(d.Keys, d.Violations))
		maps.Copy(own, keys[d.Commit.Snapshot])
		keys[d.Commit.Snapshot] = own
	}
	return keys
}

// engineOf returns the function that names the writer of a snapshot.
func (w *watcher) engineOf(writers []audit.Writer) func(*lake.Snapshot) string {
	return func(s *lake.Snapshot) string {
		i := slices.IndexFunc(writers, func(writer audit.Writer) bool { return slices.Contains(writer.Commits, s) })
		if i < 0 {
			return ""
		}
		if engine, _ := rehearsal.EngineOf(w.engines, writers[i]); engine != nil && writers[i].FileName != "" {
			return engine.Name + ", going by the names of its files"
		}
		return writers[i].String()
	}
}

// lookForRows clears each branch or tag of the damage that no longer shows any of the rows that came back.
func (w *watcher) lookForRows(ctx context.Context, name string, d *tracked, t *lake.Table) error {
	d.RowsBack, d.Unsure, d.Repair = 0, 0, nil
	for _, head := range slices.Compact(slices.Sorted(maps.Values(refsOf(t)))) {
		if d.Returned == nil || d.Acknowledged || !slices.Contains(d.Tainted, head) {
			continue
		}
		ids, unsure, err := d.Returned.live(ctx, t, head, d.Commit)
		switch {
		case outage(err):
			return err
		case err != nil:
			// Rows that cannot be read are not shown to be gone.
		case len(ids)+unsure == 0:
			d.Tainted = slices.DeleteFunc(d.Tainted, func(id int64) bool { return id == head })
		case head == t.CurrentSnapshotID:
			d.RowsBack, d.Unsure, d.Repair = len(ids), unsure, repairs(w.engines, name, ids)
		}
	}
	return nil
}

// outage reports whether an error says nothing about the table's own files.
func outage(err error) bool {
	return err != nil && !errors.Is(err, lake.ErrUnreadable) && !errors.Is(err, lake.ErrRowsNotChecked)
}
