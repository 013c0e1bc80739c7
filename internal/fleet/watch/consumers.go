package watch

import (
	"context"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
)

func (w *watcher) mayReplace(name string) bool {
	return w.team != nil && slices.ContainsFunc(w.team.For(name).Everyone(), func(c inventory.Consumer) bool {
		return c.Declares(string(table.Replace))
	})
}

// warnOfConsumers holds the table against the inventory. It does so in every call, as either may have changed.
func (w *watcher) warnOfConsumers(ctx context.Context, name string, m *memory, t *lake.Table, r audit.Result) error {
	if w.team == nil {
		return nil
	}
	w.warnOfWriters(name, m, r.Profile.Writers)
	if m.Writers == nil {
		m.Writers = map[string][]string{}
	}
	has, faults, err := w.team.FaultsNow(ctx, name, t, r, m.Writers)
	if err != nil {
		return err
	}
	// One fault may have several entries. It is loud only if they all are.
	present, silent := map[string]bool{}, map[string]bool{}
	for _, e := range faults {
		subject := e.Consumer + " " + e.ID
		if t.FormatVersion < 3 || silent[subject] || w.approval(t.UUID).accepts(e, t, has) {
			continue
		}
		when := "on v3"
		if len(e.Trigger.States) > 0 {
			when = "in the state " + prose.List(e.Trigger.States)
		}
		warning := m.warn(KnownFault, subject, "The table is %s, so %s (%s) can now meet the known fault %s. %s",
			when, e.Consumer, e.Version, e.ID, e.About)
		warning.Loud, silent[subject], present[warning.ID] = !e.Outcome.Silent(), e.Outcome.Silent(), true
	}
	for _, f := range w.approval(t.UUID).unsearched(has) {
		present[m.warn(Unsearched, f.String(), "The table now has %s, which the rehearsal's search did not reach.", f).ID] = true
	}
	m.Warnings = slices.DeleteFunc(
		m.Warnings,
		func(old Warning) bool { return (old.Kind == KnownFault || old.Kind == Unsearched) && !present[old.ID] },
	)
	return nil
}

// warnOfWriters lets `retired` cover only the commits that the first call finds.
func (w *watcher) warnOfWriters(name string, m *memory, writers []audit.Writer) {
	seen, writers := setOf(m.Snapshots), slices.Clone(writers)
	for i, writer := range writers {
		writers[i].Commits = slices.DeleteFunc(
			slices.Clone(writer.Commits),
			func(s *lake.Snapshot) bool { return seen[s.ID] },
		)
	}
	inv := w.approval(m.UUID).withConditions(w.team.For(name))
	unlisted := inv.Unlisted
	if m.Metadata == "" {
		unlisted = inv.Unaccounted
	}
	for _, c := range unlisted(rehearsal.CommitsOf(w.engines, writers)) {
		m.warn(Unlisted, c.ID(), "No consumer accounts for %s.", c)
	}
}
