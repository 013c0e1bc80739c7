package explain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// mostRowsToCount bounds the tables that the runbook has each engine count, since the jobs are paused meanwhile.
const mostRowsToCount = 10_000_000

// runbook is one table's steps, as they are being written.
type runbook struct {
	explained
	steps []verdict.Step
	// verify, audit and confirm are icetrial's commands for this table.
	verify, audit, confirm string
}

func (r *runbook) add(phase verdict.Phase, statement, format string, args ...any) {
	r.steps = append(r.steps, verdict.Step{Phase: phase, Text: fmt.Sprintf(format, args...), Statement: statement})
}

// runbook returns the steps of this upgrade, in the order of the day. Each statement is one that the rehearsal ran,
// with the real table's name put in.
func (t explained) runbook(v *verdict.Table) []verdict.Step {
	folder, file, name := cmp.Or(t.Folder, "EVIDENCE"), cmp.Or(t.InventoryFile, "INVENTORY"), t.Facts.Name
	command := func(words ...string) string { return "icetrial " + shellescape.QuoteCommand(words) }
	r := &runbook{
		explained: t,
		verify:    command("verify", folder, "--inventory", file, "--table", name),
		audit: command(
			"audit", name, "--config", file, "--state", filepath.Clean(folder)+"-audit.json", "--evidence", folder,
		),
		confirm: command("confirm", folder, "--inventory", file, "--table", name),
	}
	if v.Verdict != verdict.Go {
		r.add(verdict.Prepare, "", "Stop here: the verdict is %s. Do the summary's actions, and rehearse again.",
			v.Verdict.Label())
	}
	if t.Facts.Unreachable != "" {
		return r.steps
	}
	for _, c := range v.Conditions {
		if c.Form != "" {
			r.add(verdict.Prepare, "", "Condition: %s", c.Text)
		}
	}
	if v.FormatVersion >= vocab.To {
		r.onV3()
		return r.steps
	}
	stops, resumes := t.streamSteps()
	documented := t.platformSteps()
	r.prepare()
	r.pause(stops)
	r.upgrade(documented[verdict.Upgrade])
	delete(documented, verdict.Upgrade)
	r.firstCommit()
	r.resume(resumes)
	return interleave(r.steps, documented)
}

func (r *runbook) checkApproval() {
	r.add(verdict.Prepare, r.verify,
		"On the day, check that the approval still holds. Go on only if this exits with 0.")
}

func (r *runbook) onV3() {
	r.checkApproval()
	r.carryOut(verdict.Prepare, func(verdict.Condition) bool { return true })
	if len(r.Paused()) > 0 {
		r.add(verdict.FirstCommit, "", "%s", r.condition(verdict.Condition{ID: verdict.Paused}))
	}
	r.add(verdict.WayBack, "", "The table is on v3 already. The only way back is to copy its rows into a new v2 table.")
}

func (r *runbook) prepare() {
	r.add(verdict.Prepare, "", "Read the last section, on the way back. Agree that only %s raises the format version, "+
		"since any writer could.", r.Inventory.TeamUpgrader().Name)
	names := "The statements call your catalog iceberg: put its real name in."
	if _, spelt := inventory.Spell("", "namespace", "name", r.Facts.Name); !spelt {
		names += " Also replace NAMESPACE and TABLE with the table's name, as your engine quotes it."
	}
	r.add(verdict.Prepare, "", "Run icetrial in the folder and the environment of the rehearsal. %s", names)
	r.add(verdict.Prepare, r.audit, "Ahead of the day, audit the whole table. Later audits then read only new commits.")
	r.checkApproval()
}

func (r *runbook) pause(streams []verdict.Step) {
	if cleaners := r.cleaners(); len(cleaners) > 0 {
		r.add(verdict.Pause, "", "Turn snapshot expiry and orphan removal off in %s. They can close the way back.",
			labels(cleaners))
	}
	r.add(verdict.Pause, "", "Pause these, and let their running commits finish: %s.", labels(r.paused(r.writers())))
	r.steps = append(r.steps, streams...)
	r.add(verdict.Pause, r.audit, "Audit the last commits from before the upgrade.")
	r.add(verdict.Pause, "", "Save a copy of the table's current metadata file, which the way back needs.")
	r.counts(verdict.Pause, "Note the row count in %s.")
}

