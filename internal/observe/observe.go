// Package observe reads a rehearsal's record and history as the claims that GO needs, and the observations that bear
// on them. Package verdict settles those. Both are pure, so anyone can decide again from the evidence.
package observe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Run is a judged history.
type Run struct {
	History *history.History
	Results *results.Results
	cases   map[string][]results.Cell
	known   []known.Entry
}

// Judge judges a history once, for all the tables.
func Judge(h *history.History) *Run {
	r := &Run{History: h, Results: judge.Run(h), cases: map[string][]results.Cell{}}
	r.known, _ = known.Decode(h.Header.Known) // they only name failures
	for _, cells := range judge.Cases(r.Results.Cells) {
		r.cases[cells[0].Scenario] = cells
	}
	return r
}

// Table is all that is known of one table.
type Table struct {
	*Run
	// Record has only the table's own consumers.
	*record.Record
	Facts  *record.Facts
	Trials []*Trial
	// Alternatives has those of a table that is alike too.
	Alternatives []record.Alternative

	Claims       []verdict.Claim
	Observations []verdict.Observation
	// Passed counts, by consumer, the steps that came out right. Basis says what stands for steps where there are none.
	Passed map[string]int
	Basis  map[string]string

	unjudged   []team.Move
	ofControls []verdict.Observation
}

// Table observes one of a record's tables.
func (r *Run) Table(rec *record.Record, facts *record.Facts) *Table {
	t := &Table{Run: r, Record: rec.For(facts), Facts: facts, Passed: map[string]int{}, Basis: map[string]string{}}
	t.link(facts.Search, true)
	if slices.Contains(rec.TableNames(), facts.Search.Alike) {
		t.link(rec.Table(facts.Search.Alike).Search, false)
	}
	t.source()
	t.work()
	t.byChance()
	t.streams()
	t.logged()
	t.hosted(r.Results.Run.Started)
	t.catalog()
	return t
}

// claim adds a claim with the observations that bear on it.
func (t *Table) claim(claim verdict.Claim, observations ...verdict.Observation) {
	if !t.claims(claim.ID) {
		t.Claims = append(t.Claims, claim)
	}
	for _, o := range observations {
		o.Claims = []string{claim.ID}
		t.Observations = append(t.Observations, o)
	}
}

func (t *Table) claims(id string) bool {
	return slices.ContainsFunc(t.Claims, func(c verdict.Claim) bool { return c.ID == id })
}

// bearingOn returns the observations that bear on a claim.
func (t *Table) bearingOn(claim string) []verdict.Observation {
	return lists.Where(t.Observations, func(o verdict.Observation) bool { return slices.Contains(o.Claims, claim) })
}

var right = verdict.Observation{Seen: verdict.Right}

func said(seen verdict.Seen, cause, format string, args ...any) verdict.Observation {
	return verdict.Observation{Seen: seen, Item: verdict.Item{Cause: cause, Summary: fmt.Sprintf(format, args...)}}
}

// gap returns something that could not be judged. It is the consumer's, unless that is "".
func gap(consumer, cause, format string, args ...any) []verdict.Observation {
	o := said(verdict.Unjudged, cause, format, args...)
	if consumer != "" {
		o.Consumers = []string{consumer}
	}
	return []verdict.Observation{o}
}

// final returns a gap that no waiver can cover.
func final(consumer, cause, summary string) []verdict.Observation {
	found := gap(consumer, cause, "%s", summary)
	found[0].Final = true
	return found
}

// NoConsumer is the cause of the gap of a table that no consumer uses.
const NoConsumer = "consumers"

var (
	cutShort  = final("", "cut-short", "The rehearsal was cut short.")
	notCopied = final("", "copy", "The table was not copied.")
)

