//go:build integration && nightly

package rehearsal

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/plan"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/trial"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

var shard = flag.String("shard", "1/1", "run every Nth part of a nightly test, from the Ith, as I/N")

func inShard(t *testing.T, part int) bool {
	index, count, err := pipeline.ParseShard(*shard)
	must(t, err)
	return part%count == index-1
}

// lastAffected returns the last measured version that has a fault, or else the last that its entry covers or names.
func lastAffected(t *testing.T, engine *service.Service, e known.Entry) string {
	measured, err := known.LoadMeasured(engine.Name, engine.Dir)
	must(t, err)
	covered := lists.Where(measured, func(m known.Measurement) bool { return e.Covers(engine.Name + "@" + m.Version) })
	shown := lists.Where(covered, func(m known.Measurement) bool { return slices.Contains(m.Shows, e.ID) })
	if all := slices.Concat(covered, shown); len(all) > 0 {
		return all[len(all)-1].Version
	}
	return e.Versions[0]
}

// needsEarlierMetadata is a fault that no copy can show, as it has only the current metadata file. docs/search.md says
// so. It is on v2 too, so it could not turn a GO.
const needsEarlierMetadata = "path-rewrite-lists-expired"

// harmful returns, by engine version, one entry for each known fault that harms or stops a team on a REST catalog.
// Those of other catalogs are in e2e, with a source in Hive.
func harmful(t *testing.T) map[string][]known.Entry {
	registry, err := engines.Load()
	must(t, err)
	all := map[string][]known.Entry{}
	for _, engine := range registry.All() {
		entries, err := known.Load(engine.Name, engine.Dir)
		must(t, err)
		var taken []string
		for _, e := range entries {
			// A kill gives only advice in a runbook.
			takesKill := slices.Contains(e.Trigger.States, vocab.KilledStream)
			if e.Outcome == results.Nonconforming && !e.TripsOthers || !e.ShowsOn(vocab.REST) || takesKill ||
				slices.Contains(taken, e.ID) || e.ID == needsEarlierMetadata && e.OnV2 {
				continue
			}
			version := engine.Name
			if !e.Covers(engine.Name + "@" + engine.Version) {
				version += "@" + lastAffected(t, engine, e)
			}
			taken, all[version] = append(taken, e.ID), append(all[version], e)
		}
	}
	return all
}

// For each known fault, a team does just what the fault's scenario did, on the table that the scenario began with.
// The search is given no known fault. They are put back only to name what it found.
func TestNoKnownFaultGetsGoOnRealEngines(t *testing.T) {
	faults := harmful(t)
	for i, engine := range slices.Sorted(maps.Keys(faults)) {
		if !inShard(t, i) {
			continue
		}
		t.Run(engine, func(t *testing.T) {
			wanted := []string{engine}
			for _, e := range faults[engine] {
				for _, names := range e.Seen.Roles {
					wanted = append(wanted, names[0])
				}
			}
			b := newBench(t, append(wanted, "spark", "trino", "duckdb", "pyiceberg", "iceberg-go")...)
			for _, e := range faults[engine] {
				t.Run(e.ID, func(t *testing.T) { b.meet(t, e) })
			}
		})
	}
}

