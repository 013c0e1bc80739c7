package rehearsal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal/design"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// sighting is a cell in which a known fault showed.
type sighting struct {
	fault, engine, scenario string
	step, part              int
	// roles names the engines of the case. Any other step was made by ableEngine.
	roles map[string]string
	// catalog is the type of the team's catalog, unless that is REST.
	catalog string
	// only, if it is not nil, keeps the table to the plainest columns and those of these types.
	only []table.Kind
}

const suspect = "suspect"

var registry = sync.OnceValues(func() (*engines.Registry, error) { return engines.Load() })

// ableEngine returns the engine that does the work for which a case names none.
func ableEngine(t *testing.T, s *scenario.Scenario) string {
	all, err := registry()
	must(t, err)
	var involved []string
	for _, step := range s.Steps {
		for _, c := range step.Op.Columns {
			involved = append(involved, string(c.Type.Kind))
		}
		if !step.Op.Column.Default.IsNull() {
			involved = append(involved, vocab.DefaultValues)
		}
	}
	for _, engine := range all.All() {
		if slices.ContainsFunc(involved, func(word string) bool { return slices.Contains(engine.SetsUp, word) }) {
			return engine.Name
		}
	}
	return all.All()[0].Name
}

func (s sighting) String() string {
	return fmt.Sprintf("%s %s in %s, step %d, with %v", s.engine, s.fault, s.scenario, s.step, s.roles)
}

// lastAffected returns the last measured version that has a fault, or else the first version that its entry names.
func lastAffected(t *testing.T, engine *service.Service, e known.Entry) string {
	measured, err := known.LoadMeasured(engine.Name, engine.Dir)
	must(t, err)
	for _, m := range slices.Backward(measured) {
		if slices.Contains(m.Shows, e.ID) && e.Covers(engine.Name+"@"+m.Version) {
			return m.Version
		}
	}
	return e.Versions[0]
}

// harmful returns the known failures that harm or stop a team, each with the case that its entry names.
func harmful(t *testing.T) map[*known.Entry]sighting {
	registry, err := registry()
	must(t, err)
	all := map[*known.Entry]sighting{}
	for _, engine := range registry.All() {
		entries, err := known.Load(engine.Name, engine.Dir)
		must(t, err)
		for i, e := range entries {
			if e.Outcome == results.Nonconforming && !e.TripsOthers {
				continue
			}
			s := sighting{
				fault:    e.ID,
				engine:   engine.Name,
				scenario: e.Seen.Scenario,
				step:     e.Seen.Step,
				roles:    map[string]string{},
			}
			if !e.Covers(engine.Name + "@" + engine.Version) {
				s.engine += "@" + lastAffected(t, engine, e)
			}
			if !e.ShowsOn(vocab.REST) {
				s.catalog = e.Catalogs[0]
			}
			for role, names := range e.Seen.Roles {
				s.roles[role] = names[0]
			}
			all[&entries[i]] = s
		}
	}
	return all
}

