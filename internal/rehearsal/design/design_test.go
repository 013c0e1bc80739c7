package design

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/mirror"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
	"github.com/icetrial/icetrial/scenarios"
)

// teamOf takes consumers as "ENGINE operation...". The first upgrades.
func teamOf(needs string, consumers ...string) Team {
	inv := &inventory.Inventory{Needs: strings.Fields(needs), UpgradeBy: "0"}
	for i, text := range consumers {
		words := strings.Fields(text)
		inv.Consumers = append(
			inv.Consumers,
			inventory.Consumer{Name: fmt.Sprint(i), Engine: words[0], Does: words[1:]},
		)
	}
	return Team{Inventory: inv, SetUpEngines: []SetUpEngine{{ID: "set-up"}}}
}

func columnsOf(t *testing.T, types ...string) (columns []table.Column) {
	for i, text := range types {
		parsed, err := table.ParseType(text)
		if err != nil {
			t.Fatal(err)
		}
		columns = append(columns, table.Column{Name: fmt.Sprint("c", i), Type: parsed, Required: true})
	}
	return columns
}

func fileOf(count int, row func(int) []any) (f mirror.File) {
	for i := range count {
		var values table.Row
		for _, v := range row(i) {
			values = append(values, table.Text(fmt.Sprint(v)))
		}
		f.Rows = append(f.Rows, values)
	}
	return f
}

// Whatever the table, every step must make sense to the model, and every row change must change some rows and leave
// some.
func TestTheTrialMakesSenseOnAnyTable(t *testing.T) {
	inv := teamOf(strings.Join(vocab.Needs, " "), "a "+strings.Join(vocab.Declarable, " "), "b read insert", "c merge")
	plain := columnsOf(t, "long", "string")
	keyed := []mirror.File{
		fileOf(9, func(i int) []any { return []any{i, "x"} }),
		fileOf(3, func(i int) []any { return []any{20 + i, "y"} }),
	}
	for name, c := range map[string]struct {
		Table
		files []mirror.File
	}{
		"keyed":              {Table{Version: 2, Columns: plain}, keyed},
		"on v1":              {Table{Version: 1, Columns: plain}, keyed},
		"on v3":              {Table{Version: 3, Columns: plain}, keyed},
		"no key":             {Table{Version: 2, Columns: plain}, []mirror.File{fileOf(40, func(i int) []any { return []any{1 + i%3, i % 4} })}},
		"all rows alike":     {Table{Version: 2, Columns: plain}, []mirror.File{fileOf(9, func(int) []any { return []any{1, "x"} })}},
		"one row":            {Table{Version: 2, Columns: plain}, []mirror.File{fileOf(1, func(int) []any { return []any{-1, "x"} })}},
		"partitioned by key": {Table{Version: 2, Columns: plain, PartitionBy: []table.PartitionField{{Column: "c0", Transform: "bucket", Width: 2}}}, keyed},
		"empty": {Table{Version: 2, Columns: columnsOf(t, "decimal(4,2)", "boolean", "float", "date", "time", "timestamptz", "uuid", "fixed[3]",
			"binary", "list<int>", "map<string,struct<a:double>>")}, nil},
	} {
		trials, err := Scope{inv, c.Table}.Own(Copy{Files: c.files})
		if err != nil || len(trials) < 3*len(vocab.Writes) {
			t.Fatalf("%s: %d trials, %v", name, len(trials), err)
		}
		for _, trial := range trials {
			state := trial.Origin.Model
			for i, step := range trial.Steps {
				if step.Operation == scenario.Mark {
					state = state.Mark(step.Name)
				}
				for _, step := range step.Writes() {
					next, err := state.Apply(step.Op)
					if err != nil {
						t.Fatalf("%s: %s, step %d: %v", name, trial.Name, i+1, err)
					}
					changes := slices.Contains(rowChanges, step.Op.Kind) || step.Op.Kind == table.EqualityDelete
					if changes && (len(next.Rows) == 0 || slices.EqualFunc(next.Rows, state.Rows, slices.Equal)) {
						t.Errorf("%s: %s, step %d changes no row, or leaves none", name, trial.Name, i+1)
					}
					if step.Op.Kind == table.Upgrade && c.Version == 3 {
						t.Errorf("%s: %s upgrades", name, trial.Name)
					}
					state = next
				}
			}
		}
	}
}

func TestATableWithNothingToFilterOnIsOnlyUpgradedAndRead(t *testing.T) {
	trials, err := Scope{
		teamOf("", "a read delete"),
		Table{Version: 2, Columns: columnsOf(t, "boolean", "list<int>")},
	}.Own(
		Copy{},
	)
	if !errors.Is(err, ErrNoKey) || len(trials) != 1 {
		t.Errorf("%d trials, %v", len(trials), err)
	}
}

