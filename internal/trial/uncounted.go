package trial

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// readShortcut asks for extremes or for a few rows, which an engine may answer from statistics or from part of a scan.
func (r *Runner) readShortcut(
	ctx context.Context, s *state, step scenario.Step, e *engine, t table.Table, read *history.Read,
) error {
	x := remember(s.next, keyOf("expect", step), func() expectation { return r.expect(ctx, s, step) })
	q := s.query(step)
	if x.err == nil && (x.model == nil || *x.model != *x.files) {
		x.err = errors.New("the files no longer hold the expected rows, and no write was seen to change them")
	}
	want, _, err := s.fileRows(ctx, step)
	if q.MinMax && err == nil {
		want, err = model.MinMax(q.Columns, want)
	}
	if err = cmp.Or(x.err, err); err != nil {
		return err
	}
	var got []table.Row
	read.Rows.Call, got = r.ask(ctx, e, t, q)
	if q.Limit > 0 {
		// Any of the rows will do, so those that the engine chose come first.
		others := history.Subtract(want, got)
		want = slices.Concat(history.Subtract(want, others), others)[:min(q.Limit, len(want))]
	}
	r.compareUncounted(read, want, got, s.pastAnswers(step)...)
	return nil
}

func (r *Runner) compareUncounted(read *history.Read, want, got []table.Row, past ...[]table.Row) {
	files, answer := history.Digest(r.Salt, want), history.Digest(r.Salt, got)
	read.Uncounted, read.Files = true, &files
	if read.Rows.Failure == nil {
		read.Rows.Witness = &answer
		if answer != files {
			read.Diff = history.Compare(want, got, past...)
		}
	}
}

// readOf asks for appends, changes or a metadata table, and holds the answer against our own reading.
func (r *Runner) readOf(
	ctx context.Context, s *state, q table.Query, e *engine, t table.Table, event *history.Event,
) error {
	ranges := vocab.MetadataTables[q.Of] == nil
	if ranges {
		q.Snapshot = cmp.Or(q.Snapshot, s.files.CurrentSnapshotID)
	}
	switch {
	case ranges && (q.Since == 0 || q.Since == q.Snapshot):
		event.Untested = "the mark has no snapshot, or no commit follows it"
	case q.Of == vocab.Partitions && len(s.files.Specs) > 1:
		event.Untested = "the table has had several partition specs, and engines may differ on how to group them"
	}
	if event.Untested != "" {
		return nil
	}
	want, err := rememberBoth(s.next, keyOf("of", q), func() ([]table.Row, error) {
		stored := q
		if q.Of == vocab.Stream {
			stored.Of = vocab.Appends
		}
		return s.files.Answer(ctx, stored)
	})
	if err != nil {
		return err
	}
	var got []table.Row
	if event.Read.Rows.Call, got = r.ask(ctx, e, t, q); q.Of == vocab.Changes {
		want, got = netChanges(want), netChanges(got)
	}
	r.compareUncounted(event.Read, want, got)
	return nil
}

// netChanges cancels each row that was both deleted and inserted, as engines differ in how many of those they give.
func netChanges(changes []table.Row) (net []table.Row) {
	byType := map[string][]table.Row{}
	for _, change := range changes {
		row, kind := change[:len(change)-1], strings.ToLower(change[len(change)-1].String())
		byType[kind] = append(byType[kind], row)
	}
	inserted, deleted := byType[vocab.Inserted], byType[vocab.Deleted]
	byType[vocab.Inserted] = history.Subtract(inserted, deleted)
	byType[vocab.Deleted] = history.Subtract(deleted, inserted)
	for _, kind := range slices.Sorted(maps.Keys(byType)) {
		for _, row := range byType[kind] {
			net = append(net, append(slices.Clip(row), table.Text(kind)))
		}
	}
	return net
}