// rehearsalOf plans a rehearsal for the team that does just what the case did, on the table that the case began with.
// It takes nothing from the fault's trigger.
func rehearsalOf(t *testing.T, s sighting) *Rehearsal {
	all, err := library()
	must(t, err)
	whole := all[slices.IndexFunc(all, func(sc *scenario.Scenario) bool { return sc.Name == s.scenario })]
	create := whole.Steps[0].Op
	described := design.Table{
		Name: "t", Version: create.FormatVersion, Columns: create.Columns, PartitionBy: create.PartitionBy,
		Properties: map[string]string{},
	}
	states := stateSet{
		vocab.OnV2:       create.FormatVersion < 3,
		vocab.V1Snapshot: create.FormatVersion == 1,
		vocab.V1Files:    create.FormatVersion == 1,
	}
	for _, field := range create.PartitionBy {
		states[vocab.Partitioned], states[vocab.PartitionState(field.Transform)] = true, true
		states[vocab.PartitionedBy(create.Columns[table.Index(create.Columns, field.Column)].Type.Kind)] = true
	}
	for _, tag := range whole.Tags {
		states[tag] = true
	}
	last := whole.Steps[s.step-1]
	// A job that widens columns is not taken to promote dates, which few engines can, unless the table shows that
	// somebody does.
	states[vocab.PromotedDates] = last.Op.Kind == table.WidenColumn &&
		last.Op.Column.Type.Has(table.Timestamp, table.TimestampNs)
	racesFirstCommit := len(last.Parts) > 0 && whole.Steps[s.step-2].Op.Kind == table.Upgrade
	unpaused := whole.Cached || racesFirstCommit ||
		slices.ContainsFunc(last.Parts, func(p scenario.Step) bool { return p.Op.Kind == table.Upgrade })
	setUpEngine := ableEngine(t, whole)
	inv := &inventory.Inventory{UpgradeBy: "set-up", Consumers: []inventory.Consumer{
		{Name: suspect, Engine: s.engine, KeepsRunning: unpaused}, {Name: "set-up", Engine: setUpEngine},
	}}
	if s.catalog != "" {
		inv.Source.Catalog = &config.Catalog{Type: s.catalog}
	}
	faultRole := cmp.Or(last.Role, slices.Concat(last.Parts, []scenario.Step{{}})[s.part].Role)
	declare := func(step scenario.Step, atFault bool) {
		name, engine := cmp.Or(step.Role, "set-up"), cmp.Or(s.roles[step.Role], setUpEngine)
		if atFault || step.Role != "" && step.Role == faultRole {
			name = suspect
		}
		i := slices.IndexFunc(inv.Consumers, func(c inventory.Consumer) bool { return c.Name == name })
		if i < 0 {
			i, inv.Consumers = len(inv.Consumers), append(inv.Consumers, inventory.Consumer{Name: name, Engine: engine})
		}
		c, op := &inv.Consumers[i], step.Op
		switch {
		case op.Kind == table.Upgrade:
			inv.UpgradeBy = name
		case op.Kind == table.SetProperties && !atFault, op.Kind == table.Create:
			maps.Copy(described.Properties, op.Properties)
			states[design.FormatState(op.Properties[design.FileFormat])] = true
		case op.Branch != "":
			c.Does = union(c.Does, step.Work(), string(table.Branch))
		case step.Lineage():
			c.Does = union(c.Does, step.Work(), vocab.ReadLineage)
		default:
			c.Does = union(c.Does, step.Work())
		}
		if op.Generate != nil {
			described.Rows += op.Generate.Count
		}
		if !op.Column.Default.IsNull() {
			inv.Needs = union(inv.Needs, vocab.DefaultValues)
		}
		// The table has a column of each type that the case adds, or else the team needs that type.
		if op.Kind == table.AddColumn && !op.Column.Type.NeedsV3() {
			described.Columns = append(
				slices.Clip(described.Columns),
				table.Column{Name: "own_" + op.Column.Name, Type: op.Column.Type},
			)
		}
		for _, need := range vocab.Needs {
			if op.Column.Type.Has(vocab.KindsOf(need)...) {
				inv.Needs = union(inv.Needs, need)
			}
		}
	}
	for i, step := range whole.Steps[:s.step] {
		states.add(vocab.MultiArgumentTransforms, step.Presentation.MultiArgumentTransform)
		states.add(vocab.Encryption, step.Presentation.EncryptionKeys)
		if step.Operation == scenario.Read && i+1 == s.step {
			declare(step, true)
		}
		for p, part := range step.Writes() {
			declare(part, i+1 == s.step && p == s.part)
		}
	}
	if s.only != nil {
		described.Columns = slices.DeleteFunc(slices.Clone(described.Columns), func(c table.Column) bool {
			return !c.Type.Has(s.only...) &&
				!slices.Contains([]table.Kind{table.Int, table.Long, table.String}, c.Type.Kind)
		})
	}
	described.States = slices.DeleteFunc(slices.Clone(vocab.States), func(state string) bool { return !states[state] })
	team := resolved(t, inv)
	// The other scenarios can only add to what is run.
	team.with(append(seenIn(team.Known, s.fault), s.scenario)...)
	facts := &verdict.Facts{Name: "t", Profile: &audit.Profile{FormatVersion: described.Version}}
	r := &Rehearsal{
		Team:     team,
		Subjects: []*Subject{{Facts: facts, described: described}},
		Progress: func(string, string, bool) {},
	}
	must(t, r.Outline())
	return r
}

