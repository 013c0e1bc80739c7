package verdict

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// The scenarios of the copy's trial that the runbook draws on.
const (
	// UpgradeScenario only reads, upgrades and carries out the conditions.
	UpgradeScenario = "upgrade"
	// FirstCommitScenario starts the name of each in which a writer is the first after that.
	FirstCommitScenario = "first-"
)

// runbook returns the steps of this upgrade. Each statement is one that the rehearsal ran, with the real table's name
// put in.
func (d *decision) runbook(t *Table) []Step {
	var steps []Step
	add := func(phase Phase, statement, format string, args ...any) {
		steps = append(steps, Step{Phase: phase, Text: fmt.Sprintf(format, args...), Statement: statement})
	}
	if t.Verdict != Go {
		add(
			Prepare,
			"",
			"Stop here: the verdict is %s. Settle what the summary lists, and rehearse again.",
			t.Verdict.Label(),
		)
	}
	if d.facts.Unreachable != "" {
		return steps
	}
	for _, item := range t.Items {
		for _, remedy := range item.Remedies {
			if remedy.Helps {
				add(Prepare, "", "For %s: %s", strings.Join(item.Consumers, ", "), remedy)
			}
		}
	}
	folder, file := cmp.Or(d.Folder, "EVIDENCE"), cmp.Or(d.InventoryFile, "INVENTORY")
	command := func(words ...string) string { return "icetrial " + shellescape.QuoteCommand(words) }
	audit := command(
		"audit",
		d.facts.Name,
		"--config",
		file,
		"--state",
		filepath.Clean(folder)+"-audit.json",
		"--evidence",
		folder,
	)
	add(
		Prepare,
		command("verify", folder, "--inventory", file, "--table", d.facts.Name),
		"On the day, check that the approval still holds, and go on only on status 0. "+
			"Run each command where the rehearsal ran, with the same environment: the inventory gives the credentials.",
	)
	carryOut := func(phase Phase, wanted func(Condition) bool) (any bool) {
		for _, c := range d.Conditions {
			if wanted(c) {
				add(phase, d.conditionStatement(c), "Condition: %s", c.Text)
				any = true
			}
		}
		return any
	}
	if t.FormatVersion >= 3 {
		carryOut(Prepare, func(Condition) bool { return true })
		add(
			WayBack,
			"",
			"The table is on v3 already. There is nothing to upgrade, and no way back but to copy its rows into a new v2 table.",
		)
		return steps
	}
	upgrader := d.Inventory.TeamUpgrader()
	add(
		Prepare,
		"",
		"Agree that only %s raises the format version; any writer can. In the statements below, the catalog is called iceberg: put your own name for it.",
		upgrader.Name,
	)
	add(Pause, "", "Pause these, and let their running commits finish: %s.", labels(d.paused(d.writers())))
	add(Pause, audit, "Audit the table as it is, so that the later audits need check only what follows.")
	counts := d.counts()
	for _, c := range d.Inventory.Who(vocab.Read) {
		add(Pause, counts[c.Engine], "Note the row count that %s gives.", label(c))
	}
	documented := d.platformSteps()
	steps = append(steps, documented[Upgrade]...)
	if d.Inventory.HostedUpgrader == "" || len(documented[Upgrade]) == 0 {
		add(
			Upgrade,
			d.statement(upgrader.Engine, table.Upgrade),
			"Upgrade with %s. This makes no snapshot, and cannot be undone.",
			label(upgrader),
		)
	}
	delete(documented, Upgrade)
	if slices.Contains(d.Inventory.Needs, vocab.DeletionVectors) && !d.facts.MergesOnRead {
		add(
			Upgrade,
			d.statement(upgrader.Engine, table.SetProperties),
			"Turn merge-on-read on, without which writers rewrite files and make no deletion vectors.",
		)
	}
	setsProperties := func(c Condition) bool { return c.Operation == string(table.SetProperties) }
	carryOut(Upgrade, setsProperties)
	safe, unsafe := d.firstCommits()
	if carryOut(FirstCommit, func(c Condition) bool { return !setsProperties(c) }) {
		add(
			FirstCommit,
			"",
			"The first commit gives every existing row its id. Check that the condition has made a snapshot before you go on.",
		)
	} else if running := d.running(); len(running) > 0 {
		add(
			FirstCommit,
			"",
			"The first commit gives every existing row its id. Keep the paused jobs back until one that keeps running has made it: %s.",
			labels(running),
		)
	} else if len(safe) > 0 {
		add(
			FirstCommit,
			"",
			"The first commit gives every existing row its id. Let one of these make it, alone: %s.",
			strings.Join(safe, "; "),
		)
	} else {
		add(
			FirstCommit,
			"",
			"The first commit gives every existing row its id. No listed consumer was shown to make it soundly.",
		)
	}
	if len(unsafe) > 0 {
		add(FirstCommit, "", "These must not go first: %s.", strings.Join(unsafe, "; "))
	}
	add(Inspect, audit, "Check that the upgrade and the first commit broke no rule.")
	for _, c := range d.Inventory.Who(vocab.Read) {
		add(Inspect, counts[c.Engine], "Check that the count of %s differs only by the first commit's rows.", label(c))
	}
	add(
		Resume,
		"",
		"Restart these, so that none keeps the old table in a cache, and resume the writers one at a time: %s.",
		labels(d.paused(d.Inventory.Everyone())),
	)
	add(Resume, audit, "Audit again after the first delete, update or merge, and from then on before each expiry.")
	if cleaners := slices.DeleteFunc(d.writers(), func(c inventory.Consumer) bool {
		return !c.Declares(string(table.ExpireSnapshots)) && !c.Declares(string(table.RemoveOrphans))
	}); len(cleaners) > 0 {
		add(
			Resume,
			"",
			"Keep snapshot expiry and orphan removal off until you no longer want the way back: %s.",
			labels(cleaners),
		)
	}
	for _, sentence := range d.wayBack() {
		add(WayBack, "", "%s", sentence)
	}
	add(Confirm, command("confirm", folder, "--inventory", file, "--table", d.facts.Name),
		"Check that all went as rehearsed. This seals its answer beside the evidence.")
	return interleave(steps, documented)
}

