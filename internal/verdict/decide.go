package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Decide judges the history and settles each claim. GO means that every claim is shown, not applicable or waived.
func Decide(rec *Record, h *history.History) (*Verdict, *results.Results) {
	r := judge.Run(h)
	v := &Verdict{
		Format:    Format,
		Rules:     Rules,
		Run:       r.Run.ID,
		Started:   r.Run.Started,
		Icetrial:  r.Run.Icetrial,
		Repeat:    rec.Repeat,
		Values:    rec.Values,
		Needs:     rec.Inventory.Needs,
		UpgradeBy: rec.Inventory.TeamUpgrader().Name,
		Engines:   r.Engines,
		Services:  r.Services,
		Folder:    rec.Folder,
		Wave:      rec.Wave,
		Shard:     rec.Shard,
	}
	byCase := map[string][]results.Cell{}
	for _, cells := range judge.Cases(r.Cells) {
		byCase[cells[0].Case()] = cells
	}
	for _, facts := range rec.Tables {
		v.Tables = append(v.Tables, newDecision(rec.For(facts), facts, h, r, byCase).table())
	}
	v.sumUp(rec)
	// The scenarios here are narrowed to the inventory, so a known failure that they miss is not stale.
	r.Status, r.Stale = v.Verdict.Status(), nil
	for i := range r.Findings {
		r.Findings[i].Repeat = rec.Repeat
	}
	return v, r
}

// sumUp gives the verdict on the whole from those on the tables.
func (v *Verdict) sumUp(rec *Record) {
	var answers []Answer
	v.Waivers, v.Conditions = nil, []Condition{}
	for _, t := range v.Tables {
		answers = append(answers, t.Verdict)
		for _, item := range t.Items {
			if item.Waiver != nil && !slices.Contains(v.Waivers, *item.Waiver) {
				v.Waivers = append(v.Waivers, *item.Waiver)
			}
		}
		for _, c := range t.Conditions {
			if !slices.Contains(v.Conditions, c) {
				v.Conditions = append(v.Conditions, c)
			}
		}
	}
	v.Verdict = worst(answers)
	v.Summary, v.Advice = summary(rec, v), advice(rec, v)
}

// worst returns the worst of some answers. With none, nothing has been shown.
func worst(answers []Answer) Answer {
	switch {
	case slices.Contains(answers, NoGo):
		return NoGo
	case len(answers) > 0 && !slices.ContainsFunc(answers, func(a Answer) bool { return a != Go }):
		return Go
	}
	return Incomplete
}

// decision is the verdict on one table, in the making.
type decision struct {
	*Record
	facts   *Facts
	history *history.History
	results *results.Results
	trials  map[string]Trial
	byCase  map[string][]results.Cell
	// cases are the table's, as far as they ran.
	cases [][]results.Cell
	// owners names, for each failing cell, the consumers whose claims it fails.
	owners map[string][]string
	claims []Claim
	items  []Item
	// obstacles holds, for a claim's place, the places of its items.
	obstacles map[int][]int
	passed    map[string]int
}

func newDecision(
	rec *Record,
	facts *Facts,
	h *history.History,
	r *results.Results,
	byCase map[string][]results.Cell,
) *decision {
	d := &decision{
		Record: rec, facts: facts, history: h, results: r, byCase: byCase, trials: map[string]Trial{},
		owners: map[string][]string{}, obstacles: map[int][]int{}, passed: map[string]int{},
	}
	for _, trial := range facts.Trials {
		d.trials[trial.Scenario] = trial
		for _, roles := range trial.Cases {
			if cells := byCase[vocab.CaseID(trial.Scenario, roles)]; len(cells) > 0 {
				d.cases = append(d.cases, cells)
			}
		}
	}
	return d
}

