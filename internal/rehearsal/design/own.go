package design

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/rehearsal/mirror"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// ErrNoKey means that only the upgrade and the reads could be planned.
var ErrNoKey = errors.New(
	"the table has no number, text, date or timestamp column by which a statement could pick out a row",
)

// Copy is a table's copy, as the design needs it.
type Copy struct {
	// Location is its metadata file.
	Location string
	Files    []mirror.File
	// Refs holds the branches and tags that were copied.
	Refs []Ref
	// Alike is set if a table of the same shape takes every ordering, so that this one needs only its own pass.
	Alike bool

	// Others gives, by key, the metadata file of each other table that the team's SQL names and that was copied.
	Others map[string]string

	// Large is set if Files holds only an excerpt, and Refs no rows. The rest is for such a copy.
	Large bool
	// Matching returns the rows that have one of a few values in each of some columns, unless they are too many.
	Matching func(table.Predicate) (rows []table.Row, few bool, err error)
	// Split is a number of bytes for each task that cuts the largest file in several, and makes few tasks in all.
	Split int64
	// Miniature takes every ordering of the work. With none, the large copy does.
	Miniature *Copy
}

func (c Copy) rows() (rows []table.Row) {
	for _, file := range c.Files {
		rows = append(rows, file.Rows...)
	}
	return rows
}

// Ref is a branch or a tag, with its rows as a read of it gives them.
type Ref struct {
	Name     string
	Branch   bool
	Snapshot int64
	Columns  []table.Column
	Rows     []table.Row
}

// The scenarios that claims refer to.
const (
	vectorScenario = "vectors"
	refScenario    = "refs"
)

// stage is a point on an upgraded table's way, at which engines meet other structures than at the one before.
type stage struct {
	// name ends the names of its scenarios.
	name  string
	reach func(*builder)
}

var (
	justUpgraded     = stage{"", func(b *builder) { b.seed(); b.upgrade() }}
	afterFirstCommit = stage{
		"-after-first-commit",
		func(b *builder) { justUpgraded.reach(b); b.setUp(b.op(table.Insert)) },
	}
	overVectors = stage{"-over-vectors", func(b *builder) { justUpgraded.reach(b); b.forceVector() }}
	stages      = []stage{justUpgraded, afterFirstCommit, overVectors}
)

// generator makes the scenarios of one table.
type generator struct {
	Scope
	origin *scenario.Origin
	rows   *picker
	trials []Trial
	// prefix starts the names of the scenarios, and miniature is set while the origin is one.
	prefix    string
	miniature bool
	split     int64
	others    map[string]string
}

// Own returns the trial of a table's copy. Each scenario's name starts with the table's.
// With ErrNoKey or ErrNoWindow it still returns what can be run.
func (s Scope) Own(c Copy) ([]Trial, error) {
	g := &generator{Scope: s, split: max(c.Split, 1024), others: c.Others}
	if !c.Large {
		if g.hold(c); c.Alike {
			return g.onceEach(c.Refs)
		}
		return g.everyOrdering(c.Refs)
	}
	rows, held, err := s.window(c)
	if err != nil {
		return nil, err
	}
	g.rows, g.origin = rows, &scenario.Origin{Location: c.Location, Model: held}
	g.fullSizePass(c.Refs)
	if g.miniature = c.Miniature != nil; g.miniature {
		g.hold(*c.Miniature)
	}
	trials := g.trials
	if !c.Alike || rows == nil {
		trials, err = g.everyOrdering(nil)
	}
	if rows == nil && len(keyColumns(s.Table, nil)) > 0 {
		err = ErrNoWindow
	}
	return trials, err
}

// hold starts the next scenarios from a copy whose rows are all at hand.
func (g *generator) hold(c Copy) {
	rows := c.rows()
	g.rows = newPicker(g.Table, c.Files, rows)
	g.origin = &scenario.Origin{Location: c.Location, Model: model.Existing(g.Version, g.Columns, g.PartitionBy, rows)}
}