func (d *decision) writers() []inventory.Consumer {
	return slices.DeleteFunc(d.Inventory.Everyone(), func(c inventory.Consumer) bool { return len(c.Changes()) == 0 })
}

// running returns the consumers that may make a snapshot at any moment of the upgrade.
func (d *decision) running() []inventory.Consumer {
	return slices.DeleteFunc(d.writers(), func(c inventory.Consumer) bool { return !c.MayCommitFirst() })
}

func (d *decision) paused(consumers []inventory.Consumer) []inventory.Consumer {
	return slices.DeleteFunc(
		consumers,
		func(c inventory.Consumer) bool { return c.KeepsRunning || c.Name == inventory.StandIn },
	)
}

// conditionStatement returns what was run for a condition. An insert has none, as it must be of the team's own rows.
func (d *decision) conditionStatement(c Condition) string {
	i := slices.IndexFunc(
		d.Inventory.Consumers,
		func(other inventory.Consumer) bool { return other.Name == c.Consumer },
	)
	if i < 0 || c.Operation == string(table.Insert) {
		return ""
	}
	return d.statement(d.Inventory.Consumers[i].Engine, table.OpKind(c.Operation))
}

func label(c inventory.Consumer) string {
	if c.Owner == "" {
		return fmt.Sprintf("%s (%s)", c.Name, c.Engine)
	}
	return fmt.Sprintf("%s (%s, owned by %s)", c.Name, c.Engine, c.Owner)
}

func labels(consumers []inventory.Consumer) string {
	var all []string
	for _, c := range consumers {
		all = joined(all, []string{label(c)})
	}
	if len(all) == 0 {
		return "none"
	}
	return strings.Join(all, ", ")
}

// firstCommits sorts the writers by how their first commits after the upgrade went. Only a new snapshot gives row ids.
func (d *decision) firstCommits() (safe, unsafe []string) {
	for _, c := range d.writers() {
		var good, bad []string
		for _, kind := range c.Changes() {
			for _, cells := range d.cases {
				i := slices.IndexFunc(
					cells,
					func(cell results.Cell) bool { return cell.Role == "first" && cell.Engine == c.Engine },
				)
				switch {
				case i < 0 || !strings.HasSuffix(cells[0].Scenario, ":"+FirstCommitScenario+string(kind)):
				case cells[i].Outcome.Fails():
					bad = append(bad, string(kind))
				case vocab.MakesSnapshot(kind) &&
					!slices.ContainsFunc(cells[i:], func(cell results.Cell) bool { return cell.Outcome != results.OK }):
					good = append(good, string(kind))
				}
			}
		}
		if len(good) > 0 {
			safe = append(safe, c.Name+" with "+strings.Join(good, ", "))
		}
		if len(bad) > 0 {
			unsafe = append(unsafe, c.Name+" with "+strings.Join(bad, ", "))
		}
	}
	return safe, unsafe
}

// upgradeCells returns the passing cells of the scenario that only reads and upgrades.
func (d *decision) upgradeCells() (passing []results.Cell) {
	for _, cells := range d.cases {
		for _, cell := range cells {
			if strings.HasSuffix(cell.Scenario, ":"+UpgradeScenario) && cell.Outcome == results.OK {
				passing = append(passing, cell)
			}
		}
	}
	return passing
}

func (d *decision) statement(engine string, kind table.OpKind) string {
	for _, cell := range d.upgradeCells() {
		if e := d.history.Events[cell.Event]; cell.Engine == engine && cell.Operation == string(kind) &&
			e.Write != nil {
			return d.renamed(e.Write.Statement, e.Table)
		}
	}
	return ""
}

func (d *decision) counts() map[string]string {
	counts := map[string]string{}
	for _, cell := range d.upgradeCells() {
		if e := d.history.Events[cell.Event]; e.Read != nil && counts[cell.Engine] == "" {
			counts[cell.Engine] = d.renamed(e.Read.Count.Statement, e.Table)
		}
	}
	return counts
}

// renamed puts the real table in place of the trial's.
func (d *decision) renamed(statement, trialTable string) string {
	namespace, name := inventory.SQLName(d.facts.Name)
	trialNamespace := d.history.Header.Run.Namespace()
	either := regexp.MustCompile(`\b(` + regexp.QuoteMeta(trialNamespace) + `|` + regexp.QuoteMeta(trialTable) + `)\b`)
	return either.ReplaceAllStringFunc(statement, func(found string) string {
		if found == trialNamespace {
			return namespace
		}
		return name
	})
}
