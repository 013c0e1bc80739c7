package verdict

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

func (d *decision) own(cell *results.Cell) bool { return slices.Contains(d.facts.Own, cell.Scenario) }

// work returns the cell's operation as an inventory spells it.
func work(cell *results.Cell) string {
	if slices.Contains(vocab.Reads, cell.Capability) {
		return cell.Capability
	}
	return cell.Operation
}

// consumersOf names those on the cell's engine whose work it is.
func (d *decision) consumersOf(cell *results.Cell) (names []string) {
	if cell.Operation == vocab.OwnSQL {
		return d.authorsOf(cell)
	}
	for _, c := range d.Inventory.Consumers {
		if c.Engine == cell.Engine && slices.Contains(d.Inventory.Work(c), work(cell)) {
			names = append(names, c.Name)
		}
	}
	return names
}

// jobOf returns the record of the team's own SQL that a cell ran, or nil.
func (d *decision) jobOf(cell *results.Cell) *history.Job {
	if e := d.history.Events[cell.Event]; e != nil {
		return e.Job
	}
	return nil
}

// authorsOf names the consumer whose own SQL a cell ran.
func (d *decision) authorsOf(cell *results.Cell) (names []string) {
	for _, claim := range d.facts.Claims {
		if claim.Topic == Job && len(claim.Checks) > 0 && claim.Checks[0].Scenario == cell.Scenario {
			names = append(names, claim.Consumer)
		}
	}
	return names
}

func (d *decision) engineOf(consumer string) string {
	i := slices.IndexFunc(
		d.Inventory.Consumers,
		func(c inventory.Consumer) bool { return c.Name == consumer },
	)
	if i >= 0 {
		return d.Inventory.Consumers[i].Engine
	}
	return ""
}

func (d *decision) about(cell *results.Cell, names []string) Item {
	return Item{Consumers: names, OnCopy: d.own(cell), Scenarios: []string{cell.Scenario}, Example: cell.ID}
}

func firstLine(text string) string { return prose.FirstLine(text, 160) }

// failure returns the item for a failing cell.
func (d *decision) failure(cells []results.Cell, cell *results.Cell) Item {
	names := d.owners[cell.ID]
	if len(names) == 0 {
		names = d.consumersOf(cell)
	}
	item := d.about(cell, names)
	item.Summary, item.harm, item.cause = judge.Summary(cell), harm(cell, names), causeOf(cell)
	if reason := firstLine(cell.Error); reason != "" && !cell.Outcome.Silent() {
		item.Summary += " (" + reason + ")"
	}
	if job := d.jobOf(cell); job != nil {
		item.Summary += ", in " + job.File
	}
	if cell.Flaky {
		item.Summary += fmt.Sprintf("; that is flaky, as a second try came out %s", cell.Rerun)
	}
	suffix := ""
	item.engine = cell.Engine
	if i := slices.IndexFunc(cells, func(c results.Cell) bool { return c.ID == cell.CausedBy }); i >= 0 {
		suffix, item.Consumers = ":"+cell.Operation, joined(names, d.consumersOf(&cells[i]))
		item.Summary, item.engine = item.Summary+", after "+judge.Summary(&cells[i]), cells[i].Engine
	}
	d.describeKnown(&item, cell)
	var prefix string
	switch {
	case cell.Outcome == results.Nonconforming:
		// A reader that does not cope has a failing cell of its own.
		prefix, item.Kind = "warning:", Warning
		item.Summary += ", though the rows are right"
	case d.sharedWithV2(cell):
		prefix, item.Kind = "v2:", AlreadyBroken
		if !item.OnCopy {
			item.Summary += ", in the built-in scenario " + cell.Scenario
		}
	case cell.Outcome.Silent():
		item.Kind = SilentDamage
	default:
		prefix, item.Kind = "stops:", StopsWorking
	}
	_, fault, _ := strings.Cut(cell.Finding, ":")
	item.ID, item.Summary = prefix+cell.Engine+":"+fault+suffix, item.Summary+"."
	if item.Kind != Warning {
		var sentence string
		if item.PassesFrom, sentence = d.lowestVersion(item); sentence != "" {
			item.Summary += " " + sentence
		}
		if d.areStandIns(item.Consumers) {
			item.ID = "stand-in:" + strings.TrimPrefix(item.ID, prefix)
			return d.asStandIns(item, cell)
		}
	}
	return item
}