// counts has each engine that reads the table count its rows, unless that would take long.
func (r *runbook) counts(phase verdict.Phase, format string) {
	readers := r.Inventory.Who(vocab.Read)
	if r.Facts.Profile.Data.Rows > mostRowsToCount {
		if phase == verdict.Inspect && len(readers) > 0 {
			r.add(phase, "", "Run one small, everyday query in each of these: %s. The table is too large to count "+
				"while jobs wait, and `icetrial confirm` checks that no row changed.", labels(readers))
		}
		return
	}
	for i, c := range readers {
		if !slices.ContainsFunc(readers[:i], func(other inventory.Consumer) bool { return other.Engine == c.Engine }) {
			r.add(phase, r.count(c), format, label(c))
		}
	}
}

func setsProperties(c verdict.Condition) bool { return c.Operation == string(table.SetProperties) }

func (r *runbook) carryOut(phase verdict.Phase, wanted func(verdict.Condition) bool) (found bool) {
	for _, c := range r.Conditions {
		if wanted(c) {
			r.add(phase, r.conditionStatement(c), "Condition: %s", c.Text)
			found = true
		}
	}
	return found
}

func (r *runbook) upgrade(documented []verdict.Step) {
	r.steps = append(r.steps, documented...)
	if r.Inventory.HostedUpgrader == "" || len(documented) == 0 {
		const format = "Upgrade with %s. This makes no snapshot, and cannot be undone."
		r.add(verdict.Upgrade, r.stepStatement(""), format, label(r.Inventory.TeamUpgrader()))
	}
	if slices.ContainsFunc(r.Facts.Runbook, func(m team.Move) bool { return m.Form == team.MergeOnRead }) {
		const text = "Turn merge-on-read on. Without it, writers rewrite files and make no deletion vectors."
		r.add(verdict.Upgrade, r.stepStatement(team.MergeOnRead), text)
	}
	r.carryOut(verdict.Upgrade, setsProperties)
}

func (r *runbook) firstCommit() {
	const why = "The first commit gives every existing row its id. "
	safe, unsafe := r.firstCommits()
	if len(unsafe) > 0 {
		r.add(verdict.FirstCommit, "", "These must not go first: %s.", strings.Join(unsafe, "; "))
	}
	byRemedy := r.carryOut(verdict.FirstCommit, func(c verdict.Condition) bool { return !setsProperties(c) })
	switch running := r.running(); {
	case byRemedy:
		r.add(verdict.FirstCommit, "", why+"Check that this step has made a snapshot before you go on.")
	case len(running) > 0:
		r.add(verdict.FirstCommit, "",
			why+"Keep the paused jobs back until one that keeps running has made it: %s.", labels(running))
	case len(safe) > 0:
		r.add(verdict.FirstCommit, "", why+"Let one of these make it, alone: %s.", strings.Join(safe, "; "))
	default:
		r.add(verdict.FirstCommit, "", why+"No listed job passed the test of making it.")
	}
	r.add(verdict.Inspect, r.audit, "Check that the upgrade and the first commit broke no rule.")
	r.counts(verdict.Inspect, "Check that the row count in %s differs only by the first commit's rows.")
}

func (r *runbook) resume(streams []verdict.Step) {
	const format = "Restart these, so that none keeps the old table in a cache, and resume the writers one at a time: %s.%s"
	cleaners, except := r.cleaners(), ""
	if len(cleaners) > 0 {
		except = " Leave snapshot expiry and orphan removal off."
	}
	r.add(verdict.Resume, "", format, labels(r.paused(r.Inventory.Everyone())), except)
	r.steps = append(r.steps, streams...)
	for _, need := range r.Inventory.Needs {
		if i := slices.IndexFunc(r.Trials, func(trial *observe.Trial) bool { return trial.Move.Need == need }); i >= 0 {
			r.add(verdict.Resume, "", "No listed job produces %s. To start using it, only %s's %s was rehearsed.",
				need, r.Inventory.TeamUpgrader().Name, r.Trials[i].Move.Operation)
		}
	}
	r.add(verdict.Confirm, r.confirm, "Check that all went as rehearsed. This seals its answer beside the evidence.")
	r.add(verdict.Confirm, r.audit,
		"Audit again after the first delete, update or merge, and from then on before each expiry.")
	if len(cleaners) > 0 {
		r.add(verdict.Confirm, "", "Once you no longer want the way back, turn snapshot expiry and orphan removal on "+
			"again in %s.", labels(cleaners))
	}
	for _, sentence := range r.wayBack() {
		r.add(verdict.WayBack, "", "%s", sentence)
	}
}

