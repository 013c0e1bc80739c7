package search

import (
	"context"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Once makes each operation once or twice, and has each reader read what it left. It is for a table whose full search
// is made on another: on its miniature, on a table that is alike, or through another catalog. Each write also meets
// the table's features that the full search did not reach.
func (s *Search) Once(ctx context.Context, reached state.Set) error {
	missed := s.Table.Features.Beyond(reached)
	if reached == nil {
		missed = nil
	}
	// A setting is changed on a fork, and a catalog that is not REST has none.
	forks := !s.Runner.NoShare
	write := func(m move) bool {
		isSplit := m.Form == team.SeveralTasks && vocab.Is(m.Operation, vocab.RowLevel) && s.Table.Large()
		// One statement's vectors may share a Puffin file.
		isSpread := m.Form == team.SeveralFiles && m.Aimed
		return !m.Reads() && (m.Breadth == team.Plain || isSplit || isSpread || m.Job != "") &&
			(forks || !isSplit)
	}
	s.begin(
		&sweep{
			moves: s.nextOfRunbook,
			goals: func(n *node, _ move, _ int) []string { return onlyIf(n.depth == n.stage, "once") },
		},
		s.sweepOf(false, write, func(n *node, m move, file int) []string { return s.onceGoals(n, m, file, missed) }),
	)
	err := s.exploreForNeeds(ctx)
	if err != nil {
		return err
	}
	// An operation that has met no vector, or has no plain form, is made on any state that has something for it.
	remaining := s.sweepOf(false, func(m move) bool { return !m.Reads() && !m.Unneeded && m.Job == "" }, nil)
	remaining.goals = func(n *node, m move, _ int) []string {
		return onlyIf(s.isAfterRunbook(n) && s.isMainForm(n, m) && !s.made[m.id], "once")
	}
	reads := func(m move) bool { return m.Reads() && m.Form != team.SeveralTasks }
	s.sweeps = append(s.sweeps,
		remaining, s.sweepOf(false, reads, s.onceReadGoals), s.sweepOf(true, readsAll, s.onceReadGoals))
	if err = s.explore(ctx); err == nil && s.Table.Large() && s.Team.Upgrades() {
		err = s.readInTurns(ctx)
	}
	s.end(func(m team.Move) bool { return m.Breadth == team.Plain && vocab.WritesFiles(m.Operation) })
	return err
}

// readInTurns has each reader measured against today's table, one at a time.
func (s *Search) readInTurns(ctx context.Context) (err error) {
	on := s.withOwnFiles()
	if on == nil {
		return nil
	}
	for _, m := range s.movesOn(on) {
		if readsAll(m) && s.passed[m.id] && err == nil {
			_, err = s.makeEach(ctx, "", []*node{on}, withIDs(m.InTurns()))
		}
	}
	return err
}

func onlyIf(wanted bool, goals ...string) []string {
	if !wanted {
		return nil
	}
	return goals
}

// isMainForm reports whether a move is in its operation's first form, or gives the table something that the team needs.
func (s *Search) isMainForm(n *node, m move) bool {
	moves := s.movesOn(n)
	first := moves[slices.IndexFunc(moves, func(o move) bool { return o.Engine == m.Engine && o.Operation == m.Operation })]
	return m.id == first.id || m.Breadth == team.Plain || m.MeetsNeed && m.Operation == string(table.AddColumn)
}

func (s *Search) onceGoals(n *node, m move, file int, missed state.Set) []string {
	features := met(n, m, file)
	// Maintenance rewrites all of a large table, so it is made there only over vectors.
	goesFirst := vocab.Is(m.Operation, vocab.ChangesRows) || vocab.WritesFiles(m.Operation) && !n.Large()
	switch {
	case s.isToday(n):
		// This only weighs what the operation writes today.
		return onlyIf(n.depth == 0 && goesFirst && !s.Runner.NoShare, "today")
	case !s.isAfterRunbook(n):
		return nil
	case m.Form == team.SeveralTasks, m.Job != "" && m.Breadth == team.Rare:
		return []string{"once"}
	case m.Form == team.SeveralFiles:
		return onlyIf(!n.Features.Has(vocab.CopyOnWrite), "once")
	}
	goals := onlyIf(n.depth == n.stage && (goesFirst || m.Job != ""), "first")
	// A vector is replaced while its neighbour stays live, and another commit follows. There is then something to
	// clean wrongly.
	for _, f := range n.Features {
		follows := f.Fresh && vocab.Is(m.Operation, vocab.ChangesRows) && s.cleans(n) &&
			(!m.Aimed || !features.Has(f.Name))
		cleans := !f.Fresh && vocab.Is(m.Operation, vocab.DeletesFiles)
		goals = append(goals, onlyIf(f.Name == state.PartlyReplacedPuffins && (follows || cleans), f.Name)...)
	}
	if m.Aimed || !vocab.Is(m.Operation, vocab.ChangesRows) {
		goals = append(goals, onlyIf(features.Has(vocab.DeletionVectors), vocab.DeletionVectors)...)
	}
	goals = append(goals, onlyIf(m.Aimed && features.Has(vocab.SharedPuffins), vocab.SharedPuffins)...)
	for _, f := range features.Lasting() {
		goals = append(goals, onlyIf(slices.Contains(missed, f), f.String())...)
	}
	return goals
}

// cleans reports whether anybody deletes files.
func (s *Search) cleans(n *node) bool {
	return slices.ContainsFunc(s.movesOn(n), func(m move) bool { return vocab.Is(m.Operation, vocab.DeletesFiles) })
}

// rewritten reports whether the last move wrote data files anew.
func (n *node) rewritten() bool {
	return n.last.Operation == string(table.Compact) ||
		vocab.Is(n.last.Operation, vocab.RowLevel) && !n.Features.Has(vocab.DeletionVectors)
}

// withOwnFiles returns the first state with vectors over the copy's own files, or else the one that the runbook left.
func (s *Search) withOwnFiles() *node {
	return s.firstWithVectors(func(n *node) bool {
		return !n.closed && n.choice == nil && !n.rewritten() && s.isAfterRunbook(n)
	})
}

// onceReadGoals reads every column of a large table once in its own files, and once in those that each engine writes
// anew, since that takes most of the time.
func (s *Search) onceReadGoals(n *node, m move, file int) []string {
	features := met(n, m, file)
	switch {
	case s.isToday(n):
		return onlyIf(n.depth == 0 && readsAll(m), "today")
	case !s.isAfterRunbook(n):
		return nil
	case readsAll(m) && (n.depth == n.stage || !n.Large() || n.last.Form != team.SeveralTasks):
		return []string{n.trial}
	case m.Form == team.EveryColumn:
		return append(onlyIf(n == s.withOwnFiles(), "own files"), onlyIf(n.rewritten(), n.last.Engine)...)
	case m.Tests != "" && (n.Large() || s.Runner.NoShare):
		// The read of a large table's window is its filtered one, and a catalog has no part in a filter.
		return nil
	case m.Breadth == team.Plain && !m.Aimed:
		return append(onlyIf(features.Has(vocab.DeletionVectors), vocab.DeletionVectors), s.phase(n))
	}
	return append(onlyIf(features.Has(vocab.DeletionVectors), vocab.DeletionVectors), "once")
}

// Create makes the table to start from, on a catalog that cannot hold the copy. It reports whether that worked.
func (s *Search) Create(ctx context.Context, version int, properties map[string]string) (bool, error) {
	p := &planned{
		from: &node{Table: &team.Table{}, position: s.Start},
		move: withIDs(s.Team.Create(version, properties))[0],
	}
	if !s.plan(p) {
		return false, nil
	}
	err := s.run(ctx, []*planned{p}, "")
	s.Table, s.Start, s.after = p.left, p.position, p.trial.Name
	return p.left != nil, err
}
