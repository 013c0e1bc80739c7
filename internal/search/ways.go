package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/vocab"
)

// WayBack follows a search. After commits on v3, it registers the metadata from before the upgrade and has the team
// work on that. It also finds which maintenance deletes the files that this needs.
func (s *Search) WayBack(ctx context.Context) error {
	from := s.firstWithVectors(func(n *node) bool {
		return !n.paused && !n.closed && n.choice == nil && s.isAfterRunbook(n)
	})
	if from == nil || !s.Team.Upgrades() {
		return nil
	}
	passing := func(wanted func(move) bool) []move {
		return slices.DeleteFunc(s.movesOn(from), func(m move) bool {
			return m.Breadth != team.Plain || m.Runbook || !s.passed[m.id] || !wanted(m)
		})
	}
	returned, err := s.makeEach(ctx, record.WayBack, []*node{from}, withIDs(team.Return()))
	if err == nil {
		_, err = s.makeEach(ctx, record.WayBack, returned, passing(func(m move) bool {
			return readsAll(m) || !m.Reads() && !vocab.Is(m.Operation, vocab.DeletesFiles)
		}))
	}
	if err != nil {
		return err
	}
	// The check is a part of the move, since the copy's files are put back after a move that deletes some.
	var maintenance []move
	for _, m := range passing(func(m move) bool { return vocab.Is(m.Operation, vocab.Maintenance) }) {
		maintenance = append(maintenance, withIDs(m.ThenCheckWayBack())...)
	}
	_, err = s.makeEach(ctx, record.WayBack, []*node{from}, maintenance)
	return err
}

// firstWithVectors returns the first of the wanted states that has vectors, or else the first of them, or nil.
func (s *Search) firstWithVectors(wanted func(*node) bool) (first *node) {
	for _, n := range s.nodes {
		if wanted(n) && n.Features.Has(vocab.DeletionVectors) {
			return n
		} else if wanted(n) {
			first = cmp.Or(first, n)
		}
	}
	return first
}

// makeEach makes each move on each state, on the first file that suits it, and returns the states that they left.
func (s *Search) makeEach(ctx context.Context, aside record.Aside, from []*node, moves []move) (left []*node, _ error) {
	var batch []*planned
	for _, n := range from {
		for _, m := range moves {
			for file := range max(len(n.Files), 1) {
				steps, err := n.Plan(m.Move, file)
				if err == nil && len(steps) > 0 {
					batch = append(batch, &planned{from: n, move: m, file: file, steps: steps})
					break
				}
			}
		}
	}
	err := s.run(ctx, batch, aside)
	for _, p := range batch {
		if p.left != nil {
			left = append(left, &node{Table: p.left, position: p.position, trial: p.trial.Name, stage: p.from.stage})
		}
	}
	return left, err
}

// Avoids reports whether the team's runbook keeps it from the failure that a history ends in. It searches with only
// that history's operations, since a replay alone could pass by chance on the other files that a remedy leaves.
func (s *Search) Avoids(ctx context.Context, witness []team.Move) (bool, error) {
	var moves []team.Move
	for _, m := range witness {
		moves = append(append(moves, m), m.Meanwhile...)
	}
	s.aside, s.only = record.WayOut, func(m team.Move) bool {
		return slices.ContainsFunc(moves, func(w team.Move) bool {
			return !w.Runbook && w.Engine == m.Engine && w.Operation == m.Operation &&
				(w.Form == m.Form || m.Breadth > team.Rare)
		})
	}
	s.begin(s.fullSweeps(len(moves) > len(witness))...)
	err := s.exploreForNeeds(ctx)
	last := witness[len(witness)-1]
	passed := slices.ContainsFunc(s.nodes, func(n *node) bool {
		return n.last.Runbook && n.last.Operation == last.Operation
	})
	if !last.Runbook {
		last.Meanwhile, last.Cached = nil, false
		passed = s.made[last.ID()]
	}
	return passed && !s.failed, err
}