func (g *generator) upgradeAlone() {
	g.scenario(
		verdict.UpgradeScenario,
		"Everyone reads the table as it is, and again once it is upgraded.",
		func(b *builder) {
			b.read(nil)
			before := len(b.Steps)
			b.upgrade()
			if len(b.Steps) > before {
				b.read(nil)
			}
		},
	)
}

// onceEach is a small copy's own pass: each reader at each stage, and each writer's operation once.
func (g *generator) onceEach(refs []Ref) ([]Trial, error) {
	if g.upgradeAlone(); g.rows == nil {
		return g.trials, ErrNoKey
	}
	for kind, engines := range g.declared {
		g.first(verdict.FirstCommitScenario, "A writer goes first after the upgrade.", kind, engines)
	}
	g.scenario(vectorScenario, "Small deletes force deletion vectors, and everyone reads them.", func(b *builder) {
		travels := len(g.engines(vocab.TimeTravel)) > 0
		if b.seed(); travels {
			b.add(Note{}, scenario.Step{Operation: scenario.Mark, Name: scratchMark})
		}
		overVectors.reach(b)
		if b.read(nil); travels {
			b.readAt(scratchMark)
		}
	})
	g.gainColumns()
	g.otherReads()
	g.refs(refs)
	return g.trials, nil
}

// Orderings returns those of a table's trials that stand for a table of the same shape, whose own are given.
func Orderings(name string, trials []Trial, alikeName string, own []Trial) []Trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool {
		short := strings.TrimPrefix(t.Name, name+":")
		repeated := slices.ContainsFunc(own, func(other Trial) bool { return other.Name == alikeName+":"+short })
		return repeated || short == refScenario || strings.HasPrefix(short, fullSize)
	})
}

func (g *generator) everyOrdering(refs []Ref) ([]Trial, error) {
	if g.upgradeAlone(); g.rows == nil {
		return g.trials, ErrNoKey
	}
	g.eachAlone()
	g.vectors()
	g.eachAfterEach()
	g.eachForm()
	g.otherReads()
	g.changesOfEach()
	g.jobs()
	g.inParallel()
	g.races()
	g.racesToBeFirst()
	g.neededColumns()
	g.refs(refs)
	g.wayBack()
	g.beforeConditions()
	return g.trials, nil
}

func (g *generator) scenario(name, about string, write func(*builder)) {
	s := scenario.Scenario{Name: g.Name + ":" + g.prefix + name, About: about, Origin: g.origin}
	b := &builder{generator: g, draft: newDraft(s, g.origin.Model.WithoutRows()), merges: MergesOnRead(g.Properties)}
	b.Miniature = g.miniature
	write(b)
	if len(b.Steps) > 0 {
		g.trials = append(g.trials, b.Trial)
	}
}

// declared yields each change that some consumer declares, with the engines that do.
func (g *generator) declared(yield func(table.OpKind, []string) bool) {
	for _, kind := range vocab.Writes {
		if anyDeclares(g.Consumers, kind) && !yield(kind, g.doing(kind)) {
			return
		}
	}
}

// eachAlone has every writer do its work before the upgrade, as the first after it, and as the second.
func (g *generator) eachAlone() {
	for kind, engines := range g.declared {
		if g.Version < 3 && g.possibleNow(kind) {
			g.scenario("before-"+string(kind), "A writer does its work before the upgrade.", func(b *builder) {
				b.prepare(kind)
				b.weighs = true
				b.act("writer", engines, b.op(kind))
			})
		}
		g.first(verdict.FirstCommitScenario, "A writer goes first after the upgrade.", kind, engines)
		g.scenario(
			string(kind)+afterFirstCommit.name,
			"A writer meets rows that have just got their ids.",
			func(b *builder) {
				afterFirstCommit.reach(b)
				b.prepare(kind)
				b.act("writer", engines, b.op(kind))
				if g.Version < 3 && vocab.Is(kind, vocab.Maintenance) {
					b.add(
						Note{Optional: true},
						scenario.Step{Operation: scenario.Require, Require: map[string]int{scenario.WayBack: 1}},
					)
				}
			},
		)
	}
}

