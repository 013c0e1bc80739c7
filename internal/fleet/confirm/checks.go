package confirm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/verdict"
)

// tableCheck is the confirmation of one table, in the making.
type tableCheck struct {
	Table
	source   *source.Source
	engines  []*service.Service
	deep     bool
	approved approval

	// before is the last metadata file on v2, or the rehearsed one if that was on v3. after is the next.
	before, after, now *lake.Table
	// steps lead from before to now. stepOf gives the one that added each snapshot.
	steps  []step
	stepOf map[int64]int
	// commits are the retained snapshots since before. complete is set if none has expired.
	commits  []*lake.Snapshot
	complete bool
	// forConditions counts the commits, from the first on, that carried out a condition.
	forConditions int
	// made and beginnings say, by snapshot, who made it and when they began.
	made       map[int64]inventory.Commits
	beginnings map[int64]time.Time
	audited    audit.Result
}

// cannotRead reports whether an error lies in the table's files, and so is no outage.
func cannotRead(err error) bool {
	return errors.Is(err, lake.ErrUnreadable) || errors.Is(err, lake.ErrRowsNotChecked)
}

func (c *tableCheck) add(id string, answer Answer, format string, args ...any) {
	c.Checks, c.Answer = append(c.Checks, Check{id, answer, fmt.Sprintf(format, args...)}), worse(c.Answer, answer)
}

func (c *tableCheck) run(ctx context.Context) {
	if err := c.checkAll(ctx); errors.Is(err, lake.ErrUnreadable) {
		c.add("readable", Fails, "Some of the table's files are missing or broken; `icetrial audit` names them.")
	} else if err != nil {
		c.add("readable", CannotTell, "The table could not be read: %s.",
			lake.HidePartitions(c.source.Redact(err.Error())))
	}
}

func (c *tableCheck) checkAll(ctx context.Context) (err error) {
	if inventory.IsFile(c.Name) {
		c.add("same-table", CannotTell,
			"It is one metadata file, which shows no later commit. Name the table through its catalog.")
		return nil
	}
	if c.now, _, err = c.source.Load(ctx, c.Name); err != nil {
		return err
	}
	if c.Metadata = c.now.MetadataLocation; !c.checkIdentity() {
		return nil
	}
	if err := c.findUpgrade(ctx); err != nil {
		return err
	}
	if c.before == nil {
		c.add("history", CannotTell,
			"The metadata files from the time of the upgrade are gone, so nothing shows how it went.")
		return nil
	}
	checked := audit.CheckedBy(c.before)
	if c.audited, err = audit.Since(ctx, c.now, c.deep, checked); err != nil {
		return err
	}
	if c.audited.LacksFiles() {
		if later, _, err := c.source.Load(ctx, c.Name); err == nil && audit.CheckedBy(c.now).ExpiredBy(later) {
			c.add("commits", CannotTell, "Snapshots expired while they were read. Confirm again.")
			return nil
		}
	}
	c.identifyWriters()
	if c.before.FormatVersion < 3 {
		if err := c.checkRows(ctx); err != nil {
			return err
		}
	}
	if err := c.checkConditions(ctx); err != nil {
		return err
	}
	if err := c.checkFirstCommit(ctx); err != nil {
		return err
	}
	c.checkCommits(ctx)
	c.checkWriters()
	return c.checkExplored(ctx)
}

// checkExplored finds the states that the team has brought about, and that no rehearsed move met.
func (c *tableCheck) checkExplored(ctx context.Context) error {
	if len(c.approved.explored) == 0 {
		return nil
	}
	writers, _ := rehearsal.PastWork(c.engines, c.audited.Profile.Writers)
	features, err := state.Measure(ctx, c.now, writers)
	if beyond := features.Beyond(c.approved.explored); len(beyond) > 0 {
		c.add("searched", CannotTell, "The table now has %s, which the search did not reach. Rehearse it as it is.",
			prose.List(beyond.Strings()))
	} else if err == nil {
		c.add("searched", Holds, "The table has no feature that the search did not reach.")
	}
	return err
}