// claim adds a claim that the given items stand in the way of. With none, it is shown.
func (d *decision) claim(claim Claim, items ...Item) {
	claim.Status = Shown
	if ruledOut := slices.IndexFunc(items, isWarning); ruledOut >= 0 {
		for _, item := range items {
			if isWarning(item) {
				d.add(item)
			}
		}
		reason := items[ruledOut].Summary
		if items = slices.DeleteFunc(items, isWarning); len(items) == 0 {
			claim.Status, claim.Reason, claim.Cells = NotApplicable, reason, nil
		}
	}
	for _, item := range items {
		d.obstacles[len(d.claims)] = append(d.obstacles[len(d.claims)], d.add(item))
		if item.Kind != NotTested {
			claim.Status = Failed
		} else if claim.Status == Shown {
			claim.Status = Untested
		}
	}
	if len(items) > 0 && len(claim.Cells) == 0 {
		claim.Reason = items[0].Summary
	}
	if claim.Status == Failed && len(claim.Cells) > 0 {
		claim.PassesFrom, claim.Reason = d.lowestVersion(items...)
	}
	d.claims = append(d.claims, claim)
}

// isWarning finds, among a claim's items, a stand-in's fault that was ruled out on the platform.
func isWarning(item Item) bool { return item.Kind == Warning }

func (d *decision) table() Table {
	p := d.facts.Profile
	t := Table{
		Name: d.facts.Name, UUID: p.UUID, Snapshot: p.Snapshot, FormatVersion: p.FormatVersion,
		Copy: cmp.Or(d.facts.Copied, "Nothing was copied."), Conditions: d.conditions(),
	}
	d.claimSource()
	d.claimTrial()
	d.claimHosted()
	d.claimUnknown()
	catalogBasis := d.claimCatalog()
	d.warn()
	d.separateIDs()
	for i := range d.items {
		d.items[i].Waiver = d.waiver(d.items[i])
	}
	answers := d.answerClaims()
	t.Verdict, t.Claims = worst(answers), d.claims
	slices.SortStableFunc(d.items, func(a, b Item) int {
		rank := func(item Item) int { return slices.Index(Kinds, item.Kind) }
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(min(len(b.Known), 1), min(len(a.Known), 1)))
	})
	t.Items = append([]Item{}, d.items...)
	for _, c := range slices.Concat(d.Inventory.Everyone(), d.Inventory.Unknown) {
		t.Consumers = append(t.Consumers, d.consumer(c, answers))
	}
	catalog := d.consumer(inventory.Consumer{Name: inventory.Catalog, Engine: d.Catalog.name()}, answers)
	catalog.Basis = catalogBasis
	t.Consumers = append(t.Consumers, catalog)
	t.Costs, t.Runbook = d.costs(), d.runbook(&t)
	return t
}

// answerClaims applies the waivers, and returns the best answer that each claim leaves open.
func (d *decision) answerClaims() []Answer {
	answers := make([]Answer, len(d.claims))
	for i := range d.claims {
		claim := &d.claims[i]
		claim.Checks, claim.Present = nil, false
		var allowed []Answer
		for _, place := range d.obstacles[i] {
			claim.Items = joined(claim.Items, []string{d.items[place].ID})
			allowed = append(allowed, d.items[place].Allows())
		}
		if claim.Status == Shown || claim.Status == NotApplicable {
			answers[i] = Go
		} else if answers[i] = worst(allowed); answers[i] == Go {
			claim.Status = Waived
		}
	}
	return answers
}

// consumer answers for a consumer's own claims, for those about the table, and for the failures that it causes in
// others.
func (d *decision) consumer(c inventory.Consumer, answers []Answer) Consumer {
	v := Consumer{Name: c.Name, Engine: c.Engine, Owner: c.Owner, Does: c.Does, Passed: d.passed[c.Name]}
	if standIn, found := d.standInFor(c.Name); found {
		v.Basis = fmt.Sprintf(
			"Its work was rehearsed on a stand-in, the open-source %s that %s is documented to ship. "+
				"A pass there shows nothing of the platform itself.",
			standIn.Engine,
			c.Engine,
		)
	}
	var own []Answer
	for i, claim := range d.claims {
		if d.teamName(claim.Consumer) == c.Name || claim.Topic == Source && c.Name != inventory.Catalog {
			own = append(own, answers[i])
		}
	}
	for _, item := range d.items {
		if slices.Contains(item.Consumers, c.Name) {
			v.Items, own = append(v.Items, item.ID), append(own, item.Allows())
		}
	}
	v.Verdict = worst(own)
	return v
}

