package design

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// largeFile is the size from which a scenario is about the size of its files.
const largeFile = 10_000

// nothing is the model before any create.
var nothing = &model.Table{}

// narrower rewrites one built-in scenario for a scope.
type narrower struct {
	Scope
	draft
	whole  *scenario.Scenario
	states []string
	// fault is set when the aim is to repeat a known fault, and not to follow the team's work.
	fault *fault
	// number is the step of whole that is being read.
	number int
	// inPast holds while the steps stand for what a table that is on v3 already went through before its upgrade.
	inPast bool
	// met holds the states that the steps so far have brought about.
	met []string
	// unsure holds what a require can no longer count on, since a step was left out or added.
	unsure []string
	// byTeam is set once the team has written, after which its engines decide what files there are.
	byTeam  bool
	leftOut []string
}

// fault is a known failure to put to one engine.
type fault struct {
	known.Entry
	engine string
	// writers names the engines of its trigger that may write the table.
	writers []string
}

// Narrow returns the part of a built-in scenario that concerns the team, and why any other part was left out.
// The trial has no steps if no part does.
func (s Scope) Narrow(whole *scenario.Scenario) (Trial, []string) { return s.narrow(whole, nil) }

func (s Scope) narrow(whole *scenario.Scenario, f *fault) (Trial, []string) {
	if whole.Cached || racesUpgrade(whole) {
		s.Team = s.unpaused()
	}
	n := &narrower{Scope: s, draft: newDraft(*whole, nothing), whole: whole, states: s.reachable(), fault: f}
	n.From = whole.Name
	if reason := n.obstacle(); reason != "" {
		return Trial{Scenario: &scenario.Scenario{}}, []string{reason}
	}
	steps := whole.Steps
	if f != nil {
		steps = steps[:f.Seen.Step]
	}
	for i, step := range steps {
		n.number = i + 1
		reason := n.take(step)
		if reason != "" && isSubject(step) {
			return Trial{Scenario: &scenario.Scenario{}}, []string{reason}
		} else if reason != "" {
			n.leftOut = union(n.leftOut, []string{reason})
		}
	}
	if f == nil {
		n.readLastWrite()
	}
	return n.Trial, n.leftOut
}

// isSubject reports whether the rest of a scenario means nothing without the step.
func isSubject(step scenario.Step) bool {
	return step.Op.Kind == table.Create || step.Operation == scenario.Race || step.Operation == scenario.Present
}

// racesUpgrade reports whether a scenario races the upgrade, or the first commit after it. A paused job does neither.
func racesUpgrade(s *scenario.Scenario) bool {
	for i, step := range s.Steps {
		first := i > 0 && step.Operation == scenario.Race && isUpgrade(s.Steps[i-1])
		if first || slices.ContainsFunc(step.Parts, isUpgrade) {
			return true
		}
	}
	return false
}

func isUpgrade(step scenario.Step) bool { return step.Op.Kind == table.Upgrade }

// obstacle returns the fact that rules the whole scenario out, or "".
func (n *narrower) obstacle() string {
	if lacking := without(taggedStates(n.whole), n.states); len(lacking) > 0 {
		return known.Lacks(lacking[0])
	}
	state := nothing
	for _, step := range n.whole.Steps {
		next, err := advance(state, step)
		switch op := step.Op; {
		case err != nil:
			return "it tries what the format forbids"
		case op.Generate != nil && op.Generate.Count > max(largeFile, n.Rows):
			return fmt.Sprintf("the table has fewer than %d rows", op.Generate.Count)
		case state.Version == 1 && next.Version == 2 && !n.has(vocab.V1Files):
			return known.Lacks(vocab.V1Files)
		case state.Version == 1 && next.Version == 3 && !n.has(vocab.V1Snapshot):
			return known.Lacks(vocab.V1Snapshot)
		}
		state = next
	}
	switch acrossUpgrade := n.whole.Cached || racesUpgrade(n.whole); {
	case acrossUpgrade && n.Version >= 3:
		return "the table is on v3 already"
	case acrossUpgrade && len(n.keepsRunning()) == 0:
		return "every consumer is paused for the upgrade, and restarted"
	}
	return ""
}

// take adds what concerns the team of one step, or says why nothing does.
func (n *narrower) take(step scenario.Step) (reason string) {
	switch {
	case step.Op.Kind == table.Create:
		return n.create(step)
	case isUpgrade(step):
		n.upgrade(step)
	case step.Op.Kind == table.SetProperties && slices.ContainsFunc(slices.Collect(maps.Keys(step.Op.Properties)), isMode):
		return n.setModes(step)
	case step.Op.Kind == table.SetProperties && step.Op.Properties[FileFormat] != "":
		return n.setFormat(step.Op.Properties)
	case step.IsWrite():
		if reason = n.write(step); reason != "" {
			n.unsure = union(n.unsure, countedAfter(step.Op.Kind))
		}
	case step.Operation == scenario.Race:
		return n.race(step)
	case step.Operation == scenario.Read:
		return n.read(step)
	case step.Operation == scenario.Require:
		n.require(step)
	case step.Operation == scenario.Present:
		state := presentedState(step.Presentation)
		if !n.has(state) {
			return known.Lacks(state)
		}
		n.keep(step, Note{}, state)
	default:
		n.keep(step, Note{})
	}
	return reason
}