func (t explained) cleaners() []inventory.Consumer {
	return slices.DeleteFunc(t.writers(), func(c inventory.Consumer) bool {
		return !c.Declares(string(table.ExpireSnapshots)) && !c.Declares(string(table.RemoveOrphans))
	})
}

func (t explained) writers() []inventory.Consumer {
	return slices.DeleteFunc(t.Inventory.Everyone(), func(c inventory.Consumer) bool { return len(c.Changes()) == 0 })
}

// running returns the consumers that may make a snapshot at any moment of the upgrade.
func (t explained) running() []inventory.Consumer {
	return slices.DeleteFunc(t.writers(), func(c inventory.Consumer) bool { return !c.MayCommitFirst() })
}

func (t explained) paused(consumers []inventory.Consumer) []inventory.Consumer {
	return slices.DeleteFunc(
		consumers,
		func(c inventory.Consumer) bool { return c.KeepsRunning || c.Name == inventory.StandIn },
	)
}

// conditionStatement returns what was run for a condition. An insert has none, as it must be of the team's own rows.
func (t explained) conditionStatement(c verdict.Condition) string {
	if c.Operation == string(table.Insert) {
		return ""
	}
	return t.stepStatement(c.ID)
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
		all = lists.Union(all, label(c))
	}
	if len(all) == 0 {
		return "none"
	}
	return strings.Join(all, ", ")
}

// firstCommits sorts the writers by how their first commits after the upgrade went. Only a new snapshot gives row ids.
func (t explained) firstCommits() (safe, unsafe []string) {
	for _, c := range t.writers() {
		var good, bad []string
		for _, trial := range t.Trials {
			m, isFirst := trial.Move, t.FeaturesBefore(trial).Has(vocab.RowIDsUnassigned)
			if !isFirst || trial.Aside != "" || m.Runbook || m.Reads() || m.Choice ||
				!slices.Contains(m.Consumers, c.Name) {
				continue
			}
			fails := func(cell results.Cell) bool { return cell.Outcome.Fails() && cell.Outcome != results.Nonconforming }
			if slices.ContainsFunc(trial.Steps, fails) {
				bad = lists.Union(bad, m.Operation)
			} else if trial.Passed() && vocab.MakesSnapshot(table.OpKind(m.Operation)) && !trial.Left.AwaitsFirstCommit() {
				good = lists.Union(good, m.Operation)
			}
		}
		good = lists.Without(good, bad)
		if len(good) > 0 {
			safe = append(safe, c.Name+" with "+strings.Join(good, ", "))
		}
		if len(bad) > 0 {
			unsafe = append(unsafe, c.Name+" with "+strings.Join(bad, ", "))
		}
	}
	return safe, unsafe
}

// statement returns what the first of the table's own moves ran that passed and is wanted.
func (t explained) statement(wanted func(team.Move) bool) string {
	for _, trial := range t.Trials {
		if !trial.OnCopy() || trial.Aside != "" || len(trial.Move.Meanwhile) > 0 || !wanted(trial.Move) ||
			!trial.Passed() {
			continue
		}
		switch e := t.History.Events[trial.Steps[0].Event]; {
		case e.Write != nil:
			return t.renamed(e.Write.Statement, e.Table)
		case e.Read != nil:
			return t.renamed(e.Read.Count.Statement, e.Table)
		}
	}
	return ""
}

func (t explained) stepStatement(form string) string {
	return t.statement(func(m team.Move) bool { return m.Runbook && m.Need == "" && m.Form == form })
}

func (t explained) count(c inventory.Consumer) string {
	return t.statement(func(m team.Move) bool {
		return m.Engine == c.Engine && m.Operation == vocab.Read && m.Form == team.AllRows
	})
}

// renamed puts the real table in place of the trial's.
func (t explained) renamed(statement, trialTable string) string {
	name := `\b` + regexp.QuoteMeta(trialTable) + `\b`
	statement, _ = inventory.Spell(statement, history.Namespaces.String(), name, t.Facts.Name)
	return statement
}
