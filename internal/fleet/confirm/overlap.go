package confirm

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
)

func (c *tableCheck) checkPause(ctx context.Context, id string) error {
	if i := slices.IndexFunc(c.commits, func(s *lake.Snapshot) bool { return !s.FirstRowID.Set }); i >= 0 {
		c.add(id, Fails, "Snapshot %d was written as on v2 after the upgrade, so its job was not restarted.",
			c.commits[i].ID)
		return nil
	}
	if c.before.FormatVersion < 3 {
		early, _, err := c.underWayAt(ctx, c.after.MetadataLocation, c.commits)
		if err != nil {
			return err
		} else if early != nil {
			c.add(id, Fails, "Snapshot %d has files from before the upgrade, so its job was not paused.", early.ID)
			return nil
		}
	}
	c.add(id, Unseen, "No commit came from a job that still saw the table on v2. "+
		"Whether each job was restarted leaves no other trace.")
	return nil
}

// retried matches the manifest list of a commit that Iceberg's Java library made at its second attempt, or later.
var retried = regexp.MustCompile(`/snap-\d+-([2-9]|\d\d+)-[^/]*$`)

// checkFirstCommit looks for a commit that raced the one which gave the older rows their ids.
func (c *tableCheck) checkFirstCommit(ctx context.Context) error {
	const id = "first-commit"
	if was := c.before.Snapshot(c.before.CurrentSnapshotID); was == nil || was.FirstRowID.Set || len(c.commits) == 0 {
		return nil
	}
	if !c.complete {
		c.add(id, CannotTell, "Some commits since the upgrade have expired.")
		return nil
	}
	first := c.commits[0]
	at := c.stepOf[first.ID]
	// One job may commit several snapshots at once, and a rewrite may commit its parts one by one.
	others := slices.DeleteFunc(slices.Clone(c.commits), func(s *lake.Snapshot) bool {
		bothRewrite := s.Operation() == "replace" && first.Operation() == "replace"
		return c.stepOf[s.ID] == at || bothRewrite && c.made[s.ID].Writer == c.made[first.ID].Writer
	})
	rival, dated, err := c.underWayAt(ctx, c.steps[at].file.MetadataLocation, others)
	// A store's times are in whole seconds, which a close race can fall within.
	for _, s := range others {
		if c.stepOf[s.ID] == at+1 && retried.MatchString(s.ManifestList) && !c.keepsRunning(s) {
			rival = s
		}
	}
	switch {
	case err != nil:
		return err
	case rival != nil:
		c.add(id, Fails, "The first commit, snapshot %d, was not made alone: the %s by %s, snapshot %d, was under way.",
			first.ID, rival.Operation(), c.made[rival.ID].Writer, rival.ID)
	case !dated:
		c.add(id, CannotTell, "Nothing shows when the other commits began.")
	default:
		c.add(id, Holds, "No paused job was writing when the first commit, snapshot %d, was made.", first.ID)
	}
	return nil
}

// keepsRunning reports whether a commit may be by a job that was rehearsed as never paused.
func (c *tableCheck) keepsRunning(s *lake.Snapshot) bool {
	return slices.ContainsFunc(
		c.consumersOf(s),
		func(consumer inventory.Consumer) bool { return consumer.KeepsRunning },
	)
}

// underWayAt returns a commit by a paused job that had stored a file before the given metadata file was stored.
// dated is false if some of the times are not known.
func (c *tableCheck) underWayAt(
	ctx context.Context, metadata string, commits []*lake.Snapshot,
) (_ *lake.Snapshot, dated bool, _ error) {
	then, err := c.now.Written(ctx, metadata)
	if err != nil {
		return nil, false, err
	}
	dated = true
	for _, s := range slices.DeleteFunc(slices.Clone(commits), c.keepsRunning) {
		began, err := c.began(ctx, s)
		switch {
		case err != nil && !cannotRead(err):
			return nil, false, err
		case err != nil || began.IsZero() || then.IsZero():
			dated = false
		case began.Before(then):
			return s, true, nil
		}
	}
	return nil, dated, nil
}

// began returns the earliest time among a commit's manifest list, its manifests, and the first new file of each.
func (c *tableCheck) began(ctx context.Context, s *lake.Snapshot) (earliest time.Time, _ error) {
	if known, ok := c.beginnings[s.ID]; ok {
		return known, nil
	}
	contents, err := c.now.Reader().Contents(ctx, s)
	if err != nil {
		return earliest, err
	}
	// These commit files that were written long before.
	imports := slices.ContainsFunc(c.consumersOf(s), func(consumer inventory.Consumer) bool {
		return consumer.Declares(string(table.AddFiles)) || consumer.Declares(string(table.CherryPick))
	})
	files := []string{s.ManifestList}
	for _, m := range contents.Manifests {
		if m.AddedSnapshotID != lake.Some(s.ID) {
			continue
		}
		files = append(files, m.Path)
		i := slices.IndexFunc(m.Manifest.Entries, func(e lake.Entry) bool { return e.Status == lake.Added })
		if i >= 0 && !imports {
			files = append(files, m.Manifest.Entries[i].Path)
		}
	}
	for _, uri := range files {
		written, err := c.now.Written(ctx, uri)
		if err != nil || written.IsZero() {
			return time.Time{}, err
		}
		if earliest.IsZero() || written.Before(earliest) {
			earliest = written
		}
	}
	c.beginnings[s.ID] = earliest
	return earliest, nil
}