// claimSource settles what is known with no engine: the audit, the copy, and that the rehearsal ran to its end.
func (d *decision) claimSource() {
	about := func(id, text, reason string, items ...Item) {
		d.claim(Claim{ID: "source:" + id, Topic: Source, Subject: id, About: text, Reason: reason}, items...)
	}
	var harmed, gaps, unfinished, unaccounted []Item
	for _, c := range d.Inventory.Unaccounted(d.facts.Commits) {
		unaccounted = append(
			unaccounted,
			Item{ID: "untested:writer:" + c.ID(), Kind: NotTested, Summary: c.Explain(), Final: true},
		)
	}
	for _, b := range d.facts.Broken {
		item := Item{ID: "source:" + b.Rule, Kind: AlreadyBroken, OnCopy: true, Summary: fmt.Sprintf(
			"The source breaks the format rule %s, in %s; `icetrial audit --deep` says where.",
			b.Rule,
			prose.Count(b.Count, "place"),
		)}
		if b.Severity == audit.Harm {
			harmed = append(harmed, item)
		} else {
			item.ID, item.Kind = "warning:"+item.ID, Warning
			d.add(item)
		}
	}
	for _, gap := range d.facts.Gaps {
		gaps = append(gaps, Item{ID: "untested:" + gap.ID, Kind: NotTested, Summary: gap.Summary, Final: gap.Final})
	}
	if d.facts.Copied == "" {
		gaps = append(gaps, notCopied)
	}
	interrupted := slices.ContainsFunc(d.history.Cases, func(c *history.Case) bool { return c.Interrupted })
	if (!d.history.Ended || interrupted) && !d.facts.Finished || len(d.cases) < d.facts.Cases {
		unfinished = append(unfinished, cutShort)
	}
	if d.NoBuiltIn {
		unfinished = append(unfinished, noBuiltIn)
	}
	about(
		"sound",
		"The table is not damaged already.",
		"the audit found no harm in the source's metadata or in the copied files",
		harmed...)
	about("copied", "The copy stands for the table.", d.facts.Copied, gaps...)
	about("finished", "All that was to be tried has run.", prose.Count(len(d.cases), "case")+" ran", unfinished...)
	about("writers", "The inventory has every writer that the snapshots show.",
		"a consumer or `retired` accounts for each retained snapshot", unaccounted...)
	if len(d.facts.Withheld) > 0 {
		d.add(Item{ID: "warning:properties", Kind: Warning, Summary: "The copy lacks the table properties " +
			strings.Join(d.facts.Withheld, ", ") + ", which could have led an engine to the source."})
	}
}

// claimUnknown stands in the way for each client whose engine nobody has named. No waiver covers that.
func (d *decision) claimUnknown() {
	for _, c := range d.Inventory.Unknown {
		claim := Claim{
			ID:       c.Name + ":engine",
			Topic:    Hosted,
			Consumer: c.Name,
			Subject:  "engine",
			About:    c.Name + "'s engine is known.",
		}
		d.claim(claim, Item{
			ID:        "untested:" + claim.ID,
			Kind:      NotTested,
			Basis:     Supplied,
			Final:     true,
			Consumers: []string{c.Name},
			Summary:   "This client uses the table, and nobody has said which engine it runs. Name that in the inventory.",
		})
	}
}

// conditions returns what the rehearsal assumed that the team will do.
func (d *decision) conditions() []Condition {
	paused := d.paused(d.Inventory.Everyone())
	if d.facts.Profile.FormatVersion >= 3 || len(paused) == 0 {
		return d.Conditions
	}
	var names []string
	for _, c := range paused {
		names = append(names, c.Name)
	}
	text := "These are paused for the upgrade, and restarted after it: " + strings.Join(names, ", ")
	if len(d.running()) > 0 {
		text += ". They stay paused until the table has its first snapshot on v3."
	} else {
		text += ". One writer makes the first commit on v3 alone."
	}
	return append([]Condition{{ID: Paused, Text: text}}, d.Conditions...)
}