// causeOf is equal for the cells that are one failure, as far as a waiver goes.
func causeOf(cell *results.Cell) string {
	switch {
	case cell.Known != "":
		return cell.Known
	case cell.Symptom == results.Error || len(cell.Rules) > 0:
		return cell.Operation + judge.Signature(cell)
	}
	// Wrong rows have no message to tell them apart by.
	return cell.Operation + cell.Scenario
}

func (d *decision) describeKnown(item *Item, cell *results.Cell) {
	for _, f := range d.results.Findings {
		if f.ID == cell.Finding && f.Engine == cell.Engine {
			item.Known, item.About = f.Known, f.About
			for _, remedy := range f.Remedies {
				item.Remedies = append(item.Remedies, Remedy{remedy, slices.Contains(d.Adoptable, remedy.Scenario)})
			}
		}
	}
}

// sharedWithV2 reports whether the step fails in the same way without the upgrade. Any doubt counts against the
// upgrade.
func (d *decision) sharedWithV2(cell *results.Cell) bool {
	if cell.FormatVersion < 3 && cell.Operation != string(table.Upgrade) {
		return true
	}
	return cell.OnV2 == cell.Outcome && !cell.V2Differs
}

// gap returns the item for a check that was not judged.
func (d *decision) gap(claim Claim, o observation) Item {
	item := Item{
		Kind:      NotTested,
		Scenarios: []string{o.check.Scenario},
		OnCopy:    slices.Contains(d.facts.Own, o.check.Scenario),
	}
	if claim.Consumer != "" {
		item.Consumers = []string{claim.Consumer}
	}
	cause, why := o.cause, explain(o)
	if cause == nil {
		return cutShort
	}
	item.Example, item.Summary = cause.ID, strings.ToUpper(why[:1])+why[1:]+"."
	switch {
	case claim.Topic == Need && claim.Subject == vocab.DeletionVectors && claim.Consumer == "":
		item.ID, item.Summary = noVectors.ID, noVectors.Summary+" "+item.Summary
	case cause.Operation == scenario.Require:
		item.ID, item.Consumers = "untested:"+cause.Scenario, nil
	case cause.Outcome == results.NotExercised && d.jobOf(cause) != nil:
		// Both of the job's runs, and the reads that would have followed them, are one gap.
		item.Consumers, item.Summary, item.cause = d.consumersOf(cause), cause.Detail+".", cause.Detail
		item.ID = "untested:" + strings.Join(item.Consumers, ",") + ":sql:" + d.jobOf(cause).File
	case cause == o.cell:
		item.ID = fmt.Sprintf("untested:%s:%s:%s", cause.Engine, work(cause), cause.Outcome)
		item.Summary, item.cause = why+".", cmp.Or(cause.ErrorDigest, cause.Detail)
	default:
		operation := cmp.Or(claim.Subject, o.cell.Operation)
		if claim.Topic != Work {
			operation = o.cell.Operation
		}
		item.ID = fmt.Sprintf("untested:%s:%s:%s", o.cell.Engine, operation, results.Blocked)
		item.Summary = fmt.Sprintf("%s's %s was not tried: %s.", o.cell.Engine, operation, why)
		if !d.endedByNoGo(o) {
			item.cause = cause.Engine + causeOf(cause)
		}
	}
	return item
}

// The items whose wording is fixed.
var (
	cutShort  = Item{ID: "untested:cut-short", Kind: NotTested, Final: true, Summary: "The rehearsal was cut short."}
	notCopied = Item{ID: "untested:copy", Kind: NotTested, Final: true, Summary: "The table was not copied."}
	noBuiltIn = Item{
		ID:      "untested:built-in",
		Kind:    NotTested,
		Final:   true,
		Summary: "The built-in scenarios were left out, so no known fault was ruled out, and hazards that the table does not show yet were not looked for.",
	}
	noVectors = Item{
		ID: "untested:vectors", Kind: NotTested, OnCopy: true,
		Summary: "The copy never had a deletion vector, so no read proves anything about them.",
	}
)

