// Package scratch tries a team's own catalog on each kind of commit that a search saw. The engines make those commits
// on a table of made-up rows in the private store. icetrial then writes the same files for a table in the catalog's
// scratch namespace, sends the same requests, and holds what that catalog stored to what ours did. So no engine and no
// job reaches the source, and any store and sign-in that icetrial can use will do.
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
	"github.com/icetrial/icetrial/internal/trial"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Like is what the table of made-up rows takes from a real one. Of the columns, that is only their types.
type Like struct {
	Version    int
	Columns    []table.Column
	Properties map[string]string
}

// Catalog is a team's catalog under trial.
type Catalog struct {
	Source *source.Source
	// Left says what could not be removed from the scratch namespace.
	Left error

	// done holds the results for tables that are alike.
	done map[string]*record.Scratch
}

// Try sends each wanted kind of commit. It fails only if the private services do, or ctx ends.
func (c *Catalog) Try(
	ctx context.Context, options trial.Options, t *team.Team, like Like, wanted []Wanted,
) (*record.Scratch, error) {
	key := fmt.Sprint(like.Version, fieldsLike(like.Columns), like.Properties, keyOf(t.Runbook()), t.HostedUpgrader)
	for _, c := range t.Consumers {
		key += fmt.Sprint(c.Name, c.Engine, c.Does, c.KeepsRunning)
	}
	for _, w := range wanted {
		key += fmt.Sprint(w.kind)
	}
	if c.done[key] != nil {
		return c.done[key], nil
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	p := &pass{Catalog: c, team: t, result: &record.Scratch{}, failed: map[*position]bool{}}
	err := p.run(ctx, options, like, t.Runbook(), wanted)
	// Only the vendor's engine may upgrade. The other engines' commits still go through the catalog, on a new v3 table.
	if t.HostedUpgrader != "" && err == nil && slices.ContainsFunc(p.result.Commits, func(c record.CatalogCommit) bool {
		return c.Answer == record.Refused && c.Move().IsUpgrade()
	}) {
		like.Version = vocab.To
		err = p.run(ctx, options, like, slices.DeleteFunc(t.Runbook(), team.Move.IsUpgrade), wanted)
	}
	if trouble := new(untried); errors.As(err, &trouble) && ctx.Err() == nil {
		p.result.Trouble = c.Source.ForEvidence(trouble.Error())
		return p.result, nil
	} else if err != nil {
		return nil, err
	}
	if c.done == nil {
		c.done = map[string]*record.Scratch{}
	}
	c.done[key] = p.result
	return p.result, nil
}

// untried is a reason why the team's catalog could not be tried, which says nothing of what it does on v3.
type untried struct{ error }

// pass is the trial of a catalog for one table.
type pass struct {
	*Catalog
	*madeUp
	team   *team.Team
	result *record.Scratch
	// base is the table with its first rows and deletes.
	base *position
	// failed holds the positions whose own commits the catalog did not store.
	failed map[*position]bool
}

func (p *pass) run(
	ctx context.Context, options trial.Options, like Like, runbook []team.Move, wanted []Wanted,
) (err error) {
	if p.madeUp, err = newMadeUp(ctx, options, like.Version, like); err != nil {
		return err
	}
	if err := p.setUp(ctx); err != nil {
		return err
	}
	ready, err := p.follow(p.base, runbook)
	if err != nil {
		return err
	}
	if _, stored := ready.trial.Table(); stored.FormatVersion < vocab.To {
		return &untried{errors.New("the upgrader did not upgrade a table of made-up rows")}
	}
	// Nothing can follow a runbook that fails.
	if err := p.try(ctx, ready); err != nil ||
		slices.ContainsFunc(ready.path(), func(step *position) bool { return p.failed[step] }) {
		return err
	}
	if err := p.tryStale(ctx); err != nil {
		return err
	}
	for _, w := range wanted {
		if p.hasAnswer(w.kind) || p.isDamaged() {
			continue
		}
		if err := p.tryKind(ctx, ready, w); err != nil {
			return err
		}
	}
	return nil
}

// isDamaged reports whether the catalog has done damage that nothing excuses. Later histories would only meet it again.
func (p *pass) isDamaged() bool {
	return slices.ContainsFunc(p.result.Commits, func(c record.CatalogCommit) bool {
		return c.Answer == record.Damaged && !c.Today && choices(c.History) == 0
	})
}

// hasAnswer reports whether a kind has been stored, or has failed in a form that nobody can give up.
func (p *pass) hasAnswer(k kind) bool {
	return slices.ContainsFunc(p.result.Commits, func(c record.CatalogCommit) bool {
		return kind{c.Move().Engine, c.Kind} == k && c.Answer != "" && (!c.Fails() || choices(c.History) == 0)
	})
}

// plain returns the ordinary forms of some operations, as a consumer would make them if it declared those.
func (p *pass) plain(c inventory.Consumer, operations ...table.OpKind) []team.Move {
	alone := *p.team
	alone.Uses, alone.Inventory = nil, &inventory.Inventory{
		Needs:     p.team.Needs,
		Consumers: []inventory.Consumer{{Name: c.Name, Engine: c.Engine, Does: vocab.Names(operations)}},
	}
	return slices.DeleteFunc(alone.Moves(p.start.table.Columns), func(m team.Move) bool {
		return m.Reads() || m.Choice || m.Breadth == team.Rare
	})
}

// byAnyone makes an operation with the first engine that can, among the consumers that declare it and then, if others
// is set, the rest.
func (p *pass) byAnyone(from *position, operation table.OpKind, others bool) (*position, error) {
	consumers := p.team.Who(string(operation))
	if others {
		consumers = append(consumers, p.team.Consumers...)
	}
	for _, c := range consumers {
		for _, m := range p.plain(c, operation) {
			if next, err := p.after(from, m); err != nil || next != nil {
				return next, err
			}
		}
	}
	return nil, nil
}

// setUp gives the table two snapshots of rows and, where the team has such commits, one that deletes.
func (p *pass) setUp(ctx context.Context) (err error) {
	p.base = p.start
	for range 2 {
		if p.base, err = p.byAnyone(p.base, table.Insert, true); err != nil {
			return err
		} else if p.base == nil {
			return &untried{errors.New("none of the team's engines could write the made-up rows")}
		}
	}
	deleted, err := p.byAnyone(p.base, table.Delete, p.team.Features.Has(vocab.PositionDeletes))
	if err != nil || deleted == nil || p.version >= vocab.To {
		return err
	}
	// Unity takes no position delete files, so no table of its has any.
	outcomes, err := p.replay(ctx, deleted, nil)
	if err == nil && !outcomes[len(outcomes)-1].fails() {
		p.base = deleted
	}
	return err
}
