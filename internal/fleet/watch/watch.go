package watch

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/catalog"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/stack/service"
)

// Format is the version of Report's JSON form.
const Format = 1

// Request is an audit as the user asks for it.
type Request struct {
	// Targets holds names, patterns and metadata files.
	Targets []string
	// Deep reads the data that the commits touched.
	Deep bool
	// State is the file that remembers. Acknowledge lists ids in it.
	State       string
	Acknowledge []string
	// Config is the file that names the source. If it is an inventory, the table is held against its consumers.
	Config string
	// Evidence holds folders of rehearsals, whose GO approves an upgrade.
	Evidence []string
}

// Report is one call's result.
type Report struct {
	Format int     `json:"format"`
	Tables []Table `json:"tables"`
}

// Condition sums a table up.
type Condition string

// The conditions.
const (
	Sound   Condition = "sound"
	Damaged Condition = "damaged"
	// AtRisk is for a table that shows no damage, but has a warning that fails.
	AtRisk  Condition = "at-risk"
	Unknown Condition = "unknown"
)

// Table is the result for one table.
type Table struct {
	Name     string    `json:"name"`
	Status   Condition `json:"status"`
	Metadata string    `json:"metadata,omitempty"`
	// Checked counts the snapshots that this call checked.
	Checked int `json:"snapshots_checked"`
	// Unread counts the retained snapshots whose data neither this call nor an earlier one has read.
	Unread   int       `json:"snapshots_unread"`
	Damage   []Damage  `json:"damage"`
	Warnings []Warning `json:"warnings"`
	// NotChecked says what this call could not read.
	NotChecked []string `json:"not_checked,omitempty"`

	// Audit is this call's own, if it made one. Err is why it could not.
	Audit audit.Result `json:"-"`
	Err   error        `json:"-"`
}

// Status is the exit status that the report earns.
func (r Report) Status() int {
	has := func(c Condition) bool {
		return slices.ContainsFunc(r.Tables, func(t Table) bool { return t.Status == c })
	}
	switch {
	case has(Damaged), has(AtRisk):
		return results.StatusFindings
	case has(Unknown):
		return results.StatusCannotSay
	}
	return results.StatusOK
}

// Source finds tables.
type Source interface {
	Matches(ctx context.Context, entries []string) []source.Match
	Find(ctx context.Context, target string) (source.Found, error)
	Audit(ctx context.Context, target string, deep bool) (audit.Result, error)
	Redact(text string) string
}

type watcher struct {
	Request
	source  Source
	engines []*service.Service
	// team is nil without an inventory.
	team     *rehearsal.Team
	approved []approval
}