// unplanned returns the item for a claim that no step was planned for.
func (d *decision) unplanned(claim Claim) Item {
	item := Item{
		ID:      "untested:" + claim.ID,
		Kind:    NotTested,
		OnCopy:  true,
		Summary: "Nothing tried whether this holds: " + claim.About,
	}
	if claim.Consumer != "" {
		item.Consumers = []string{claim.Consumer}
	}
	switch engine := d.engineOf(claim.Consumer); {
	case d.facts.Copied == "":
		return notCopied
	case !d.history.Ended && !d.facts.Finished:
		return cutShort
	case claim.Topic == Job:
		why := cmp.Or(
			claim.Reason,
			"it needs a table that could not be copied, or a copy whose rows can be held and picked out",
		)
		item.ID, item.Summary = "untested:"+claim.Consumer+":sql:"+claim.Subject, fmt.Sprintf(
			"%s was not run: %s.",
			claim.Subject,
			why,
		)
	case claim.Topic == OnCopy:
		item.ID = "untested:" + engine + ":" + claim.Subject
		item.Summary = fmt.Sprintf("%s's %s was never judged on the upgraded copy.", engine, claim.Subject)
	case claim.Topic == Need && (claim.Subject == vocab.DeletionVectors || claim.Subject == vocab.RowLineage):
		return noVectors
	case claim.Topic == Ref:
		item.ID = "untested:" + engine + ":refs"
		item.Summary = "The copy lacks the table's branches and tags, so they were not read. A budget that holds the whole table would copy them."
	case claim.Topic == Adopted:
		item.Final = true
	}
	return item
}

// add merges an item into the one that has its id and its cause, and returns its place.
// The table's own trial gives the better example.
func (d *decision) add(item Item) int {
	item.Basis, item.Consumers = cmp.Or(item.Basis, Measured), d.teamNames(item.Consumers)
	if item.Allows() != Incomplete || item.Final {
		item.cause = "" // no waiver can cover it, so one item will do
	}
	i := slices.IndexFunc(d.items, func(other Item) bool { return other.ID == item.ID && other.cause == item.cause })
	if i < 0 {
		d.items = append(d.items, item)
		return len(d.items) - 1
	}
	kept := &d.items[i]
	if item.OnCopy && !kept.OnCopy {
		kept.OnCopy, kept.Summary, kept.Example = true, item.Summary, item.Example
	}
	if !item.OnCopy && strings.HasSuffix(item.harm, bringsBack) {
		// Only a built-in scenario knows which rows were once deleted.
		kept.harm = item.harm
	}
	kept.Consumers, kept.Scenarios = joined(kept.Consumers, item.Consumers), joined(kept.Scenarios, item.Scenarios)
	return i
}

// separateIDs gives an id of its own to each of the different things that came to one, so that no waiver covers two.
func (d *decision) separateIDs() {
	uses := map[string]int{}
	for _, item := range d.items {
		uses[item.ID]++
	}
	for i := range d.items {
		item := &d.items[i]
		if uses[item.ID] > 1 {
			item.ID += fmt.Sprintf(":%.3x", sha256.Sum256([]byte(item.cause)))
		}
	}
}

// waiver returns a waiver that covers an item on the day of the rehearsal. One for a consumer covers only what names no
// other,
// and never a stand-in's fault.
func (d *decision) waiver(item Item) *inventory.Waiver {
	if item.Final || item.Allows() != Incomplete {
		return nil
	}
	find := func(subject string) *inventory.Waiver {
		for _, w := range d.Inventory.Waivers {
			if w.For == subject && (w.Table == "" || w.Table == d.facts.Name) && !w.Expired(d.results.Run.Started) {
				return &w
			}
		}
		return nil
	}
	if w := find(item.ID); w != nil || len(item.Consumers) == 0 || item.Kind == StandInFault {
		return w
	}
	if slices.ContainsFunc(item.Consumers, func(name string) bool { return find(name) == nil }) {
		return nil
	}
	return find(item.Consumers[0])
}

func joined(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}