// keep adds a step that comes from the built-in scenario, and brings the given states about.
func (n *narrower) keep(step scenario.Step, note Note, states ...string) {
	n.met = union(n.met, states)
	note.Number, note.States = n.number, n.met
	note.Types = kindsIn(append(slices.Concat(n.state.Columns, step.Op.Columns), step.Op.Column))
	note.SetUp = note.SetUp || n.inPast || n.fault != nil && !n.atFault()
	n.add(note, step)
}

// atFault reports whether the step being read is the one at which the fault was recorded.
func (n *narrower) atFault() bool { return n.fault != nil && n.number == n.fault.Seen.Step }

func (n *narrower) create(step scenario.Step) string {
	op, reason := n.fitCreate(step.Op)
	if reason != "" {
		return reason
	}
	states := taggedStates(n.whole)
	if n.Version >= 3 && op.FormatVersion < 3 {
		if n.inPast = n.hasLeftovers(); !n.inPast {
			op.FormatVersion, n.unsure = 3, []string{vocab.PositionDeletes}
		}
	}
	if op.FormatVersion < 3 {
		states = append(states, vocab.OnV2)
	}
	if op.FormatVersion == 1 {
		states = append(states, vocab.V1Snapshot, vocab.V1Files)
	}
	if n.whole.Cached {
		states = append(states, vocab.KeepsRunning)
	}
	step = scenario.Write(op, "")
	step.Engines = n.setUpEngines(declaring(op.Columns...)...)
	n.keep(step, Note{SetUp: true}, slices.Concat(states, partitionStates(op), formatStates(op.Properties))...)

	own := maps.Clone(n.Properties)
	maps.DeleteFunc(
		own,
		func(key, _ string) bool { return isMode(key) || op.Properties[key] != "" || n.setsLater(key) },
	)
	if op.FormatVersion >= 3 {
		own = merged(own, n.conditionModes())
		n.byTeam = len(n.conditionModes()) > 0
	}
	n.configure(own)
	return ""
}

// setsLater reports whether the repeat of a fault sets a property that shapes files at a later step. The real table's
// value would take effect sooner, and keep the files from reaching the state that the fault takes.
func (n *narrower) setsLater(property string) bool {
	sets := func(step scenario.Step) bool { return step.Op.Properties[property] != "" }
	return n.fault != nil && shapesFiles(property) && slices.ContainsFunc(n.whole.Steps[:n.fault.Seen.Step], sets)
}

func merged(a, b map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, a)
	maps.Copy(all, b)
	return all
}

func (n *narrower) configure(properties map[string]string) {
	if len(properties) > 0 {
		n.add(Note{SetUp: true}, scenario.Step{Operation: scenario.Configure, Properties: properties})
	}
}

// hasLeftovers reports whether a table that is on v3 already still holds something of what the scenario makes on v2.
func (n *narrower) hasLeftovers() bool {
	upgrade := slices.IndexFunc(n.whole.Steps, isUpgrade)
	return upgrade >= 0 && slices.ContainsFunc(n.whole.Steps[:upgrade], func(step scenario.Step) bool {
		switch op := step.Op; {
		case op.Kind == table.Create:
			return op.FormatVersion == 1 || n.has(vocab.RowIDsUnassigned)
		case op.Kind == table.Branch:
			return n.has(vocab.V2Branches)
		case step.Operation == scenario.Mark:
			return n.has(vocab.V2Snapshots)
		default:
			return vocab.Is(op.Kind, vocab.RowLevel) && n.has(vocab.PositionDeletes)
		}
	})
}

func (n *narrower) upgrade(step scenario.Step) {
	if n.state.Version >= step.Op.FormatVersion {
		return
	}
	if n.inPast || step.Op.FormatVersion < 3 {
		step.Role, step.Engines = "", n.setUpEngines(vocab.Names(kindsIn(n.state.Columns))...)
		n.keep(step, Note{SetUp: true})
	} else {
		n.keep(n.inRole(step, "upgrader", n.upgraders()), Note{})
	}
	if step.Op.FormatVersion < 3 {
		return
	}
	n.met = union(n.met, []string{vocab.RowIDsUnassigned})
	if n.inPast && !n.has(vocab.RowIDsUnassigned) {
		// The real table has had its first commit.
		first := scenario.Write(n.newRow(), "")
		first.Engines = n.setUpEngines(vocab.Names(kindsIn(n.state.Columns))...)
		n.add(Note{SetUp: true}, first)
	}
	n.inPast = false
	for _, c := range n.Conditions {
		n.add(Note{SetUp: true}, c.step(n.newRow))
		n.byTeam = true
	}
}

