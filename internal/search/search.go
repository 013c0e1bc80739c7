// Package search finds what a team can bring about on a table, by making its moves there. It goes on from the states
// that they leave until each move has met each feature. It knows no fault and no engine. docs/search.md describes it.
package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/trial"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Search is one search of one table. Its exported fields are set by the caller.
type Search struct {
	Team   *team.Team
	Runner *trial.Runner
	// Table and Start are the state to start from.
	Table *team.Table
	Start *trial.Position
	// Log takes the trials, which are named after Name and are made on Size.
	Log  *record.Search
	Name string
	Size record.Size
	// Root is equal for searches that start from the same table. Earlier holds, by key, the trials of such a search.
	Root    string
	Earlier map[string]Earlier
	// Progress is called after each move, from several goroutines.
	Progress func()
	// OnFailure, if set, is called when no move is under way and one has just failed after the upgrade. Its error ends
	// the search.
	OnFailure func() error

	runbook []move
	nodes   []*node
	sweeps  []*sweep
	goals   map[goal]*progress
	traits  map[trait]bool
	// reopened lists the moves that failed, and so may have goals to meet again.
	reopened []string
	// passed holds the moves that have passed after the runbook, and passedToday those that have before it.
	passed, passedToday, unsayable, made map[string]bool
	// unjudged holds the moves that the model could not judge in some state.
	unjudged []team.Move
	// forNeeds holds the upgrader's moves for the needs that no consumer brings about.
	forNeeds []move
	// offered holds, by the kinds of column, the consumers' moves.
	offered map[string][]move
	// ordinary holds the features and the moves of the histories that have no choice in them.
	ordinary      map[state.Feature]bool
	ordinaryMoves map[string]bool
	// only, if set, limits the consumers' moves. A search with such a limit ends at its first failure.
	only   func(team.Move) bool
	failed bool
	// aside marks the trials of a search on which no claim rests, and after names the trial that left Start.
	aside record.Aside
	after string
	// resumed is set once some state has had its first commit.
	resumed bool
}

// move is a team's move with its id.
type move struct {
	team.Move
	id string
}

func withIDs(moves ...team.Move) (all []move) {
	for _, m := range moves {
		all = append(all, move{m, m.ID()})
	}
	return all
}

// node is a state that the search has reached.
type node struct {
	*team.Table
	position *trial.Position
	// trial names the one that left it, by the move last.
	trial, key string
	last       move
	depth      int
	// stage counts the runbook's steps that have been made.
	stage int
	// paused holds until the first commit after the upgrade.
	paused bool
	// choice is the first state of the history that came from a form which a consumer can give up.
	choice *node
	// closed is set where only reads go on: after a job, and after files were deleted. unreadable is set where nothing
	// does, on a choice that a reader fails.
	closed, unreadable bool
	// cachedBy is the history's one move, if it was made before the runbook by a consumer that keeps running.
	cachedBy string
	tried    map[aim]bool
}

// aim is a move on one of a state's files.
type aim struct {
	move string
	file int
}

// planned is a trial that is about to run.
type planned struct {
	from  *node
	move  move
	file  int
	steps []scenario.Step
	goals []goal

	trial    record.Trial
	position *trial.Position
	left     *team.Table
}

func (s *Search) begin(sweeps ...*sweep) {
	s.runbook, s.sweeps, s.goals = withIDs(s.Team.Runbook()...), sweeps, map[goal]*progress{}
	s.passed, s.passedToday, s.unsayable, s.made = map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	s.offered, s.ordinary, s.ordinaryMoves = map[string][]move{}, map[state.Feature]bool{}, map[string]bool{}
	s.traits = map[trait]bool{}
	paused := s.Team.Features.AwaitsFirstCommit()
	s.add(&node{Table: s.Table, position: s.Start, trial: s.after, key: s.Root, paused: paused})
}

func (s *Search) add(n *node) {
	n.tried, s.nodes = map[aim]bool{}, append(s.nodes, n)
	if n.choice != nil {
		return
	}
	s.resumed = s.resumed || !n.paused
	for _, f := range n.Features.Lasting() {
		s.ordinary[f] = true
	}
	for _, m := range s.movesOn(n) {
		s.ordinaryMoves[m.id] = true
	}
}

// movesOn returns the consumers' moves, which differ only with the kinds of column.
func (s *Search) movesOn(n *node) []move {
	key := n.Kinds
	if _, known := s.offered[key]; !known {
		s.offered[key] = withIDs(slices.DeleteFunc(s.Team.Moves(n.Columns), func(m team.Move) bool {
			return s.only != nil && !s.only(m)
		})...)
	}
	return slices.Concat(s.offered[key], s.forNeeds)
}