func TestAVectorLandsOnTheFileWithPositionDeletes(t *testing.T) {
	large := fileOf(50, func(i int) []any { return []any{100 + i} })
	for _, size := range []int{2, 9} {
		older := fileOf(size, func(i int) []any { return []any{1 + i} })
		older.PositionDeletes = true
		scope := Scope{teamOf("", "a read delete"), Table{Name: "t", Version: 2, Columns: columnsOf(t, "long")}}
		trials, _ := scope.Own(
			Copy{Files: []mirror.File{large, fileOf(20, func(i int) []any { return []any{200 + i} }), older}},
		)
		steps := trials[slices.IndexFunc(trials, func(t Trial) bool { return t.Name == "t:vectors" })].Steps
		deleted := steps[slices.IndexFunc(steps, func(s scenario.Step) bool { return s.Op.Kind == table.Delete })].Op.Where[0].Values
		if len(deleted) != 2 || !slices.Contains(deleted, older.Rows[size-1][0]) {
			t.Errorf("with %d rows in that file, the delete takes %v", size, deleted)
		}
	}
}

var loadLibrary = sync.OnceValues(func() ([]*scenario.Scenario, error) { return scenario.Library(scenarios.Files()) })

// chosen returns the built-in scenarios in which some consumer has work, as they are narrowed.
func chosen(t *testing.T, s Scope) map[string]Trial {
	library, err := loadLibrary()
	if err != nil {
		t.Fatal(err)
	}
	trials := map[string]Trial{}
	for _, whole := range library {
		trial, leftOut := s.Narrow(whole)
		if whole.Remedy == nil && len(s.WorkClaims(trial)) > 0 {
			trials[whole.Name] = trial
		}
		if len(trial.Steps) == 0 && len(leftOut) == 0 {
			t.Errorf("%s is dropped with no reason", whole.Name)
		}
	}
	return trials
}

func TestNobodyIsGivenAClaimOrAReadThatItDidNotDeclare(t *testing.T) {
	team := teamOf(
		"deletion-vectors",
		"a read insert merge compact",
		"b read time-travel",
		"b delete",
		"c expire-snapshots",
	)
	scope := Scope{team, Table{Version: 2, Columns: columnsOf(t, "long", "string")}}
	trials, _ := scope.Own(Copy{})
	for _, trial := range slices.AppendSeq(trials, maps.Values(chosen(t, scope))) {
		for i, step := range trial.Steps {
			allowed := []string{"a", "b"}
			if step.At != "" {
				allowed = []string{"b"}
			}
			if step.Operation == scenario.Read &&
				(step.Lineage() || len(step.Engines) == 0 || len(without(step.Engines, allowed)) > 0) {
				t.Errorf("%s, step %d is read by %v", trial.Name, i+1, step.Engines)
			}
		}
		for _, claim := range scope.WorkClaims(trial) {
			c := team.Consumers[claim.Consumer[0]-'0']
			if !c.Declares(claim.Subject) && claim.Consumer != team.UpgradeBy {
				t.Errorf("%s has the claim %s", trial.Name, claim.ID)
			}
		}
	}
}

func TestBuiltInScenariosFollowTheWorkAndTheTable(t *testing.T) {
	plain := Table{Version: 2, Columns: columnsOf(t, "long", "string")}
	with := func(change func(*Table)) Table { f := plain; change(&f); return f }
	in := func(states ...string) Table { return with(func(f *Table) { f.States = states }) }
	writer := "a read insert delete update"
	plainTeam := teamOf("deletion-vectors", writer)
	unpaused := teamOf("deletion-vectors", "b read", writer)
	unpaused.Consumers[1].KeepsRunning = true
	// Each scenario is there for one of its steps, which a plain table with one writer must not get.
	does := func(operation string) func(scenario.Step) bool {
		return func(s scenario.Step) bool { return s.Operation == operation || s.Work() == operation }
	}
	creates := func(wanted func(table.Op) bool) func(scenario.Step) bool {
		return func(s scenario.Step) bool { return s.Op.Kind == table.Create && wanted(s.Op) }
	}
	has := func(kind table.Kind) func(scenario.Step) bool {
		return func(s scenario.Step) bool {
			return slices.Contains(kindsIn(append(slices.Clip(s.Op.Columns), s.Op.Column)), kind)
		}
	}
	for _, c := range []struct {
		scenario string
		scope    Scope
		step     func(scenario.Step) bool
	}{
		{"shared-puffin-expiry", Scope{teamOf("deletion-vectors", "a insert merge", "b expire-snapshots"), plain}, does("expire-snapshots")},
		{"partitioned-deletes", Scope{plainTeam, in(vocab.Partitioned)}, creates(func(op table.Op) bool { return len(op.PartitionBy) > 0 })},
		{"uuid-values", Scope{plainTeam, with(func(f *Table) { f.Columns = columnsOf(t, "list<uuid>") })}, has(table.UUID)},
		{"variant-values", Scope{teamOf("deletion-vectors variant", "a read insert"), plain}, has(table.Variant)},
		{"default-filter", Scope{teamOf("default-values", writer), plain}, does("add-column")},
		{"defaults-of-many-types", Scope{teamOf("default-values", writer), with(func(f *Table) { f.Columns = columnsOf(t, "date") })}, has(table.Date)},
		{"v1-to-v3", Scope{plainTeam, in(vocab.V1Snapshot)}, does("upgrade")},
		{"large-file", Scope{plainTeam, with(func(f *Table) { f.Rows = 1e6 })}, does("delete")},
		{"time-travel", Scope{teamOf("deletion-vectors", writer+" time-travel"), plain}, does(vocab.TimeTravel)},
		{"delete-against-delete", Scope{teamOf("deletion-vectors", writer, writer), plain}, does(scenario.Race)},
		{"delete-across-upgrade", Scope{unpaused, plain}, does(scenario.Race)},
		{"cached-writer", Scope{unpaused, plain}, does("delete")},
	} {
		keeps := func(s Scope) bool {
			trial := chosen(t, s)[c.scenario]
			return trial.Scenario != nil && slices.ContainsFunc(trial.Steps, c.step)
		}
		if !keeps(c.scope) {
			t.Errorf("%s is left out where it applies", c.scenario)
		}
		if keeps(Scope{plainTeam, plain}) {
			t.Errorf("%s is chosen for a plain table with one writer", c.scenario)
		}
	}
}