// upgraders returns the engine that upgrades. Where a job keeps the table in a cache, that must be another engine:
// in a trial two jobs on one engine share a session, which would learn of its own upgrade.
func (n *narrower) upgraders() []string {
	engines := union(n.doing(table.Upgrade), n.setUpEngines(), n.setUpEngines(vocab.KeepsRunning))
	if others := without(engines, enginesOf(n.keepsRunning())); n.whole.Cached && len(others) > 0 {
		return others[:1]
	}
	return engines[:1]
}

// newRow returns the insert of a row that no step of a scenario selects by its values.
func (n *narrower) newRow() table.Op {
	op := table.Op{Kind: table.Insert, Columns: n.state.Columns, Generate: &table.Generate{From: 900_001, Count: 1}}
	op.Rows, op.Generate = op.AllRows(), nil
	return op
}

// setModes gives the table the real one's write modes in place of the scenario's copy-on-write. Engines differ on a
// mode that is not set, so it has to be the very same.
func (n *narrower) setModes(step scenario.Step) string {
	switch {
	case MergesOnRead(step.Op.Properties):
		n.configure(merged(step.Op.Properties, n.conditionModes()))
	case n.copiesOnWrite():
		n.configure(n.modes())
		n.met = union(n.met, []string{vocab.CopyOnWrite})
	default:
		return known.Lacks(vocab.CopyOnWrite)
	}
	return ""
}

// setFormat changes the format of new files to one that the real table has.
func (n *narrower) setFormat(properties map[string]string) string {
	states := formatStates(properties)
	if lacking := without(states, n.states); len(lacking) > 0 {
		n.unsure = union(n.unsure, slices.DeleteFunc(slices.Clone(scenario.Countable), func(what string) bool {
			return !strings.HasSuffix(what, "-data-files") && !strings.HasSuffix(what, "-delete-files")
		}))
		return known.Lacks(lacking[0])
	}
	n.met = union(n.met, states)
	n.configure(properties)
	return ""
}

func (n *narrower) write(step scenario.Step) string {
	if kind := n.lacking(step.Op.Column); kind != "" && step.Op.Kind == table.AddColumn {
		return noColumn(kind)
	}
	op, fits := fitWrite(step.Op, n.state)
	if !fits {
		return "a step needs a column or a branch that was left out"
	}
	step.Op = op
	states := statesAfter(op, n.state.Version, n.met)
	step, reason := n.cast(step, states)
	if reason != "" {
		return reason
	}
	n.byTeam = n.byTeam || step.Role != ""
	n.keep(step, Note{SetUp: step.Role == "", Optional: vocab.Is(op.Kind, vocab.Maintenance)}, states...)
	return ""
}

func (n *narrower) read(step scenario.Step) string {
	step, fits := fitRead(step, n.state)
	switch {
	case n.inPast, n.fault != nil && !n.atFault():
		return ""
	case !fits:
		return "a read needs a column or a branch that was left out"
	}
	steps := n.reads(step)
	if len(steps) == 0 {
		return "nobody declares " + step.Work()
	}
	for _, read := range steps {
		if n.whole.Cached {
			read.Engines = intersect(read.Engines, enginesOf(n.keepsRunning()))
		}
		if n.fault != nil {
			read.Engines = intersect(read.Engines, []string{n.fault.engine})
		}
		// A cache may rightly give earlier rows, and engines may differ on the lineage of rows that have no id yet.
		// The commits since a mark may all have been left out.
		if len(read.Engines) > 0 {
			n.keep(read, Note{Optional: n.whole.Cached || read.Lineage() || read.Since != ""})
		}
	}
	return ""
}

// readLastWrite has the readers read what the scenario leaves, since a broken rule harms only if one does not cope.
func (n *narrower) readLastWrite() {
	for _, step := range slices.Backward(n.Steps) {
		if step.Operation == scenario.Read && step.Query.Of == "" {
			return
		}
		if len(step.Writes()) > 0 {
			n.number = 0
			n.read(scenario.Step{Operation: scenario.Read, Query: table.Query{Columns: n.state.Columns}})
			return
		}
	}
}

func (n *narrower) require(step scenario.Step) {
	step.Require = maps.Clone(step.Require)
	maps.DeleteFunc(step.Require, func(what string, _ int) bool { return slices.Contains(n.unsure, what) })
	if len(step.Require) == 0 {
		return
	}
	var states []string
	if step.Require[vocab.SharedPuffins] > 0 {
		states = append(states, vocab.SharedPuffins)
	}
	n.keep(step, Note{Optional: n.byTeam}, states...)
}
