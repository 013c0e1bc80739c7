package rehearsal

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/mirror"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/search"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/trial"
)

// alike returns an earlier table whose full search stands for this one's, among those that are ready, or nil.
// It must be called for the tables in their order.
func (r *Rehearsal) alike(s *Subject, ready func(*Subject) bool) *Subject {
	s.shape = r.shapeKey(s)
	for _, other := range r.Subjects[:slices.Index(r.Subjects, s)] {
		if s.shape != "" && other.Search.Alike == "" && ready(other) && other.shape == s.shape {
			return other
		}
	}
	return nil
}

// shapeKey is equal for tables that differ only in their names and rows. It is empty where no other table will do.
func (r *Rehearsal) shapeKey(s *Subject) string {
	t := r.on(s)
	// A job runs on the table that it names.
	if s.plan == nil || r.Record.Short || len(s.Jobs) > 0 {
		return ""
	}
	key, _ := json.Marshal([]any{
		s.Features.Lasting(), fmt.Sprint(state.ColumnKinds(s.table)), s.Shape, s.Properties, t.Consumers, t.UpgradeBy,
		conditions(t.Remedies),
	}) // plain data
	return string(key)
}

// newSearch starts a search from a copy, or with none from no table at all. stop must follow.
func (r *Rehearsal) newSearch(
	ctx context.Context, s *Subject, t *team.Team, options trial.Options, from *mirror.Copy, size record.Size,
) (_ *search.Search, stop func(), err error) {
	// No known fault spares a failure its second look, and the search decides itself what to try again.
	options.Retry, options.NoRerun, options.NeedsLineage, options.Judge = true, true, r.NeedsLineage(), judge.Online{}
	options.Lake = r.lake // only a job uses it
	var origin *scenario.Origin
	sr := &search.Search{Team: t, Log: &s.Search, Name: s.Name, Size: size, Earlier: r.from.passed}
	// A miniature stands for any snapshot with the same features.
	root := []any{s.Profile.UUID, size, s.Shape, s.Properties, s.Features.Lasting()}
	if size != record.Miniature {
		root = append(root, s.Metadata, s.Copied, r.catalogType())
	}
	sr.Root = fmt.Sprint(root...)
	if from != nil {
		if options.Restore = from.Restore; from.Large {
			options = atFullSize(options, s.plan.Values())
		}
		if sr.Table, origin, err = r.open(ctx, s, from); err != nil {
			return nil, nil, err
		}
	}
	label := s.Name + map[record.Size]string{record.Miniature: ", in miniature", record.MadeUp: ", on " + r.catalogType()}[size]
	var moves atomic.Int64
	sr.Progress = func() { r.Progress(label, prose.Count(moves.Add(1), "test")+" so far", false) }
	ctx, cancel := context.WithCancel(ctx)
	sr.Runner = trial.New(options)
	sr.Start, err = sr.Runner.Start(ctx, origin)
	if err != nil {
		cancel()
		return nil, nil, err
	}
	return sr, func() { cancel(); r.Progress(label, prose.Count(moves.Load(), "test"), true) }, nil
}

// search makes the full search on the miniature, or else on the copy, unless that of another table stands for it.
// A copy that has not had the full search gets each operation once.
func (r *Rehearsal) search(
	ctx context.Context,
	s *Subject,
	t *team.Team,
	options trial.Options,
	copied, miniature *mirror.Copy,
	alike *Subject,
) error {
	told := map[string]bool{}
	on := func(from *mirror.Copy, size record.Size, do func(*search.Search) error) error {
		sr, stop, err := r.newSearch(ctx, s, t, options, from, size)
		if err != nil {
			return err
		}
		defer stop()
		if r.Found != nil {
			sr.OnFailure = func() error { return r.announce(s, told) }
		}
		return do(sr)
	}
	full := func(sr *search.Search) error {
		err := sr.Full(ctx)
		if s.reached = sr.Reached(); err == nil {
			err = sr.WayBack(ctx)
		}
		if err == nil && sr.Failed() && r.Found != nil {
			err = r.waysOut(ctx, s, sr)
		}
		return err
	}
	switch {
	case alike != nil:
		s.Search.Alike, s.reached = alike.Name, alike.reached
	case miniature != nil:
		if err := on(miniature, record.Miniature, full); err != nil {
			return err
		}
	case !r.Record.Short:
		return on(copied, record.Full, full)
	}
	return on(copied, record.Full, func(sr *search.Search) error { return sr.Once(ctx, s.reached) })
}