func TestAScenarioThatIsTaggedWithAStateIsOnlyForTablesInIt(t *testing.T) {
	team := teamOf("deletion-vectors", "a read insert delete")
	for name, state := range map[string]string{
		"delete-beside-null-partition": vocab.NullPartitions,
		"partition-by-empty-string":    vocab.PartitionedBy(table.String),
	} {
		partitioned := Table{Version: 2, Columns: columnsOf(t, "long", "string"), States: []string{vocab.Partitioned}}
		if _, kept := chosen(t, Scope{team, partitioned})[name]; kept {
			t.Errorf("%s is chosen for any partitioned table", name)
		}
		partitioned.States = append(partitioned.States, state)
		if _, kept := chosen(t, Scope{team, partitioned})[name]; !kept {
			t.Errorf("%s is left out in the state %s", name, state)
		}
	}
}

// An engine that refuses copy-on-write must not be blamed for it by a team that merges on read.
func TestNoBuiltInScenarioCopiesOnWriteUnlessTheTableDoes(t *testing.T) {
	team := teamOf("deletion-vectors", "a "+strings.Join(vocab.Declarable, " "))
	for name, trial := range chosen(t, Scope{team, Table{Version: 2, Columns: columnsOf(t, "long", "string")}}) {
		for i, step := range trial.Steps {
			if merged(step.Op.Properties, step.Properties)["write.delete.mode"] == "copy-on-write" {
				t.Errorf("%s, step %d", name, i+1)
			}
		}
	}
}

func TestBuiltInScenariosGetTheTablesOwnProperties(t *testing.T) {
	own := map[string]string{"commit.manifest.min-count-to-merge": "1"}
	scope := Scope{
		teamOf("deletion-vectors", "a read delete"),
		Table{Version: 2, Columns: columnsOf(t, "long"), Properties: own},
	}
	for name, trial := range chosen(t, scope) {
		setsItself := trial.Steps[0].Op.Properties["commit.manifest.min-count-to-merge"] == "1"
		if !setsItself && !maps.Equal(trial.Steps[1].Properties, own) {
			t.Errorf("%s goes on with %+v", name, trial.Steps[1])
		}
	}
}

func TestAPartitionByTimeGetsTheNearestUnitThatTheTableHas(t *testing.T) {
	for _, c := range []struct{ units, does, want string }{
		{"c1:hour", "read", "hour"},
		{"c0:year c1:month c3:hour", "read", "month"},
		{"c1:hour c2:day", "read", "day"},
		{"c0:month c1:hour", "read", "hour"},
		{"c0:day", "read", "day"},
		{"c1:hour", "repartition", "month"},
	} {
		s := Scope{Team: teamOf("", "a "+c.does)}
		s.Columns = columnsOf(t, "date", "timestamp", "timestamp", "timestamptz")
		for field := range strings.FieldsSeq(c.units) {
			column, unit, _ := strings.Cut(field, ":")
			s.PartitionBy = append(s.PartitionBy, table.PartitionField{Column: column, Transform: unit})
		}
		if got := s.ownTransform(table.PartitionField{Transform: "month"}, table.Timestamp); got.Transform != c.want {
			t.Errorf("%v: got %s", c, got.Transform)
		}
	}
}

func TestEveryWriteOfAJobThatKeepsRunningRacesToBeFirst(t *testing.T) {
	for work, want := range map[string][]string{
		"a merge compact overwrite expire-snapshots": {"merge", "overwrite", "compact"},
		"a read add-column expire-snapshots":         nil,
	} {
		team := teamOf("deletion-vectors", "b read insert", work)
		team.Consumers[1].KeepsRunning = true
		trials, err := Scope{team, Table{Version: 2, Columns: columnsOf(t, "long", "string")}}.Own(Copy{})
		if err != nil {
			t.Fatal(err)
		}
		var held []string
		for _, trial := range trials {
			if strings.HasSuffix(trial.Name, "-against-insert") {
				race := trial.Steps[len(trial.Steps)-2]
				held = append(held, race.Parts[0].Operation)
			}
		}
		if !slices.Equal(held, want) {
			t.Errorf("%s: the races hold %v, not %v", work, held, want)
		}
	}
}
