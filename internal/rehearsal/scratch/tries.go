package scratch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/vocab"
)

// candidates returns the histories that may end in a kind of commit. The real table may have had more to work on than
// the made-up one, and no job runs there, so each ordinary form of the engine's comes after the search's own.
func (p *pass) candidates(w Wanted) [][]team.Move {
	plainest := choices(w.histories[0])
	histories := slices.DeleteFunc(
		slices.Clone(w.histories),
		func(moves []team.Move) bool { return choices(moves) > plainest },
	)
	at := slices.IndexFunc(p.team.Consumers, func(c inventory.Consumer) bool { return c.Engine == w.engine })
	if at < 0 || plainest > 0 {
		return histories
	}
	c := p.team.Consumers[at]
	for _, m := range p.plain(c, vocab.Writes...) {
		histories = append(histories, []team.Move{m}, append(p.plain(c, table.Insert, table.Delete), m))
	}
	return histories
}

// tryKind sends histories that end in a kind of commit, until the catalog has answered for it. A failure after a form
// that the team may give up does not answer for the other forms.
func (p *pass) tryKind(ctx context.Context, ready *position, w Wanted) error {
	why, failed := "no test made such a commit on a table of made-up rows", false
	for _, moves := range p.candidates(w) {
		end, err := p.follow(ready, moves)
		if err != nil {
			return err
		} else if !slices.Contains(end.kinds, w.kind) {
			continue
		}
		if !slices.ContainsFunc(end.path(), func(step *position) bool { return p.failed[step] }) {
			if err := p.try(ctx, end); err != nil {
				return err
			}
		}
		if p.hasAnswer(w.kind) || p.isDamaged() || p.failed[end] && choices(moves) == 0 {
			return nil
		}
		why, failed = "it follows a commit that the catalog did not store", failed || p.failed[end]
	}
	if failed {
		return nil
	}
	// The runbook's own kinds have no history after it.
	moves := w.histories[0]
	if len(moves) == 0 {
		moves = []team.Move{{Engine: w.engine, Runbook: true}}
	}
	p.result.Commits = append(p.result.Commits, record.CatalogCommit{Kind: w.what, History: moves, Detail: why})
	return nil
}

// try sends a history, and records what came of each move in it.
func (p *pass) try(ctx context.Context, end *position) error {
	outcomes, err := p.replay(ctx, end, nil)
	if err != nil {
		return err
	}
	// A refusal may pass. It counts if a second table takes the same commits before it, and then meets it too.
	if outcomes[len(outcomes)-1].answer == record.Refused {
		again, err := p.replay(ctx, end, nil)
		if err != nil {
			return err
		} else if len(again) != len(outcomes) && again[len(again)-1].answer == record.Refused {
			return &untried{fmt.Errorf("it refuses commits now and then, with %s", again[len(again)-1].detail)}
		}
		outcomes = again
	}
	path, setUp := end.path(), len(p.base.path())
	for i, o := range outcomes {
		step := path[i]
		c := record.CatalogCommit{Answer: o.answer, Detail: p.Source.ForEvidence(o.detail)}
		for _, earlier := range path[min(i, setUp) : i+1] {
			c.History = append(c.History, earlier.move)
		}
		onV3 := i >= setUp || p.version >= vocab.To
		switch {
		case o.fails() && (!onV3 || i == 0 && o.answer == record.Refused):
			return &untried{fmt.Errorf("it does not store the first rows of a v%d table: %s", p.version, o.detail)}
		case o.fails():
			c.Kind, p.failed[step] = step.name(), true
			if c.Today, err = p.failsToday(ctx, path[setUp:max(i+1, setUp)], o); err == nil {
				p.result.Commits = append(p.result.Commits, c)
			}
			return err
		case onV3:
			for _, k := range step.kinds {
				if c.Kind = k.what; !p.hasAnswer(k) {
					p.result.Commits = append(p.result.Commits, c)
				}
			}
		}
	}
	return nil
}

// name returns the most telling of the kinds that a move made.
func (p *position) name() string {
	if len(p.kinds) == 0 {
		return p.move.Operation
	}
	return p.kinds[len(p.kinds)-1].what
}

// failsToday is the control: the same moves without the runbook's, on a table that is not upgraded.
func (p *pass) failsToday(ctx context.Context, steps []*position, failure outcome) (bool, error) {
	if p.version >= vocab.To || len(steps) == 0 || steps[len(steps)-1].move.Runbook {
		return false, nil
	}
	var moves []team.Move
	for _, step := range steps {
		if !step.move.Runbook {
			moves = append(moves, step.move)
		}
	}
	end, err := p.follow(p.base, moves)
	if err != nil || len(end.path()) != len(p.base.path())+len(moves) {
		return false, err
	}
	outcomes, err := p.replay(ctx, end, nil)
	return err == nil && len(outcomes) == len(end.path()) && outcomes[len(outcomes)-1] == failure, err
}

// tryStale is for writers that keep running. A commit that one prepares before the upgrade may reach the catalog after
// it, and only the catalog can keep that out.
func (p *pass) tryStale(ctx context.Context) error {
	for _, c := range p.team.Consumers {
		if p.version >= vocab.To || !c.KeepsRunning || len(c.Changes()) == 0 {
			continue
		}
		upgraded, err := p.follow(p.base, p.team.Runbook()[:1])
		if err != nil {
			return err
		}
		stale, err := p.byAnyone(p.base, table.Insert, true)
		if err != nil {
			return err
		} else if stale == nil {
			return &untried{errors.New("no engine made a commit that could come late")}
		}
		outcomes, err := p.replay(ctx, upgraded, stale.last)
		if err != nil {
			return err
		} else if len(outcomes) <= len(upgraded.path()) {
			return &untried{fmt.Errorf("it refuses commits now and then, with %s", outcomes[len(outcomes)-1].detail)}
		}
		late, o := stale.move, outcomes[len(outcomes)-1]
		late.Consumers, late.Meanwhile = []string{c.Name}, []team.Move{upgraded.move}
		p.result.Commits = append(p.result.Commits, record.CatalogCommit{
			Kind: "commit from before the upgrade", History: []team.Move{late}, Answer: o.answer, Detail: o.detail,
		})
		return nil
	}
	return nil
}

// replay sends a history to a new scratch table, and then a stale commit if one is given. It returns an outcome for
// each
// move up to the first that fails.
func (p *pass) replay(ctx context.Context, end *position, stale *commit) (outcomes []outcome, _ error) {
	err, left := p.Source.WithScratchTable(ctx, p.version, p.fields, func(t *source.ScratchTable) error {
		r, err := newReplay(ctx, p.madeUp, t)
		if err != nil {
			return err
		}
		// A move that deletes files has run its whole history again, so the commits are taken from the end.
		commits, sent := end.last.history(), 0
		for _, step := range end.path() {
			o := outcome{answer: record.Stored}
			for ; sent < min(len(step.last.history()), len(commits)) && !o.fails(); sent++ {
				next, err := r.apply(ctx, commits[sent])
				if err != nil {
					return err
				} else if next.answer != record.Stored {
					o = next
				}
			}
			if outcomes = append(outcomes, o); o.fails() {
				return nil
			}
		}
		if stale == nil {
			return nil
		}
		o, err := r.applyStale(ctx, stale)
		outcomes = append(outcomes, o)
		return err
	})
	if left != nil {
		p.Left = errors.Join(p.Left, errors.New(p.Source.Redact(left.Error())))
	}
	if err != nil {
		return nil, &untried{err}
	}
	return outcomes, nil
}