// explore runs the first sweep that has anything to try, again and again until none has.
func (s *Search) explore(ctx context.Context) error {
	for at := 0; at < len(s.sweeps) && (!s.failed || s.only == nil); at++ {
		batch := s.choose(s.sweeps[at])
		if len(batch) == 0 {
			continue
		}
		if err := s.run(ctx, batch, s.aside); err != nil {
			return err
		}
		failed := false
		for _, p := range batch {
			s.learn(p)
			failed = failed || p.position.Failed && !p.trial.Today
		}
		if s.failed = s.failed || failed; failed && s.OnFailure != nil {
			if err := s.OnFailure(); err != nil {
				return err
			}
		}
		at = -1
	}
	return nil
}

// exploreForNeeds goes on with the upgrader's moves for each need that the consumers' own have not brought about.
func (s *Search) exploreForNeeds(ctx context.Context) error {
	err := s.explore(ctx)
	for _, need := range s.Team.Needs {
		for _, moves := range s.Team.BringAbout(need) {
			if err != nil || slices.ContainsFunc(s.nodes, func(n *node) bool { return team.Meets(n.Features, need) }) {
				break
			}
			s.forNeeds = append(s.forNeeds, withIDs(moves...)...)
			for _, m := range s.forNeeds {
				s.reopened = append(s.reopened, m.id)
			}
			err = s.explore(ctx)
		}
	}
	return err
}

// isCachedAfter reports whether a trial is the one in which a consumer that keeps running first loads the table.
func (s *Search) isCachedAfter(p *planned) bool {
	return p.from.depth == 0 && p.trial.Today && p.move.Breadth == team.Plain &&
		len(s.Team.KeepsRunning(p.move.Move).Consumers) > 0
}

// runbookSteps counts the steps of the runbook that a move makes, or that land while it is held.
func runbookSteps(m move) (steps int) {
	for _, part := range append([]team.Move{m.Move}, m.Meanwhile...) {
		if part.Runbook && part.Need == "" {
			steps++
		}
	}
	return steps + m.Stages
}

// learn takes in how a trial went.
func (s *Search) learn(p *planned) {
	from, m, passed := p.from, p.move, p.position.Passed
	s.made[m.id] = s.made[m.id] || !p.trial.Today
	switch {
	case !passed:
		s.reopen(p)
		s.unsayable[m.id] = p.position.Unsupported && from.choice == nil && !s.passed[m.id]
		// Nobody can use a form after which a reader fails, so nothing follows it.
		if from.choice == from && readsAll(m) && p.position.Failed {
			from.unreadable = true
			at := slices.IndexFunc(s.Log.Trials, func(t record.Trial) bool { return t.Name == from.trial })
			s.Log.Trials[at].Unreadable = true
		}
		return
	case p.trial.Today:
		s.passedToday[m.id] = true
	case from.choice == nil:
		s.passed[m.id] = true
	}
	cached := s.isCachedAfter(p)
	if m.Reads() && !cached || p.trial.From != "" {
		return
	}
	n := &node{
		Table: cmp.Or(p.left, from.Table), position: p.position, trial: p.trial.Name, key: p.trial.Key, last: m,
		depth: from.depth + 1, stage: from.stage + runbookSteps(m), choice: from.choice, closed: m.DeletesFiles(),
	}
	committed := n.Snapshot() != from.Snapshot() && m.Operation != string(table.Rollback)
	n.paused = from.paused && (p.trial.Today || !committed || n.Features.Has(vocab.RowIDsUnassigned))
	switch {
	case m.Choice:
		n.choice = n
	case cached:
		n.cachedBy = m.id
	case m.Runbook && m.Need == "" && len(m.Meanwhile) == 0:
		n.cachedBy = from.cachedBy
	}
	s.add(n)
}

// end notes in the log the moves that could never be judged, among those that wanted accepts.
func (s *Search) end(wanted func(team.Move) bool) {
	for _, m := range s.unjudged {
		noted := slices.ContainsFunc(s.Log.Unjudged, func(other team.Move) bool { return other.ID() == m.ID() })
		if !s.made[m.ID()] && !noted && wanted(m) {
			s.Log.Unjudged = append(s.Log.Unjudged, m)
		}
	}
}

// Failed reports whether any move failed after the upgrade.
func (s *Search) Failed() bool { return s.failed }

// With returns a new search from the same start, for another team.
func (s *Search) With(t *team.Team) *Search {
	return &Search{
		Team: t, Runner: s.Runner, Table: s.Table, Start: s.Start, Log: s.Log, Name: s.Name, Size: s.Size,
		Progress: s.Progress,
	}
}

// Reached returns the features of all the states that the search has reached.
func (s *Search) Reached() (all state.Set) {
	for _, n := range s.nodes {
		all = state.Union(all, n.Features.Lasting())
	}
	return all
}
