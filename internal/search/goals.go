package search

import (
	"cmp"
	"slices"

	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
)

// goal is something that a move must meet once.
type goal struct {
	move string
	// choice keeps the goals of each form that can be given up apart. Leaving its trials out then opens no other goal.
	choice *node
	what   string
}

// progress is how far a goal has come.
type progress struct {
	met      bool
	failures int
	// suspects are the features of every state in which the move failed while it was to meet this goal.
	suspects state.Set
}

// maxFailures bounds the tries of a goal. A move that fails may do so because of another feature, which then hides
// this one, so it is tried again on a state that lacks one of the suspects.
const maxFailures = 3

// sweep is one part of a search: which moves are to meet what.
type sweep struct {
	// moves returns those to consider on a state, and goals what one of them would meet there, aimed at a file.
	moves func(*node) []move
	goals func(n *node, m move, file int) []string
	// limit, if set, is the most trials that one move gets. The sweep then runs only once.
	limit int

	// seen and reopened count the states and the reopened moves that it has considered.
	seen, reopened int
	done           bool
}

func (s *Search) open(n *node, goals []goal) []goal {
	return slices.DeleteFunc(goals, func(g goal) bool {
		p := s.goals[g]
		return p != nil && (p.met || len(p.suspects.Beyond(n.Features)) == 0)
	})
}

func (s *Search) reopen(p *planned) {
	for _, g := range p.goals {
		at, has := s.goals[g], p.from.Features.Lasting()
		if at.failures++; at.failures > 1 {
			has = slices.DeleteFunc(has, func(f state.Feature) bool { return !slices.Contains(at.suspects, f) })
		}
		at.met, at.suspects = at.failures >= maxFailures, has
	}
	s.reopened = append(s.reopened, p.move.id)
}

// candidates returns each move on each state that would meet an open goal of the sweep.
func (s *Search) candidates(sw *sweep) (all []*planned) {
	again := map[string]bool{}
	for _, id := range s.reopened[sw.reopened:] {
		again[id] = true
	}
	for i, n := range s.nodes {
		if i < sw.seen && len(again) == 0 {
			continue
		}
		for _, m := range sw.moves(n) {
			if i < sw.seen && !again[m.id] || s.unsayable[m.id] {
				continue
			}
			files := 1
			if m.Aimed {
				files = len(n.Files)
			}
			for file := range files {
				var goals []goal
				for _, what := range sw.goals(n, m, file) {
					goals = append(goals, goal{m.id, n.choice, what})
				}
				if goals = s.open(n, goals); len(goals) > 0 && !n.tried[aim{m.id, file}] {
					all = append(all, &planned{from: n, move: m, file: file, goals: goals})
				}
			}
		}
	}
	sw.seen, sw.reopened = len(s.nodes), len(s.reopened)
	return all
}

// choose plans few trials that meet all the open goals of a sweep. Those that meet the most come first, and among
// equals the shortest history and the fullest file.
func (s *Search) choose(sw *sweep) (batch []*planned) {
	if sw.done {
		return nil
	}
	all, chosen := s.candidates(sw), map[string]int{}
	sw.done = sw.limit > 0
	rows := func(p *planned) int {
		if !p.move.Aimed {
			return 0
		}
		return len(p.from.Files[p.file].Rows)
	}
	slices.SortStableFunc(all, func(a, b *planned) int {
		return cmp.Or(len(b.goals)-len(a.goals), a.from.depth-b.from.depth, rows(b)-rows(a))
	})
	for _, p := range all {
		wanted := len(p.goals)
		p.goals = s.open(p.from, p.goals)
		// With few trials to spend, one that has lost most of its goals to another is not worth making.
		spent := sw.limit > 0 && (chosen[p.move.id] == sw.limit || 2*len(p.goals) < wanted)
		if len(p.goals) == 0 || spent || !s.plan(p) {
			continue
		}
		for _, g := range p.goals {
			s.goals[g] = cmp.Or(s.goals[g], &progress{})
			s.goals[g].met = true
		}
		chosen[p.move.id]++
		batch = append(batch, p)
	}
	return batch
}

// plan fills in the steps, and reports whether the move is worth making on that state.
func (s *Search) plan(p *planned) bool {
	var err error
	if p.steps, err = p.from.Plan(p.move.Move, p.file); err != nil {
		if len(p.move.Meanwhile) == 0 && !p.move.Cached {
			s.unjudged = append(s.unjudged, p.move.Move)
		}
		return false
	}
	// Maintenance with nothing to do meets no feature, so it is made only once.
	idle := slices.ContainsFunc(p.steps, func(step scenario.Step) bool {
		return slices.ContainsFunc(step.Writes(), func(w scenario.Step) bool { return w.MayIdle && w.Control == nil })
	})
	once := goal{move: p.move.id, what: "idle"}
	if idle && p.move.Breadth == team.Plain && (s.goals[once] != nil || len(p.move.Meanwhile) > 0) {
		return false
	}
	if idle && s.isAfterRunbook(p.from) {
		s.goals[once] = &progress{met: true}
	}
	if p.from.tried != nil {
		p.from.tried[aim{p.move.id, p.file}] = true
	}
	return len(p.steps) > 0
}