// possibleNow reports whether the table takes an operation before it is upgraded.
func (g *generator) possibleNow(kind table.OpKind) bool {
	needsDeleteFiles := kind == table.EqualityDelete || kind == table.RewriteDeletes
	return !vocab.Is(kind, vocab.NeedsV3) && (g.Version == 2 || !needsDeleteFiles)
}

func (g *generator) first(prefix, about string, kind table.OpKind, engines []string) {
	g.scenario(prefix+string(kind), about, func(b *builder) {
		if g.possibleNow(kind) {
			b.prepare(kind)
			b.upgrade()
		} else {
			b.upgrade()
			b.prepare(kind)
		}
		b.weighs = prefix == verdict.FirstCommitScenario
		b.act("first", engines, b.op(kind))
	})
}

// wayBack returns to the metadata from before the upgrade, after commits on v3, and has everyone work on that.
func (g *generator) wayBack() {
	if g.Version >= 3 {
		return
	}
	goBack := func(b *builder) {
		b.seed()
		state, merges := b.state, b.merges
		overVectors.reach(b)
		b.add(Note{}, scenario.Step{Operation: scenario.Return})
		b.state, b.merges = state, merges
		b.read(nil)
	}
	g.scenario(
		verdict.WayBackScenario,
		"After commits on v3, the metadata from before the upgrade is registered and read.",
		goBack,
	)
	for kind, engines := range g.declared {
		if g.possibleNow(kind) && !vocab.Is(kind, vocab.DeletesFiles) {
			g.scenario(
				verdict.WayBackScenario+"-"+string(kind),
				"A writer works on the table that was returned to.",
				func(b *builder) {
					goBack(b)
					b.prepare(kind)
					b.act("writer", engines, b.op(kind))
				},
			)
		}
	}
}

// vectors forces deletion vectors, whether or not a consumer deletes. Everyone reads in each way at each stage.
func (g *generator) vectors() {
	travels := len(g.engines(vocab.TimeTravel)) > 0
	readAllWays := func(b *builder) {
		b.read(nil)
		b.read(g.rows.where(g.rows.main[:2]...))
		if travels {
			b.readAt(scratchMark)
		}
	}
	start := func(b *builder) {
		if b.seed(); travels {
			b.add(Note{}, scenario.Step{Operation: scenario.Mark, Name: scratchMark})
		}
	}
	g.scenario(
		"each-stage",
		"Everyone reads in each way before the upgrade, after it, and after the first commit.",
		func(b *builder) {
			start(b)
			readAllWays(b)
			b.upgrade()
			readAllWays(b)
			b.setUp(b.op(table.Insert))
			readAllWays(b)
		},
	)
	g.scenario(
		vectorScenario,
		"Small deletes force deletion vectors, and everyone reads them, filtered and not.",
		func(b *builder) {
			start(b)
			overVectors.reach(b)
			readAllWays(b)
		},
	)
}

// vectorKind returns the row change that forces a vector: a consumer's own, if there is one.
func (b *builder) vectorKind() table.OpKind {
	if i := slices.IndexFunc(rowChanges, func(k table.OpKind) bool { return anyDeclares(b.Consumers, k) }); i >= 0 {
		return rowChanges[i]
	}
	return table.Delete
}

// forceVector makes a row change in merge-on-read mode.
func (b *builder) forceVector() {
	if len(b.conditionModes()) > 0 {
		// A table property cannot keep every engine from writing a vector.
		b.add(Note{}, scenario.Step{Operation: scenario.Configure, Properties: scenario.ModeProperties(mergeOnRead)})
	}
	b.mergeOnRead()
	b.setUp(b.op(b.vectorKind()))
	b.requireVector(false)
}

