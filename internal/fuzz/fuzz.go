package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/trial"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Fuzzer makes histories one after another. The same seed and engines give the
// same histories, as long as the engines answer alike.
type Fuzzer struct {
	Seed uint64
	// Trial holds the engines and their site.
	Trial trial.Options
	// Known failures are not reported.
	Known []known.Entry
	// Like, if set, keeps the histories to a team's tables and work.
	Like *Like
	// NewInV3 leaves out the failures that the table would have on v2 too, and broken rules that leave the rows right.
	NewInV3  bool
	Coverage Coverage
	// SetAside counts, by engine and fault, the failures that were taken for a known fault by its trigger alone.
	SetAside map[string]int
	// Doubt is the first inconclusive cell, with its history.
	Doubt *Failure
	// Histories, Judged and Inconclusive count the histories and their cells so far.
	Histories, Judged, Inconclusive int

	// tried and stopped count, for each kind of step, how often it ran and how often it ended a history.
	tried, stopped map[kind]int
	found          map[string]bool
}

type kind struct {
	engine, operation string
	version           int
}

// Failure is a new failure, with the least history that shows it.
type Failure struct {
	Draft Draft
	Cell  results.Cell
}

// maxRetries bounds how often one history is changed to get past a step that stopped it.
const maxRetries = 10

// Next runs one history, and reports each new failure once it is shrunk.
func (f *Fuzzer) Next(ctx context.Context, report func(Failure) error) error {
	f.Histories++
	if f.found == nil {
		f.tried, f.stopped, f.found = map[kind]int{}, map[kind]int{}, map[string]bool{}
		f.SetAside = map[string]int{}
	}
	random := rand.New(rand.NewPCG(f.Seed, uint64(f.Histories))) //nolint:gosec // the point is to repeat
	g := generator{Rand: random, coverage: &f.Coverage, like: f.Like}
	g.pick = func(operation string, now situation) string { return f.pick(random, operation, now, nil) }
	g.engine = func(name string) string {
		return f.Trial.Participants[slices.IndexFunc(f.Trial.Participants, func(p harness.Participant) bool { return p.Name == name })].ID()
	}
	options := f.Trial
	options.NeedsLineage = f.Like != nil && f.Like.Lineage
	g.draft.Name = fmt.Sprintf("fuzz-%d-%d", f.Seed, f.Histories)
	draft, cases, counted := g.history(), newRunner(options, f.Known, f.NewInV3), 0
	stoppers := map[string][]string{}
	for retries := 0; retries <= maxRetries; {
		c, err := draft.Case()
		if err != nil {
			return fmt.Errorf("no history can be made for such a table: %w", err)
		}
		ran, err := cases.run(ctx, c)
		if err != nil {
			return err
		}
		stop := f.countCells(draft, ran, counted)
		for _, cell := range f.newFailures(draft, ran) {
			if err := f.shrinkAndReport(ctx, cases, Failure{draft, cell}, report); err != nil {
				return err
			}
		}
		if stop == nil || stop.Step == 1 {
			return nil
		}
		// A step that was never sent costs nothing, and most of a reader's are such.
		if stop.Outcome != results.Unsupported {
			retries++
		}
		// Another engine takes the step, so that what lies behind a known failure is still reached.
		step := draft.Steps[stop.Step-1]
		counted = stop.Step - 1
		now, _ := situationAfter(draft, counted) // the whole draft has been played
		key := step.Operation + step.Arguments
		if stoppers[key] = append(stoppers[key], stop.Engine); step.Engine != "" {
			step.Engine = f.pick(random, step.Operation, now, stoppers[key])
		}
		switch {
		case step.Engine != "":
			draft = draft.with(counted, stop.Step, step)
		case step.adds != "":
			draft = draft.without(step.adds).sensible()
		default:
			draft = draft.with(counted, stop.Step).sensible()
		}
	}
	return nil
}