// Do audits the tables, several at a time, and saves the state.
func (q Request) Do(ctx context.Context, src Source) (Report, error) {
	w, err := q.prepare(src)
	if err != nil {
		return Report{}, pipeline.BadInput(err)
	}
	s, release, err := openState(q.State)
	if err != nil {
		return Report{}, pipeline.BadInput(err)
	}
	defer release()
	for _, id := range q.Acknowledge {
		if err := s.acknowledge(id); err != nil {
			return Report{}, pipeline.BadInput(err)
		}
	}
	matches, listed := q.matches(ctx, src, s)
	report, memories := Report{Format: Format, Tables: make([]Table, len(matches))}, make([]*memory, len(matches))
	var group errgroup.Group
	group.SetLimit(rehearsal.TablesAtOnce)
	for i, match := range matches {
		group.Go(func() error {
			report.Tables[i], memories[i] = w.table(ctx, match, s.Tables[match.Name])
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	for i, m := range memories {
		if m != nil {
			s.Tables[matches[i].Name] = m
		}
	}
	// A table that a pattern no longer lists is shown until its loss is acknowledged.
	report.Tables = slices.DeleteFunc(report.Tables, func(t Table) bool {
		m := s.Tables[t.Name]
		return !listed[t.Name] && errors.Is(t.Err, catalog.ErrNoTable) &&
			slices.ContainsFunc(m.Warnings, func(w Warning) bool {
				return w.Kind == Dropped && w.Acknowledged
			})
	})
	return report, s.write(q.State)
}

// matches returns the tables that the targets list, and after them the remembered ones that a pattern no longer does.
func (q Request) matches(ctx context.Context, src Source, s *stateFile) (all []source.Match, listed map[string]bool) {
	all, listed = src.Matches(ctx, q.Targets), map[string]bool{}
	for _, match := range all {
		listed[match.Name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(s.Tables)) {
		if !listed[name] &&
			slices.ContainsFunc(q.Targets, func(target string) bool { return inventory.Matches(target, name) }) {
			all = append(all, source.Match{Name: name})
		}
	}
	return all, listed
}

func (q Request) prepare(src Source) (*watcher, error) {
	if len(q.Acknowledge) > 0 && q.State == "" {
		return nil, errors.New("--acknowledge needs --state, the file that remembers it")
	}
	registry, err := engines.Load()
	if err != nil {
		return nil, err
	}
	w := &watcher{Request: q, source: src, engines: registry.All()}
	for _, dir := range q.Evidence {
		approved, err := readApprovals(dir)
		if err != nil {
			return nil, err
		}
		w.approved = append(w.approved, approved...)
	}
	if q.State != "" && inventory.HasConsumers(q.Config) {
		w.team, err = rehearsal.Load(q.Config, pipeline.ServiceChoice{})
	}
	return w, err
}

// table returns a table's result, and what to remember of it. If it cannot be read, the earlier memory stands.
func (w *watcher) table(ctx context.Context, match source.Match, earlier *memory) (Table, *memory) {
	result, m := Table{Name: match.Name, Err: match.Err}, earlier.clone()
	if result.Err == nil {
		result, m = w.update(ctx, match.Name, earlier)
	}
	if result.Err != nil {
		m = earlier.clone()
		result.NotChecked = []string{lake.HidePartitions(w.source.Redact(result.Err.Error()))}
		if errors.Is(result.Err, catalog.ErrNoTable) && m.Metadata != "" {
			m.warn(Dropped, "", "The table is gone from the catalog. Its last metadata file was %s.", m.Metadata)
		}
	}
	if w.approval(m.UUID) != nil {
		m.dropWarnings(Unapproved)
	}
	result.Unread = len(m.Unread) + len(m.Excused)
	result.Warnings = slices.DeleteFunc(
		append([]Warning{}, m.Warnings...),
		func(old Warning) bool { return old.Acknowledged },
	)
	result.Damage = append([]Damage{}, result.Damage...)
	for _, d := range m.Damage {
		result.Damage = append(result.Damage, d.Damage)
	}
	result.Status = result.condition()
	m.settle()
	if earlier == nil && result.Err != nil {
		return result, nil
	}
	return result, m
}

func (t Table) condition() Condition {
	warns := func(status int) bool {
		return slices.ContainsFunc(t.Warnings, func(w Warning) bool { return w.Status() == status })
	}
	switch {
	case slices.ContainsFunc(t.Damage, Damage.Fails):
		return Damaged
	case warns(results.StatusFindings):
		return AtRisk
	case warns(results.StatusCannotSay) || len(t.NotChecked) > 0:
		return Unknown
	}
	return Sound
}

// settle readies the memory for the next call. Undone damage is kept while a rollback could bring it back.
func (m *memory) settle() {
	m.Damage = slices.DeleteFunc(m.Damage, func(d *tracked) bool { return d.Where != Current && len(d.Tainted) == 0 })
	for _, d := range m.Damage {
		d.New = false
	}
	for i := range m.Warnings {
		m.Warnings[i].New = false
	}
}

// triesDuringExpiry is how often a table is audited whose files go missing because its snapshots expire meanwhile.
const triesDuringExpiry = 3

// update audits a table, and returns the result with a new memory.
func (w *watcher) update(ctx context.Context, name string, earlier *memory) (Table, *memory) {
	for range triesDuringExpiry {
		result, m := Table{Name: name}, earlier.clone()
		result.Err = w.load(ctx, &result, m)
		lacksFiles := slices.ContainsFunc(m.Damage, func(d *tracked) bool {
			return d.New && slices.Contains(d.Rules, fileExists)
		})
		if result.Err != nil || !lacksFiles || !w.hasExpired(ctx, name, m.Checked) {
			return result, m
		}
	}
	return Table{Name: name, Err: errors.New("its snapshots kept expiring while they were read")}, nil
}

func (w *watcher) hasExpired(ctx context.Context, name string, checked audit.Checked) bool {
	found, err := w.source.Find(ctx, name)
	if err != nil {
		return false
	}
	later, err := found.Table()
	return err == nil && checked.ExpiredBy(later)
}

func (w *watcher) load(ctx context.Context, result *Table, m *memory) error {
	found, err := w.source.Find(ctx, result.Name)
	if err != nil {
		return err
	}
	result.Metadata = found.Metadata
	m.dropWarnings(Dropped)
	t, err := found.Table()
	if errors.Is(err, lake.ErrUnreadable) {
		// The next call meets a broken metadata file again, so nothing need be remembered.
		result.Audit, err = w.source.Audit(ctx, result.Name, w.Deep)
		for _, d := range group(&lake.Table{UUID: m.UUID}, withoutValues(result.Audit.Findings), nil) {
			d.Where = Current
			result.Damage = append(result.Damage, d.Damage)
		}
		return err
	} else if err != nil {
		return err
	}
	if old := m.UUID; m.Metadata != "" && old != t.UUID {
		*m = memory{UUID: t.UUID}
		m.warn(Replaced, old, "Another table now has this name. What was known of the earlier one, %s, is dropped.",
			old)
	}
	m.UUID = t.UUID
	return w.check(ctx, result, m, t)
}

// check audits what is new since the memory, and what it has not read.
func (w *watcher) check(ctx context.Context, result *Table, m *memory, t *lake.Table) (err error) {
	earlier := m.checked(w.Deep)
	if result.Audit, err = audit.Since(ctx, t, w.Deep, earlier); err != nil {
		return err
	}
	checked := setOf(earlier.Snapshots)
	for _, s := range t.Snapshots {
		if !checked[s.ID] {
			result.Checked++
		}
	}
	w.warnOfTable(result.Name, m, t)
	m.warnOfHistory(t, result.Audit)
	if err := w.warnOfConsumers(ctx, result.Name, m, t, result.Audit); err != nil {
		return err
	}
	// Damage moves only with a commit, except that a lost file can be put back without one.
	mayHaveMoved := slices.ContainsFunc(m.Damage, func(d *tracked) bool {
		return m.Metadata != t.MetadataLocation || d.Commit == nil
	})
	if result.Audit.Fails() || mayHaveMoved {
		if err := w.follow(ctx, result, m, t); err != nil {
			return err
		}
	}
	if !result.Audit.Complete {
		result.NotChecked = result.Audit.WithoutValues().NotChecked
	}
	m.advance(t, result.Audit)
	if w.State != "" {
		m.warnOfUnread(w.Deep)
	}
	return nil
}