// eachAfterEach has every declared change follow the weightiest change of each writer. Row changes meet in one file.
func (g *generator) eachAfterEach() {
	var led []string
	for _, earlier := range slices.Concat(rowChanges, vocab.With(vocab.ChangesRows|vocab.Maintenance)) {
		leaders := without(g.doing(earlier), led)
		led = append(led, leaders...)
		changesRows := vocab.Is(earlier, vocab.RowLevel)
		for kind, engines := range g.declared {
			if len(leaders) == 0 || (!changesRows && len(union(leaders, engines)) == 1) {
				continue
			}
			g.scenario(string(kind)+"-after-"+string(earlier), "One writer follows another.", func(b *builder) {
				b.seed()
				b.upgrade()
				if changesRows {
					b.mergeOnRead()
				}
				b.prepare(earlier)
				b.act("earlier", leaders, b.op(earlier))
				if changesRows {
					b.requireVector(len(g.conditionModes()) > 0 || slices.ContainsFunc(g.Consumers, g.upserts))
				}
				if changesRows && vocab.Is(kind, vocab.DeletesFiles) {
					// One vector is replaced while its neighbour stays live, so there is something to clean wrongly.
					b.add(b.note(), scenario.Write(b.op(earlier), "earlier"))
				}
				b.prepare(kind)
				b.act("writer", engines, b.op(kind))
			})
		}
	}
}

// inParallel has each writer change rows with its engine's own defaults, and with a task for each row group.
func (g *generator) inParallel() {
	for kind, engines := range g.declared {
		for _, at := range stages {
			if vocab.Is(kind, vocab.RowLevel) {
				g.inParallelAt(at, kind, engines)
			}
		}
	}
}

func (g *generator) inParallelAt(at stage, kind table.OpKind, engines []string) {
	smallSplits := map[string]string{"read.split.target-size": "1024", "read.split.open-file-cost": "1"}
	if g.origin.Model.Base != nil {
		smallSplits["read.split.target-size"] = strconv.FormatInt(g.split, 10)
	}
	g.scenario("parallel-"+string(kind)+at.name, "A writer changes rows with several tasks.", func(b *builder) {
		b.Parallel = true
		at.reach(b)
		b.add(Note{}, scenario.Step{Operation: scenario.Configure, Properties: smallSplits})
		b.act("writer", engines, b.op(kind))
	})
}

// neededColumns adds each kind of column that the team wants v3 for, and has it written, rewritten and read.
func (g *generator) neededColumns() {
	for _, need := range g.Needs {
		for _, name := range without(needScenarios(need), []string{vectorScenario}) {
			added := func(b *builder) { b.gainColumn(name) }
			g.scenario(name, "The table gains a column that needs v3.", added)
			for kind, engines := range g.declared {
				if kind == table.Insert || kind == table.Compact || vocab.Is(kind, vocab.RowLevel) {
					g.scenario(string(kind)+"-with-"+name, "A writer meets a column that needs v3.", func(b *builder) {
						added(b)
						b.prepare(kind)
						b.act("writer", engines, b.op(kind))
					})
				}
			}
		}
	}
}

func (b *builder) gainColumn(name string) {
	b.seed()
	b.upgrade()
	// The need is met only if one of the team's own engines can add the column.
	add := scenario.Write(table.Op{Kind: table.AddColumn, Column: neededColumn(name)}, "")
	add.Engines = union(b.doing(table.AddColumn), b.doing(table.Upgrade), b.doing(vocab.Writes...))
	b.add(b.note(), add)
	b.read(nil)
	b.setUp(b.op(table.Insert))
	b.read(nil)
}

// refs has those who travel read each existing branch and tag, once the table is upgraded and has a vector.
func (g *generator) refs(refs []Ref) {
	if len(refs) == 0 {
		return
	}
	plain := g.origin
	defer func() { g.origin = plain }()
	g.origin = &scenario.Origin{Location: plain.Location, Model: plain.Model, Marks: map[string]int64{}}
	for _, ref := range refs {
		g.origin.Model = g.origin.Model.WithRef(ref.Name, ref.Branch, ref.Columns, ref.Rows)
		g.origin.Marks[ref.Name] = ref.Snapshot
	}
	g.scenario(refScenario, "The branches and tags from before the upgrade are read after it.", func(b *builder) {
		b.seed()
		b.upgrade()
		b.forceVector()
		for _, ref := range refs {
			b.readAt(ref.Name)
		}
	})
}