func versionAt(d Draft, step int) int {
	if slices.ContainsFunc(d.Steps[:step-1], func(s Step) bool { return s.Operation == "upgrade" }) {
		return 3
	}
	return 2
}

// pick prefers the engines with which such a step has not been ending histories,
// and steps round those for which it would trigger a known fault that does.
func (f *Fuzzer) pick(random *rand.Rand, operation string, now situation, except []string) string {
	best, bestScore := "", -1.0
	for _, participant := range f.Trial.Participants {
		engine := participant.ID()
		k := kind{engine, operation, now.Version}
		weight := (float64(f.tried[k]-f.stopped[k]) + 0.2) / (float64(f.tried[k]) + 0.2)
		if slices.ContainsFunc(
			now.triggered(f.Known, engine, operation),
			func(e known.Entry) bool { return e.Outcome != results.Nonconforming },
		) {
			// A trigger is wider than its fault, so the engine keeps a small chance.
			weight /= 3
		}
		allowed := f.Like.allows(engine, operation) && !slices.Contains(except, engine)
		if score := random.Float64() * weight; allowed && score > bestScore {
			best, bestScore = engine, score
		}
	}
	return best
}

// countCells counts the cells after the first steps, which were counted before.
// It returns the cell that ended the history early, if one did.
func (f *Fuzzer) countCells(d Draft, ran []results.Cell, counted int) (stop *results.Cell) {
	last := ran[len(ran)-1]
	for _, cell := range ran {
		switch {
		case cell.Step <= counted:
			continue
		case cell.Outcome.Judged():
			f.Judged++
			f.Coverage.add(d.Steps[cell.Step-1].Operation, d.features(cell.Step))
		case cell.Outcome == results.Inconclusive:
			f.Inconclusive++
			f.Doubt = cmp.Or(f.Doubt, &Failure{d.with(cell.Step, len(d.Steps)), cell})
		}
		f.tried[kind{cell.Engine, cell.Operation, versionAt(d, cell.Step)}]++
	}
	if last.Step == len(d.Steps) {
		return nil
	}
	f.stopped[kind{last.Engine, last.Operation, versionAt(d, last.Step)}]++
	return &last
}

// newFailures returns the failures that are neither known nor found before, worst first.
func (f *Fuzzer) newFailures(d Draft, ran []results.Cell) []results.Cell {
	var cells []results.Cell
	for _, cell := range ran {
		key := cell.Engine + judge.Signature(&cell)
		nobodys := cell.Operation == vocab.Read && !f.Like.reads(cell, d.Steps[cell.Step-1])
		notNew := f.NewInV3 && (cell.OnV2 == cell.Outcome || cell.Outcome == results.Nonconforming)
		if !cell.Outcome.Fails() || cell.Known != "" || f.found[key] || nobodys || notNew {
			continue
		}
		if id := lookalike(f.Known, d, cell); id != "" {
			f.SetAside[vocab.EngineName(cell.Engine)+":"+id]++
		} else {
			f.found[key], cells = true, append(cells, cell)
		}
	}
	slices.SortStableFunc(cells, func(a, b results.Cell) int { return a.Outcome.Rank() - b.Outcome.Rank() })
	return cells
}

// shrinkAndReport reports what it has even if the time ends while it shrinks.
func (f *Fuzzer) shrinkAndReport(
	ctx context.Context, cases *runner, failure Failure, report func(Failure) error,
) error {
	failure, err := shrink(ctx, cases, failure)
	failure.Draft.Name = fmt.Sprintf(
		"%s-%s-%s", failure.Draft.Name, vocab.EngineName(failure.Cell.Engine), failure.Cell.Outcome,
	)
	failure.Draft.About = fmt.Sprintf("Found by fuzz --seed %d.", f.Seed)
	if err != nil {
		failure.Draft.About += " It is not fully shrunk."
	}
	if reportErr := report(failure); reportErr != nil {
		return reportErr
	}
	return err
}