var teamsByEngines sync.Map

// resolved is Resolve, which reads every engine's files, with a memory.
func resolved(t *testing.T, inv *inventory.Inventory) *Team {
	key := verdict.CatalogType(inv.Source)
	for _, c := range inv.Consumers {
		key += c.Engine + " "
	}
	kept, found := teamsByEngines.Load(key)
	if !found {
		team, err := Resolve(inv, pipeline.ServiceChoice{Runtime: "process"})
		must(t, err)
		kept, _ = teamsByEngines.LoadOrStore(key, team)
	}
	team := *kept.(*Team)
	for i, c := range team.Consumers {
		inv.Consumers[i].Engine = c.Engine
	}
	team.Inventory = inv
	return &team
}

func seenIn(entries []known.Entry, fault string) (scenarios []string) {
	for _, e := range entries {
		if e.ID == fault {
			scenarios = append(scenarios, e.Seen.Scenario)
		}
	}
	return scenarios
}

func faultClaim(claims []verdict.Claim, fault string) verdict.Claim {
	return claims[slices.IndexFunc(claims, func(c verdict.Claim) bool { return c.ID == suspect+":known:"+fault })]
}

func TestEveryKnownFaultIsAClaimOfEachTeamThatMetIt(t *testing.T) {
	sightings := map[string]sighting{}
	for _, s := range harmful(t) {
		sightings[s.String()] = s
	}
	t.Parallel()
	fromEntries := len(sightings)
	baseline, err := results.Read("../../results/baseline")
	must(t, err)
	for _, cell := range baseline.Cells {
		// A team's table exists already, so to create it is nobody's work.
		teamWork := cell.Operation != string(table.Create) && !strings.HasPrefix(cell.Scenario, "remedy-")
		if cell.Known != "" && cell.Blamed() && cell.Outcome != results.Nonconforming && teamWork {
			s := sighting{cell.Known, cell.Engine, cell.Scenario, cell.Step, cell.Part, cell.Roles, "", nil}
			sightings[s.String()] = s
		}
	}
	if fromEntries < 50 || len(sightings) < 4*fromEntries {
		t.Fatalf("only %d cases, of which %d are the entries' own", len(sightings), fromEntries)
	}
	t.Logf("%d cases", len(sightings))
	for _, name := range slices.Sorted(maps.Keys(sightings)) {
		s := sightings[name]
		claim := faultClaim(rehearsalOf(t, s).Subjects[0].Claims, s.fault)
		if claim.Status == verdict.NotApplicable {
			t.Errorf("%s: its trigger does not hold: %s", s, claim.Reason)
		} else if len(claim.Checks) == 0 {
			t.Errorf("%s: nothing would run it", s)
		}
	}
}

// A fault that nothing would run leaves a team INCOMPLETE for good, and a team's table has few of a scenario's types.
func TestAFaultIsRunOnATableThatHasOnlyTheTypesOfItsTrigger(t *testing.T) {
	t.Parallel()
	for entry, s := range harmful(t) {
		for _, kind := range entry.Trigger.Types {
			s.only = append([]table.Kind{kind}, entry.Trigger.Within...)
			claim := faultClaim(rehearsalOf(t, s).Subjects[0].Claims, s.fault)
			if claim.Status != verdict.NotApplicable && len(claim.Checks) == 0 {
				t.Errorf("%s: nothing would run it with only %s", s, kind)
			}
		}
	}
}

func TestATablesOwnPropertyDoesNotComeBeforeAFaultsScenarioSetsIt(t *testing.T) {
	for _, s := range harmful(t) {
		if s.scenario != "merged-manifests-delete" {
			continue
		}
		trials := rehearsalOf(t, s).builtIn()
		repeat := trials[slices.IndexFunc(trials, func(trial design.Trial) bool {
			return strings.HasPrefix(trial.Name, s.scenario+"~")
		})]
		for _, step := range repeat.Steps {
			if step.Properties["commit.manifest.min-count-to-merge"] != "" {
				t.Errorf("%s is configured early", repeat.Name)
			}
		}
		return
	}
	t.Fatal("no fault is recorded in that scenario")
}