// source has what is known with no engine: the audit, the copy, the writers, and that the search ran to its end.
func (t *Table) source() {
	var harmed, gaps, unfinished, unaccounted []verdict.Observation
	for _, b := range t.Facts.Broken {
		const format = "The source breaks the format rule %s, in %s; `icetrial audit` says where."
		o := said(verdict.Remark, "source:"+b.Rule, format, b.Rule, prose.Count(b.Count, "place"))
		if o.OnCopy = true; b.Severity == audit.Harm {
			o.Seen, o.ID = verdict.Unsound, o.Cause
			harmed = append(harmed, o)
		} else {
			t.Observations = append(t.Observations, o)
		}
	}
	for _, g := range t.Facts.Gaps {
		gaps = append(gaps, verdict.Observation{Item: verdict.Item{Cause: g.ID, Summary: g.Summary, Final: g.Final}})
	}
	if !t.Inventory.InUse() && t.Facts.Unreachable == "" {
		const why = "No consumer uses this table, so only the upgrade itself was tried."
		gaps = append(gaps, gap("", NoConsumer, why)...)
	}
	if t.Facts.Copied == "" {
		gaps = append(gaps, notCopied...)
	}
	if !t.Facts.Finished && t.Facts.Unreachable == "" || slices.ContainsFunc(t.Trials, (*Trial).lacksCells) {
		unfinished = cutShort
	}
	if t.Short {
		const why = "Each operation was made only once, so most states were not searched."
		unfinished = slices.Concat(unfinished, final("", "built-in", why))
	}
	for _, c := range t.Inventory.Unaccounted(t.Facts.Commits) {
		unaccounted = append(unaccounted, final("", "writer:"+c.ID(), "No consumer accounts for "+c.String()+".")...)
	}
	unless := func(against []verdict.Observation, id, about, reason string) {
		if len(against) == 0 {
			against = []verdict.Observation{right}
		}
		claim := verdict.Claim{ID: "source:" + id, Topic: verdict.Source, Subject: id, About: about, Reason: reason}
		t.claim(claim, against...)
	}
	unless(harmed, "sound", "The table is not damaged already.",
		"the audit found no harm in the source's metadata or in the copied files")
	unless(gaps, "copied", "The copy stands for the table.", t.Facts.Copied)
	unless(unfinished, "finished", "The search ran until nothing was new.", "")
	unless(unaccounted, "writers", "The inventory has every writer that the snapshots show.",
		"a consumer or `retired` accounts for each retained snapshot")
	if withheld := strings.Join(t.Facts.Withheld, ", "); withheld != "" {
		const format = "The copy lacks the table properties %s, which could have led an engine to the source."
		t.Observations = append(t.Observations, said(verdict.Remark, "properties", format, withheld))
	}
	for _, c := range t.Inventory.Unknown {
		const why = "This client uses the table, and nobody has said which engine it runs."
		o := final(c.Name, c.Name+":engine", why)[0]
		o.Basis = verdict.Supplied
		about := c.Name + "'s engine is known."
		t.claim(verdict.Claim{ID: o.Cause, Topic: verdict.Hosted, Consumer: c.Name, Subject: "engine", About: about}, o)
	}
}

// Settle gives the verdict on the table, in which package explain has yet to word what the search found.
func (t *Table) Settle() verdict.Table {
	p := t.Facts.Profile
	v := verdict.Table{
		Name: t.Facts.Name, UUID: p.UUID, Snapshot: p.Snapshot, FormatVersion: p.FormatVersion, Moves: len(t.Trials),
		Copy: cmp.Or(t.Facts.Copied, "Nothing was copied."), Claims: slices.Clone(t.Claims), Conditions: t.conditions(),
	}
	catalog := inventory.Consumer{Name: inventory.Catalog, Engine: t.Catalog.Name()}
	for _, c := range slices.Concat(t.Inventory.Everyone(), t.Inventory.Unknown, []inventory.Consumer{catalog}) {
		v.Consumers = append(v.Consumers, verdict.Consumer{
			Name:   c.Name,
			Engine: c.Engine,
			Owner:  c.Owner,
			Does:   c.Does,
			Passed: t.Passed[c.Name],
			Basis:  t.Basis[c.Name],
		})
	}
	v.Settle(t.Observations, t.Inventory.Waivers, t.Results.Run.Started)
	v.Explored = t.explored(v.Conditions)
	return v
}

// conditions returns what the search assumed that the team will do.
func (t *Table) conditions() (conditions []verdict.Condition) {
	if len(t.Paused()) > 0 {
		conditions = append(conditions, verdict.Condition{ID: verdict.Paused})
	}
	conditions = append(conditions, t.Conditions...)
	for _, c := range t.Inventory.Everyone() {
		for _, form := range c.Avoids {
			conditions = append(conditions, avoidance(c.Name, form))
		}
	}
	return conditions
}

func avoidance(consumer, form string) verdict.Condition {
	return verdict.Condition{ID: verdict.Avoids + form, Consumer: consumer, Form: form}
}

// Paused returns the consumers that the runbook pauses until the rows have their ids.
func (t *Table) Paused() []inventory.Consumer {
	return slices.DeleteFunc(t.Inventory.Everyone(), func(c inventory.Consumer) bool {
		idle := len(c.Does) == 0 && c.Name != t.Inventory.TeamUpgrader().Name
		return c.KeepsRunning || idle || c.Name == inventory.StandIn || !t.Facts.Features.AwaitsFirstCommit()
	})
}