// checkIdentity reports whether there is an upgrade to check.
func (c *tableCheck) checkIdentity() bool {
	switch {
	case c.now.UUID == c.approved.uuid && c.now.FormatVersion < c.approved.formatVersion:
		c.add("on-v3", Fails, "It was rehearsed on v%d, and is back on v%d.",
			c.approved.formatVersion, c.now.FormatVersion)
		return false
	case c.now.FormatVersion < 3 && (c.approved.uuid == "" || c.now.UUID == c.approved.uuid):
		c.add("on-v3", CannotTell, "It has not been upgraded yet: it is on v%d.", c.now.FormatVersion)
		return false
	case c.now.UUID != c.approved.uuid:
		c.add("same-table", Fails, "It is not the table that was rehearsed: its uuid is %s, not %s.",
			c.now.UUID, cmp.Or(c.approved.uuid, "known"))
		return false
	}
	c.add("same-table", Holds, "It is the table that was rehearsed, and is on v%d.", c.now.FormatVersion)
	switch {
	case c.approved.verdict != verdict.Go:
		c.add("approved", Fails, "It is on v3, although its verdict was %s.", c.approved.verdict.Label())
	case c.approved.withoutClaims:
		c.add("approved", CannotTell,
			"Its GO is from evidence without claims, which could give GO for what it had not tested.")
	default:
		c.add("approved", Holds, "Its verdict was GO.")
	}
	return true
}

// checkRows needs no data if the upgrade left the snapshot and the schema alone.
func (c *tableCheck) checkRows(ctx context.Context) error {
	const id = "rows-unchanged"
	state := func(t *lake.Table) string {
		text := fmt.Sprint(t.CurrentSnapshotID, t.Columns(), t.Properties["schema.name-mapping.default"])
		if s := t.Snapshot(t.CurrentSnapshotID); s != nil {
			text += fmt.Sprint(s.ManifestList, s.Manifests, s.SequenceNumber.Value)
		}
		for f := range t.CurrentSchema().All() {
			text += fmt.Sprint(" ", f.ID)
		}
		return text
	}
	if state(c.before) == state(c.after) {
		c.add(
			id,
			Holds,
			"The upgrade changed no row: it kept the snapshot and the schema. The last v%d metadata file is %s.",
			c.before.FormatVersion,
			c.before.MetadataLocation,
		)
		return nil
	}
	was, wasErr := c.before.Digest(ctx, lake.ScanOptions{})
	is, isErr := c.after.Digest(ctx, lake.ScanOptions{})
	switch err := errors.Join(wasErr, isErr); {
	case cannotRead(err):
		c.add(id, CannotTell,
			"The upgrade's commit changed more than the version, and its files can no longer be read.")
	case err != nil:
		return err
	case was == is:
		c.add(id, Holds, "The upgrade's commit changed more than the version, but every row is the same.")
	default:
		c.add(id, Fails, "The commit that upgraded the table also changed its rows.")
	}
	return nil
}

func (c *tableCheck) checkCommits(ctx context.Context) {
	old := map[string]bool{}
	for _, f := range audit.OfMetadata(ctx, c.before) {
		old[f.Key()] = true
	}
	var rowIDs, others []string
	for _, f := range c.audited.Findings {
		switch {
		case f.Severity != audit.Harm || old[f.Key()]:
		case strings.Contains(f.Rule, "row-id") || strings.HasPrefix(f.Rule, "lineage"):
			rowIDs = append(rowIDs, f.Rule)
		default:
			others = append(others, f.Rule)
		}
	}
	switch gap := c.gap(); {
	case len(rowIDs) > 0:
		c.add("row-ids", Fails, "The row ids are not sound: the commits break %s.", listOnce(rowIDs))
	case c.audited.Profile.FilesWithoutRowIDs > 0:
		c.add("row-ids", CannotTell,
			"No commit has given the rows of main their ids yet. Confirm again after the first.")
	case gap != "":
		c.add("row-ids", CannotTell, "%s", gap)
	default:
		c.add("row-ids", Holds, "Every row has its id, and the ids were assigned soundly.")
	}
	switch gap := c.gap(); {
	case len(others) > 0:
		c.add("commits", Fails, "The commits since break %s; `icetrial audit` says where.", listOnce(others))
	case gap != "":
		c.add("commits", CannotTell, "%s", gap)
	default:
		c.add("commits", Holds, "The audit found no harm in the %s since, data included.",
			prose.Count(len(c.commits), "commit"))
	}
}

// gap says what the audit of the commits has left out, if anything.
func (c *tableCheck) gap() string {
	lostParent := func(s *lake.Snapshot) bool {
		orphan := !s.ParentID.Set && c.before.CurrentSnapshotID != 0 &&
			c.now.Snapshot(c.before.CurrentSnapshotID) == nil
		return orphan || s.ParentID.Set && s.ParentID.Value != -1 && c.now.Snapshot(s.ParentID.Value) == nil
	}
	switch {
	case !c.complete:
		return "Some commits since the upgrade have expired, and could not be checked."
	case slices.ContainsFunc(c.commits, lostParent):
		return "The parent of a commit has expired, so the two could not be compared."
	case !c.deep && len(c.commits) > 0:
		return "The data of the commits was not read, as --deep=false reads none."
	case !c.audited.Complete || len(c.audited.Unread) > 0:
		return "The audit could not read all that the commits since have touched."
	}
	return ""
}
