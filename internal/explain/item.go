package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

var titles = map[verdict.Kind]string{
	verdict.SilentDamage: "Silently damaged", verdict.StopsWorking: "Stops working",
	verdict.StandInFault: "Faults of the open-source stand-in", verdict.AlreadyBroken: "Already broken on v2",
	verdict.NotTested: "Not tested", verdict.ExistingRisk: "Risks that exist today",
	verdict.NotToUse: "Features to avoid", verdict.GetsWorse: "What gets worse", verdict.Warning: "Warnings",
}

// Title heads the items of a kind.
func Title(kind verdict.Kind) string { return cmp.Or(titles[kind], string(kind)) }

// Item puts one on a line.
func Item(i verdict.Item) string {
	text := i.Summary
	if len(i.Consumers) > 0 {
		text = strings.Join(i.Consumers, ", ") + ": " + text
	}
	if i.About != "" {
		text += " Known as " + i.Known + ": " + i.About
	}
	if i.Basis != verdict.Measured {
		text += " (" + string(i.Basis) + ")"
	}
	if i.Waiver != nil {
		text += " Waived by " + i.Waiver.Name + "."
	}
	return text
}

// item words what a step showed. A summary that the item has already follows that.
func (t explained) item(item *verdict.Item, claims []verdict.Claim) {
	cell := t.cells[item.Example]
	if len(item.Witness) == 0 || cell == nil || cell.Outcome == results.OK {
		if i := slices.IndexFunc(claims, func(c verdict.Claim) bool { return c.ID == item.Claim }); i >= 0 {
			item.Summary = "Nothing could test this: " + claims[i].About
			if slices.ContainsFunc(t.Observations, func(o verdict.Observation) bool {
				return o.Seen == verdict.Unsayable && slices.Contains(o.Claims, item.Claim)
			}) {
				item.Summary += " Its engine does not support that operation, so check the inventory."
			}
		}
		return
	}
	sentences := []string{t.finding(*item, cell) + ".", item.Summary}
	switch item.Kind {
	case verdict.AlreadyBroken:
		sentences = append(sentences, "It never worked on v2 either.")
	case verdict.SilentDamage, verdict.StopsWorking, verdict.StandInFault:
		var sentence string
		if cell.Symptom != results.Undone {
			item.PassesFrom, sentence = lowestVersion(t.Record, *item)
		}
		sentences, item.Harm = append(sentences, sentence), harm(cell, item.Consumers)
		if item.Kind != verdict.StandInFault {
			t.remedies(item)
		}
	}
	if t.Values {
		item.Rows = slices.Concat(
			rowLines("Missing", cell.Missing, cell.MissingCount),
			rowLines("Should not be there", cell.Unexpected, cell.UnexpectedCount),
		)
	}
	item.Summary = strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

func (t explained) finding(item verdict.Item, cell *results.Cell) string {
	form := item.Witness[len(item.Witness)-1].Form
	reason := prose.FirstLine(cmp.Or(cell.Error, cell.Detail), 160)
	if cell.Operation == vocab.OwnSQL && cell.Outcome == results.NotExercised {
		return cell.Detail
	} else if !cell.Outcome.Fails() {
		return strings.TrimSuffix(fmt.Sprintf("%s's %s (%s) could not be tested (%s): %s",
			cell.Engine, work(cell), form, cell.Outcome, strings.TrimSuffix(reason, ".")), ": ")
	}
	text := judge.Summary(cell)
	if cell.Symptom == results.BrokenRule && len(cell.Rules) > 0 {
		text = fmt.Sprintf("%s's %s on v%d broke the Iceberg spec (%s)",
			cell.Engine, work(cell), cell.FormatVersion, strings.Join(cell.Rules, ", "))
	}
	if cell.Error != "" && !cell.Outcome.Silent() {
		text += " (" + reason + ")"
	}
	if e := t.History.Events[cell.Event]; e != nil && e.Job != nil {
		text += ", in " + e.Job.File
	} else if len(item.Witness) == 1 && form != "" {
		text += ", in the form " + form
	}
	if cell.Outcome == results.Nonconforming {
		text += ", though the rows are right"
	}
	return text
}

// remedies adds the changes to the runbook that were searched, and then the choices without which the failure did not
// show.
func (t explained) remedies(item *verdict.Item) {
	add := func(remedy string, fix verdict.Fix, helps bool) {
		measured := results.MeasuredRemedy{Scenario: remedy, Advice: fix.Do, Helps: helps}
		item.Remedies = append(item.Remedies, verdict.Remedy{MeasuredRemedy: measured, Adoptable: true})
		if helps {
			item.Fixes = append(item.Fixes, fix)
		}
	}
	for _, a := range t.Alternatives {
		switch by := t.consumer(t.TeamName(a.By)); {
		case a.Trial != item.Scenarios[0]:
		case a.Remedy == "":
			add("", upgradeBy(by), a.Helps)
		default:
			add(a.Remedy, Adopt(a.Remedy, a.Advice, by), a.Helps)
		}
	}
	if e := t.History.Events[t.cells[item.Example].Event]; e != nil && e.Job != nil && e.Job.LastsOnV3 {
		how := cmp.Or(t.Setups[item.Consumers[0]].CreatesV3, "the table property format-version=3")
		add(
			"",
			FixBy(t.consumer(item.Consumers[0]), "Have "+e.Job.File+" create the table on v3: write "+how+".", nil),
			true,
		)
	}
	if moves := t.inEveryWitness(*item, func(m verdict.Move) bool { return m.Choice }); len(moves) > 0 {
		add("", avoid(t.Inventory, moves...), true)
	}
	if moves := t.inEveryWitness(*item, keptRunning); len(moves) > 0 {
		c := t.consumer(moves[0].Consumer)
		if !slices.ContainsFunc(moves, func(m verdict.Move) bool { return m.Consumer != c.Name }) {
			add(
				"",
				FixBy(c, "Pause "+c.Name+" for the upgrade, and restart it.",
					In(c, verdict.Set, "keeps-running", "false")),
				true,
			)
		}
	}
}

// keptRunning reports whether a step is one that a paused job cannot make.
func keptRunning(m verdict.Move) bool {
	ofRunbook := func(other verdict.Move) bool { return other.Consumer == verdict.Runbook && other.Need == "" }
	return m.Cached || m.Form == team.Running || slices.ContainsFunc(m.Meanwhile, ofRunbook)
}

// inEveryWitness returns a consumer's wanted step from each history that ends in the item, or none if one has none.
func (t explained) inEveryWitness(item verdict.Item, wanted func(verdict.Move) bool) (moves []verdict.Move) {
	for _, o := range t.Observations {
		if o.Cause != item.Cause || o.Today || o.Shared || len(o.Unneeded) > 0 || len(o.Witness) == 0 {
			continue
		}
		at := slices.IndexFunc(
			o.Witness,
			func(m verdict.Move) bool { return m.Consumer != verdict.Runbook && wanted(m) },
		)
		if at < 0 {
			return nil
		}
		moves = append(moves, o.Witness[at])
	}
	return moves
}

func (t explained) consumer(name string) inventory.Consumer {
	for _, c := range t.Inventory.Everyone() {
		if c.Name == name {
			return c
		}
	}
	return inventory.Consumer{Name: name}
}

func rowLines(label string, rows []table.Row, count int) (lines []string) {
	const shown = 4
	for _, row := range rows[:min(len(rows), shown)] {
		lines = append(lines, label+": "+prose.FirstLine(row.String(), 200))
	}
	if more := count - len(lines); more > 0 && len(lines) > 0 {
		lines = append(lines, label+": "+prose.Count(more, "more row"))
	}
	return lines
}

// work returns the cell's operation as an inventory spells it.
func work(cell *results.Cell) string {
	if slices.Contains(vocab.Reads, cell.Capability) {
		return cell.Capability
	}
	return cell.Operation
}

// harm says what a failing cell does to whose rows, as in "the cleanup job's delete brings deleted rows back".
func harm(cell *results.Cell, consumers []string) string {
	who := cell.Engine + "'s "
	if len(consumers) > 0 {
		who = "the " + strings.TrimSuffix(strings.TrimSuffix(consumers[0], "-job"), " job") + " job's "
	}
	if cell.Operation == vocab.OwnSQL {
		return who + "own code " + effect(cell)
	}
	return who + cmp.Or(readNames[work(cell)], work(cell)) + " " + effect(cell)
}

var readNames = map[string]string{
	vocab.ReadLineage:     "read of row lineage",
	vocab.ReadIncremental: "incremental read",
	vocab.ReadChangelog:   "read of the changelog",
	vocab.ReadMetadata:    "read of a metadata table",
}

func effect(cell *results.Cell) string {
	reads := cell.Operation == vocab.Read
	aboutRowIDs := slices.ContainsFunc(cell.Rules, func(rule string) bool {
		return strings.Contains(rule, "row-id") || strings.HasPrefix(rule, "lineage")
	})
	// The model knows only the rows that were deleted in the rehearsal, and these rules tell of the others.
	dropsDeletes := slices.ContainsFunc(cell.Rules, func(rule string) bool {
		return rule == "dv-kept" || rule == "dv-merges-position-deletes" || rule == "rewrite-keeps-deletes"
	})
	switch symptom := cell.Symptom; {
	case cell.Outcome == results.Crashed:
		return "crashes the engine"
	case !cell.Outcome.Silent():
		return "stops working"
	case symptom == results.Undone:
		return strings.TrimPrefix(cell.Detail, "it ")
	case symptom == results.RowsReturned && cell.Kept, symptom == results.NoEffect:
		return "reports success and leaves rows as they were"
	case !reads && (symptom == results.RowsReturned || symptom == results.RowsAdded && dropsDeletes):
		return "brings deleted rows back"
	case symptom == results.RowsReturned:
		return "shows deleted rows"
	case symptom == results.RowsLost && reads:
		return "misses rows"
	case symptom == results.RowsLost:
		return "loses rows"
	case symptom == results.WrongCount:
		return "gives a wrong count"
	case reads:
		return "gives wrong rows"
	case symptom == results.Unreadable:
		return "leaves the table unreadable"
	case symptom == results.RowsAdded:
		return "leaves rows that should not be there"
	case symptom == results.RowsChanged:
		return "changes rows that it should not"
	case aboutRowIDs && cell.Operation != string(table.Upgrade):
		return "damages the table's row ids"
	}
	return "damages the table"
}
