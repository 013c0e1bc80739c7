package fuzz

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/values"
	"github.com/icetrial/icetrial/internal/vocab"
)

// generator writes one history. Few columns and few values make steps meet on the same files.
type generator struct {
	*rand.Rand
	coverage *Coverage
	like     *Like
	// pick chooses the engine for an operation, or returns "" if none may take it.
	pick func(operation string, now situation) string
	// engine returns the id of the engine with a name, and runbook is that of the team's table.
	engine  func(name string) string
	runbook []LikeStep

	draft Draft
	now   situation
	// key is the column that numbers the rows, and serial counts the numbers and names given out.
	key    table.Column
	serial int
	// firstNames holds the first name of each renamed column.
	firstNames map[string]string
}

// operations repeats an operation to make it likelier.
var operations = strings.Fields(
	`insert insert insert delete delete delete delete update update merge merge equality-delete
	overwrite replace truncate add-files compact compact rewrite-manifests rewrite-deletes expire-snapshots remove-orphans
	add-column add-column add-column drop-column rename-column widen-column widen-column widen-column set-default
	repartition set-sort-order set-properties branch tag fast-forward cherry-pick rollback race read
	compute-table-stats compute-partition-stats rewrite-table-path`,
)

func oneOf[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

// history makes a v2 table with a short past, upgrades it, and goes on.
func (g *generator) history() Draft {
	g.firstNames = map[string]string{}
	g.create()
	g.setUp("insert")
	g.addSteps(1 + g.IntN(3))
	if g.like == nil {
		g.setUp("upgrade")
	} else {
		// A team has fewer operations to draw from, so its histories can be longer.
		g.followRunbook()
		g.addSteps(4 + g.IntN(8))
	}
	// The types and defaults that v3 adds come this way, and would otherwise be tried far less than the rest.
	if g.IntN(3) > 0 {
		g.addStep(string(table.AddColumn))
	}
	if g.IntN(4) == 0 {
		g.evolve()
	}
	if g.like == nil && g.IntN(4) == 0 {
		g.evolveFields()
	}
	g.addSteps(3 + g.IntN(5))
	g.add(Step{Operation: scenario.Read})
	for range 2 {
		g.addStep(scenario.Read)
	}
	return g.draft
}

// evolve changes the schema, the sort order or the partitioning several times. An insert follows each change, so that
// files of every layout stay live, from whichever engines are drawn.
func (g *generator) evolve() {
	changes := append(vocab.With(vocab.ChangesSchema), table.SetSortOrder, table.Repartition, table.Repartition)
	for range 3 + g.IntN(4) {
		g.addStep(string(oneOf(g.Rand, changes)))
		g.addStep(string(table.Insert))
	}
}

func (g *generator) create() {
	create := Step{Operation: "create", Arguments: "format-version: 2, mode: merge-on-read"}
	g.key = table.Column{Name: "id", Type: table.Type{Kind: table.Long}}
	if g.like != nil {
		g.createLike(oneOf(g.Rand, g.like.Tables), create)
		return
	}
	g.draft.Columns = []table.Column{g.key}
	for n := range 1 + g.IntN(3) {
		t, name := g.newType(2)
		g.draft.Columns = append(g.draft.Columns, table.Column{Name: fmt.Sprint("c", n+1), Type: t})
		create.features = append(create.features, feature{aType, name})
	}
	if g.IntN(2) == 0 {
		property := g.coverage.rarest(g.Rand, aProperty, properties)
		g.draft.Properties, create.features = []string{property}, append(create.features, feature{aProperty, property})
	}
	// A column that no transform suits fails to load, and another is drawn.
	for tries := 4 * g.IntN(2); tries > 0; tries-- {
		field, transform := g.partitionField(g.draft.Columns)
		partitioned := create
		g.draft.PartitionBy, partitioned.features = field, append(slices.Clip(create.features), transform)
		if g.add(partitioned) {
			return
		}
	}
	g.draft.PartitionBy = ""
	g.add(create)
}

func (g *generator) createLike(t LikeTable, create Step) {
	g.draft.Columns = t.Columns
	numbers := func(c table.Column) bool {
		return c.Type.Kind == table.Long || c.Type.Kind == table.Int || c.Type.Kind == table.String
	}
	if i := slices.IndexFunc(t.Columns, numbers); i >= 0 {
		g.key = t.Columns[i]
	} else {
		g.key.Name = "icetrial_id"
		g.draft.Columns = append([]table.Column{g.key}, t.Columns...)
	}
	create.Arguments, g.runbook = "format-version: 3", t.Runbook
	if len(t.Runbook) > 0 && t.Runbook[0].Operation == table.Upgrade {
		create.Arguments = "format-version: 2"
	}
	g.draft.PartitionBy = strings.Trim(
		list(t.PartitionBy, func(f table.PartitionField) string { return quote(f.String()) }),
		"[]",
	)
	g.draft.Properties = pairs(t.Properties)
	g.add(create)
}

// newType draws a type that the format version allows.
func (g *generator) newType(version int) (table.Type, string) {
	for {
		name := g.coverage.rarest(g.Rand, aType, values.Types)
		if g.like != nil {
			name = oneOf(g.Rand, g.draft.Columns).Type.String()
		}
		// The audit reads a variant only from Parquet, so no write of one to another format could be judged.
		t, _ := table.ParseType(name)
		unjudged := g.like == nil && t.Has(table.Variant) &&
			(g.now.states[vocab.ORCFiles] || g.now.states[vocab.AvroFiles])
		if (version >= 3 || !t.NeedsV3()) && !unjudged {
			return t, name
		}
	}
}

func (g *generator) partitionField(columns []table.Column) (string, feature) {
	columns = columns[min(g.IntN(4), 1, len(columns)-1):] // mostly not the key
	// The transform is drawn first, or one that suits few types would seldom be tried.
	suited := map[string][]table.Column{"identity": columns}
	for name := range transforms {
		unfit := func(c table.Column) bool { return !scenario.Partitions(name, c.Type) }
		if fit := slices.DeleteFunc(slices.Clone(columns), unfit); len(fit) > 0 {
			suited[name] = fit
		}
	}
	name := g.coverage.rarest(g.Rand, aTransform, slices.Sorted(maps.Keys(suited)))
	column := oneOf(g.Rand, suited[name])
	return quote(fmt.Sprintf(transforms[name], column.Name)), feature{aTransform, name}
}

// add appends a step, unless it makes no sense at this point.
func (g *generator) add(step Step) bool {
	longer, now, err := g.draft.then(step)
	if err == nil {
		g.draft, g.now = longer, now
	}
	return err == nil
}

// setUp adds a step that every history needs, even if no engine of a team declares it.
func (g *generator) setUp(operation string) {
	if step, ok := g.step(operation); ok {
		g.add(step)
	}
}

func (g *generator) addSteps(n int) {
	want := len(g.draft.Steps) + n
	for tries := 20 * n; tries > 0 && len(g.draft.Steps) < want; tries-- {
		g.addStep(g.coverage.rarest(g.Rand, anOperation, operations, g.draft.features(len(g.draft.Steps))...))
	}
}

// features returns those of the first n steps.
func (d Draft) features(n int) (all []feature) {
	for _, step := range d.Steps[:n] {
		all = append(all, step.features...)
	}
	return all
}

// addStep adds an operation, after the steps that it cannot do without.
func (g *generator) addStep(operation string) {
	if operation != scenario.Read && operation != scenario.Race && g.pick(operation, g.now) == "" {
		return
	}
	switch kind := table.OpKind(operation); {
	case kind == table.Tag, kind == table.Rollback:
		// A mark has to follow an insert.
		if g.pick("insert", g.now) == "" {
			return
		}
		g.setUp("insert")
		if kind == table.Rollback {
			g.add(Step{Operation: scenario.Mark, Arguments: "name: " + g.newName("m")})
			g.addStep(oneOf(g.Rand, []string{"delete", "update", "merge"}))
		}
	case vocab.Is(kind, vocab.Publishes):
		name := g.newName("b")
		g.add(Step{Operation: "branch", Arguments: "name: " + name})
		g.add(Step{Operation: "insert", Arguments: "branch: " + name, rows: g.newRows(2)})
		if kind == table.CherryPick {
			g.addStep("delete")
		}
	}
	if step, ok := g.step(operation); ok {
		g.add(step)
	}
}

func (g *generator) newName(prefix string) string {
	g.serial++
	return fmt.Sprint(prefix, g.serial)
}
