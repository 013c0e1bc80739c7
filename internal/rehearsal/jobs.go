package rehearsal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/mirror"
	"github.com/icetrial/icetrial/internal/sqljob"
	"github.com/icetrial/icetrial/internal/trial"
	"github.com/icetrial/icetrial/internal/vocab"
)

const noTwin = "the table is on v3 already, so it has no twin on v2"

// observeJobs runs each job once on today's tables, and replaces what it was expected to do to each by what it did.
func (r *Rehearsal) observeJobs(ctx context.Context, options trial.Options, target mirror.Target) error {
	if r.lake == nil {
		return nil
	}
	r.lake.options, r.lake.target, r.lake.running, options.Lake = options, target, ctx, r.lake
	if values, _ := r.largest(); values > 0 {
		options = atFullSize(options, values)
	}
	runner, uses := trial.New(options), map[*Subject][]inventory.Use{}
	for _, c := range r.Consumers {
		for _, j := range c.Jobs {
			label := c.Name + "'s " + j.File
			r.Progress(label, "running on today's tables", false)
			run, obstacle, err := r.observeJob(ctx, runner, c, j)
			if err != nil {
				return err
			}
			r.Progress(label, strings.TrimSuffix("has run: "+obstacle, ": "), true)
			for _, s := range r.Subjects {
				if use, concerned := r.useOf(s, c, j, run, obstacle); concerned {
					uses[s] = append(uses[s], use)
				}
			}
		}
	}
	for _, s := range r.Subjects {
		if s.Jobs = uses[s]; s.plan != nil && s.plan.Sampled && len(s.keys) > 0 {
			s.plan = nil // the sample is chosen again, for the keys
		} else if s.plan != nil {
			s.checkHistory(r.Inventory)
		}
	}
	return r.lake.remove(ctx)
}

// observeJob also says why the run cannot stand for the job's work, if it cannot.
func (r *Rehearsal) observeJob(
	ctx context.Context, runner *trial.Runner, c inventory.Consumer, j *job.Job,
) (run *trial.Run, obstacle string, err error) {
	copies := len(r.lake.copies)
	run, err = runner.Observe(ctx, c.Engine, j)
	if err == nil && run.Failure != nil && len(r.lake.copies) > copies && r.lake.hasLarge() {
		// The engine may have given up waiting for a copy.
		run, err = runner.Observe(ctx, c.Engine, j)
	}
	if uncopied := new(uncopiedError); errors.As(err, uncopied) && ctx.Err() == nil {
		return run, "it opens " + uncopied.name + ", which could not be copied; `icetrial audit` says why", nil
	} else if err != nil {
		return nil, "", err
	}
	if run.Failure == nil {
		if !r.lake.listsAny(maps.Keys(run.Before)) {
			obstacle = "it opens none of the inventory's tables"
		}
		return run, obstacle, nil
	}
	// Engines also ask for tables that they only suppose, so the source is asked which exist.
	unlisted := slices.DeleteFunc(run.Missing, func(name string) bool {
		_, _, err := r.lake.Load(ctx, name)
		return r.lake.names[name] != "" || err != nil
	})
	if len(unlisted) > 0 {
		line := strings.Join(slices.Concat(c.Inputs, unlisted), ", ")
		return run, "it asks for " + prose.List(unlisted) + ", so add `inputs: [" + line + "]` to " + c.Name, nil
	}
	if obstacle = "it fails on v2 as well, so the upgrade is not the cause: " + run.Why(); r.Record.Values {
		return run, obstacle + ": " + prose.FirstLine(run.Failure.Message, 300), nil
	}
	return run, obstacle + "; with --values the evidence keeps what it printed", nil
}

// useOf returns what a job does to a table. One with an obstacle may do more than it has shown, so it also concerns
// each table that it was expected to, or all if that is none.
func (r *Rehearsal) useOf(
	s *Subject, c inventory.Consumer, j *job.Job, run *trial.Run, obstacle string,
) (use inventory.Use, concerned bool) {
	key := sqljob.Key(s.Name)
	use = inventory.Use{Consumer: c.Name, File: j.File, Obstacle: obstacle, Does: workOn(run, key)}
	if obstacle != "" {
		use.Does = lists.Union(use.Does, j.Work[key]...)
		return use, len(use.Does) > 0 || !r.lake.listsAny(maps.Keys(j.Work)) && c.Uses(s.Name)
	}
	if len(use.Does) == 0 {
		return use, false
	}
	if j.Kind != job.SQL {
		use.Does = lists.Union(use.Does, vocab.Read)
	}
	if !r.on(s).Upgrades() {
		use.Obstacle = noTwin
	}
	for _, other := range slices.Sorted(maps.Keys(run.Before)) {
		if other != key && r.lake.inWave(other) {
			use.With = append(use.With, r.lake.names[other])
		}
		if other != key {
			s.keys = append(s.keys, r.lake.copies[other].Keys())
		}
	}
	return use, true
}

// workOn returns the operations that a run made on one of the lake's tables. A commit does not tell a merge from an
// update, so where the job has a statement that could have made it, that statement says which.
func workOn(run *trial.Run, key string) []string {
	before, after := run.Before[key], run.After[key]
	if before == nil {
		return nil
	}
	var work []table.OpKind
	for _, s := range run.Statements {
		if s.Target == key && s.Kind != "" {
			work = lists.Union(work, s.Kind)
		}
	}
	stated := slices.Clone(work)
	switch {
	case after == nil:
	case trial.IsReplaced(before, after):
		work = lists.Union(work, table.Replace, table.Insert)
	default:
		for _, s := range trial.NewSnapshots(before, after) {
			if could := ableToMake(s); len(lists.Without(could, stated)) == len(could) &&
				len(could) < len(vocab.Writes) {
				work = lists.Union(work, could[0])
			}
		}
		work = lists.Union(work, metadataWork(before, after)...)
	}
	if len(work) == 0 {
		return []string{vocab.Read}
	}
	return vocab.Names(work)
}

// metadataWork returns the operations that make no snapshot, and that a table has met.
func metadataWork(before, after *lake.Table) (work []table.OpKind) {
	newBranch := slices.ContainsFunc(slices.Collect(maps.Keys(after.Refs)), func(name string) bool {
		return name != "main" && after.Refs[name].Type == "branch" &&
			after.Refs[name].SnapshotID != before.Refs[name].SnapshotID
	})
	moved := after.CurrentSnapshotID != before.CurrentSnapshotID
	for kind, made := range map[table.OpKind]bool{
		table.ExpireSnapshots: len(trial.NewSnapshots(after, before)) > 0,
		table.AddColumn:       len(after.Columns()) > len(before.Columns()),
		table.DropColumn:      len(after.Columns()) < len(before.Columns()),
		table.Repartition:     after.DefaultSpecID != before.DefaultSpecID,
		table.Rollback:        moved && before.Snapshot(after.CurrentSnapshotID) != nil,
		table.Branch:          newBranch,
	} {
		if made {
			work = append(work, kind)
		}
	}
	return slices.Sorted(slices.Values(work))
}