func (b *bench) meet(t *testing.T, e known.Entry) {
	steps, unpaused := b.replayScenario(t, e)
	// The team's work begins with the upgrade, or with the first step that the scenario gives to a role.
	begins := slices.IndexFunc(steps, func(s scenario.Step) bool {
		return s.Op.Kind == table.Upgrade || s.Operation == scenario.Race ||
			s.IsWrite() && s.Role != "" && s.Op.Kind != table.Create
	})
	presents := slices.ContainsFunc(steps, func(s scenario.Step) bool { return s.Presentation.MultiArgumentTransform })
	if begins < 0 || presents {
		begins = len(steps) - 1
	}
	inv, settings := teamThatMakes(steps[begins:], b.Participants[0].ID())
	if isOfLineage(e) {
		inv.Needs = lists.Union(inv.Needs, vocab.RowLineage)
	}
	for i := range inv.Consumers {
		inv.Consumers[i].KeepsRunning = unpaused || slices.Contains(e.Trigger.States, vocab.KeepsRunning)
	}
	// A fault that leaves the rows right harms a team only through the readers that it trips.
	for _, reader := range []string{"spark", "trino"} {
		if e.TripsOthers {
			c := inventory.Consumer{Name: reader, Engine: b.id(reader), Does: []string{vocab.Read}}
			inv.Consumers = append(inv.Consumers, c)
		}
	}
	build := slices.DeleteFunc(
		slices.Clone(steps[:begins]),
		func(s scenario.Step) bool { return s.Operation == scenario.Read },
	)
	build = append(build, scenario.Step{Operation: scenario.Configure, Properties: settings})
	if presents {
		// Such a table is on v3 already. No catalog here can hold it, so the rehearsal must end with no verdict.
		r, target := b.prepare(t, inv, build)
		options, _ := b.options(t)
		if err := r.runTable(t.Context(), r.Subjects[0], options, target, "presented"); err == nil {
			t.Error("it was rehearsed, so its fault can be looked for")
		}
		return
	}
	d := b.rehearse(t, inv, build)
	d.checkWitnesses(t)
	listed, err := b.services.Known()
	must(t, err)
	d.history.Header.Known = known.Encode(slices.DeleteFunc(listed, func(other known.Entry) bool {
		return other.Engine != e.Engine || other.ID != e.ID
	}))
	d.Verdict, _ = evidence.Decide(d.record, d.history)
	items := d.Tables[0].Items
	at := slices.IndexFunc(items, func(item verdict.Item) bool {
		// A broken rule does its harm in a reader that it trips, or together with other rules.
		shows := func(c results.Cell) bool {
			return c.ID == item.Example && (len(lists.Without(e.Rules, c.Rules)) < len(e.Rules) ||
				regexp.MustCompile(e.TripsError).MatchString(c.Error))
		}
		return item.Known == e.ID || e.TripsOthers && slices.ContainsFunc(d.results.Cells, shows)
	})
	switch {
	case at < 0:
		t.Errorf("not found in %d moves of %+v: %s", d.Tables[0].Moves, d.Tables[0].Consumers, d)
		for _, c := range d.results.Cells {
			if slices.ContainsFunc(items, func(item verdict.Item) bool { return item.Example == c.ID }) {
				t.Logf("%s: %s %.200s %.200s %s", c.ID, c.Symptom, c.Error, c.Detail, c.Rules)
			}
		}
	case items[at].Kind == verdict.Warning:
		t.Errorf("it is only a warning: %s", d)
	case items[at].Allows() == verdict.NoGo && e.Intermittent && e.OnV2:
		t.Skip("it was found, but charged to the upgrade, as its control went wrong in another way by chance")
	case items[at].Allows() == verdict.NoGo:
		t.Log(items[at].Kind, explain.Story(items[at]))
		b.replayWitness(t, d, items[at], build)
	default:
		t.Log(items[at].Kind, explain.Story(items[at]))
	}
}

func isOfLineage(e known.Entry) bool {
	return slices.ContainsFunc(e.Rules, func(rule string) bool { return strings.HasPrefix(rule, "lineage") })
}

