package search

import (
	"context"
	"slices"

	"github.com/icetrial/icetrial/internal/record"
)

// streams takes each stream through the upgrade as the runbook says. The search then goes on from what it left.
func (s *Search) streams(n *node) []move {
	if n != s.nodes[0] {
		return nil
	}
	asked, _ := s.Team.Streams()
	return slices.DeleteFunc(withIDs(asked...), func(m move) bool { return s.only != nil && !s.only(m.Move) })
}

// interruptStreams ends each stream in the other ways, so that the runbook can say which of them it survives.
func (s *Search) interruptStreams(ctx context.Context) error {
	_, others := s.Team.Streams()
	_, err := s.makeEach(ctx, record.Interrupted, s.nodes[:1], withIDs(others...))
	return err
}
