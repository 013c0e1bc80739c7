package search

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/vocab"
)

// racers returns the plain writes that have passed alone, as those make them who may commit on a state at any moment.
func (s *Search) racers(n *node) (racers []team.Move) {
	for _, m := range s.movesOn(n) {
		if n.paused || !s.isAfterRunbook(n) {
			m.Move = s.Team.KeepsRunning(m.Move)
		}
		passed := s.passed[m.id] || s.isToday(n) && s.passedToday[m.id]
		if passed && m.Breadth == team.Plain && !m.Runbook && len(m.Consumers) > 0 &&
			vocab.Is(m.Operation, vocab.Races) {
			racers = append(racers, m.Move)
		}
	}
	return racers
}

// apart narrows two moves to different consumers, since one job does not race itself.
func apart(a, b team.Move) (_, _ team.Move, possible bool) {
	for _, first := range a.Consumers {
		for _, second := range b.Consumers {
			if first != second {
				a.Consumers, b.Consumers = []string{first}, []string{second}
				return a, b, true
			}
		}
	}
	return a, b, false
}

func race(held team.Move, meanwhile ...team.Move) move {
	held.Meanwhile, held.Aimed, held.Breadth = meanwhile, true, team.Plain
	return move{held, held.ID()}
}

// races holds each write while the writes of other consumers land, or the runbook's steps.
func (s *Search) races(n *node) (races []move) {
	if n.choice != nil || n.closed || len(n.last.Meanwhile) > 0 && s.isAfterRunbook(n) {
		return nil
	}
	racers, steps := s.racers(n), s.nextOfRunbook(n)
	for _, held := range racers {
		for _, step := range steps {
			races = append(races, race(held, step.Move))
			if vocab.MakesSnapshot(table.OpKind(step.Operation)) {
				races = append(races, race(step.Move, held))
			}
		}
		for _, other := range racers {
			held, other, possible := apart(held, other)
			switch {
			case !possible:
			case len(steps) > 0 && s.isToday(n):
				races = append(races, race(held, steps[0].Move, other))
			default:
				races = append(races, race(held, other))
				races = append(races, afterTwoCommits(held, other, racers)...)
			}
		}
	}
	return races
}

// afterTwoCommits lets an insert land too while maintenance is held, so that the conflict is not in the latest commit.
func afterTwoCommits(held, other team.Move, racers []team.Move) []move {
	changesRows := vocab.Is(other.Operation, vocab.RowLevel) || other.Operation == string(table.EqualityDelete)
	for _, insert := range racers {
		_, insert, possible := apart(held, insert)
		if possible && changesRows && insert.Operation == string(table.Insert) &&
			vocab.Is(held.Operation, vocab.Maintenance) {
			return []move{race(held, other, insert)}
		}
	}
	return nil
}

// raceGoals has each race made once in each phase, on a file that has a vector and on one that has none.
func (s *Search) raceGoals(n *node, m move, file int) []string {
	return []string{fmt.Sprint(s.phase(n), met(n, m, file).Has(vocab.DeletionVectors))}
}

// cached repeats, after the runbook, the move that a consumer which keeps running made before it.
func (s *Search) cached(n *node) []move {
	moves := s.movesOn(n)
	at := slices.IndexFunc(moves, func(m move) bool { return m.id == n.cachedBy })
	if at < 0 || !s.isAfterRunbook(n) || n.closed {
		return nil
	}
	m := s.Team.KeepsRunning(moves[at].Move)
	m.Cached = true
	return withIDs(m)
}