// replayScenario runs a fault's scenario as far as the fault, and returns those steps with the engines that made them.
func (b *bench) replayScenario(t *testing.T, e known.Entry) (_ []scenario.Step, unpaused bool) {
	all, err := library()
	must(t, err)
	s := *all[slices.IndexFunc(all, func(s *scenario.Scenario) bool { return s.Name == e.Seen.Scenario })]
	s.Steps = slices.Clone(s.Steps[:e.Seen.Step])
	last, suspect, roles := &s.Steps[len(s.Steps)-1], b.id(e.Engine), vocab.Roles{}
	if last.Role == "" && len(last.Parts) == 0 {
		last.Engines = []string{suspect}
	}
	listed, err := b.services.Known()
	must(t, err)
	var ran *history.Case
	var cells []results.Cell
	// A role that the entry does not fill is the faulty engine's, or else any will do that gets so far.
	shows := func(other string) bool {
		for _, role := range s.Roles() {
			if roles[role] = other; role == last.Role {
				roles[role] = suspect
			}
			if names := e.Seen.Roles[role]; len(names) > 0 {
				roles[role] = b.id(names[0])
			}
		}
		options, recorded := b.options(t)
		options.NoControl, options.NoRerun, options.NeedsLineage = true, true, isOfLineage(e)
		ran, err = trial.New(options).Case(t.Context(), plan.Case{Scenario: &s, Roles: roles})
		must(t, err)
		h := recorded()
		h.Header.Known = known.Encode(listed)
		cells = judge.Run(h).Cells
		return slices.ContainsFunc(cells, func(c results.Cell) bool { return c.Known == e.ID && c.Engine == suspect })
	}
	if !slices.ContainsFunc(lists.Union([]string{suspect}, b.EngineIDs()...), shows) {
		at := max(0, slices.IndexFunc(cells, func(c results.Cell) bool { return c.Outcome != results.OK }))
		t.Fatalf("the fault did not show in its own scenario: %s is %s. %s %s",
			cells[at].ID, cells[at].Outcome, cells[at].Detail, cells[at].Rules)
	}
	for _, slot := range ran.Slots {
		step := &s.Steps[slot.Step-1]
		if len(step.Parts) > 0 {
			step.Parts = slices.Clone(step.Parts)
			step = &step.Parts[slot.Part]
		}
		if step.IsWrite() {
			step.Engines = []string{slot.Engine}
		}
	}
	isUpgrade := func(s scenario.Step) bool { return s.Op.Kind == table.Upgrade }
	racesFirst := len(last.Parts) > 0 && isUpgrade(s.Steps[len(s.Steps)-2])
	return s.Steps, s.Cached || racesFirst || slices.ContainsFunc(last.Parts, isUpgrade)
}

// teamThatMakes returns an inventory that declares the steps' operations and no more, and the settings that they make.
func teamThatMakes(steps []scenario.Step, upgrader string) (*inventory.Inventory, map[string]string) {
	inv, settings := &inventory.Inventory{Budget: inventory.DefaultBudget, UpgradeBy: "upgrader"}, map[string]string{}
	inv.Consumers = []inventory.Consumer{{Name: inv.UpgradeBy, Engine: upgrader}}
	declare := func(step scenario.Step, part int) {
		name, op := fmt.Sprint(vocab.EngineName(step.Engines[0]), "-", part), step.Op
		does := []string{step.Work()}
		switch {
		case op.Kind == table.Upgrade:
			inv.Consumers[0].Engine = step.Engines[0]
			return
		case op.Kind == table.SetProperties && step.Role == "" && op.Properties["write.delete.mode"] == "":
			maps.Copy(settings, op.Properties)
			return
		case vocab.OnStream(op.Kind):
			does = []string{op.Name}
		case op.Branch != "":
			does = append(does, string(table.Branch))
		case step.Lineage():
			does = append(does, vocab.ReadLineage)
		}
		at := slices.IndexFunc(inv.Consumers, func(c inventory.Consumer) bool { return c.Name == name })
		if at < 0 {
			at = len(inv.Consumers)
			inv.Consumers = append(inv.Consumers, inventory.Consumer{Name: name, Engine: step.Engines[0]})
		}
		inv.Consumers[at].Does = lists.Union(inv.Consumers[at].Does, does...)
		inv.Consumers[at].Stream = inv.Consumers[at].Stream || vocab.OnStream(op.Kind)
		if !op.Column.Default.IsNull() {
			inv.Needs = lists.Union(inv.Needs, vocab.DefaultValues)
		}
		for _, need := range vocab.Needs {
			if op.Column.Type.Has(vocab.KindsOf(need)...) {
				inv.Needs = lists.Union(inv.Needs, need)
			}
		}
	}
	for i, step := range steps {
		if step.Operation == scenario.Read && i == len(steps)-1 {
			declare(step, 0)
		}
		for part, write := range step.Writes() {
			declare(write, part)
		}
	}
	// Manifests merge by themselves once there are enough.
	delete(settings, "commit.manifest.min-count-to-merge")
	return inv, settings
}
