package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// expectation is what the model and the files say to one read. It keeps no
// rows; they are read again only when an answer differs.
type expectation struct {
	model, files *history.Witness
	earlier      []history.Witness
	// unassigned is set when some rows have no row id yet.
	unassigned bool
	err        error
}

func (r *Runner) expect(ctx context.Context, s *state, step scenario.Step) expectation {
	var x expectation
	digest := func(m *model.Table) *history.Witness {
		view, err := m.At(step.At)
		if err != nil || !view.Holds(step.Query.Where) {
			return nil
		}
		rows, err := model.Select(view.Columns, view.Rows, step.Query)
		if err != nil {
			return nil
		}
		witness := history.Digest(r.Salt, rows)
		return &witness
	}
	if !step.Lineage() {
		x.model = digest(s.model)
	}
	for _, past := range s.past {
		if s.cached && past.Version > 0 {
			if witness := digest(past); witness != nil {
				x.earlier = append(x.earlier, *witness)
			}
		}
	}
	var rows []table.Row
	if rows, x.unassigned, x.err = s.fileRows(ctx, step); x.err == nil {
		witness := history.Digest(r.Salt, rows)
		x.files = &witness
	}
	return x
}

// query returns the read with its mark or branch resolved.
func (s *facts) query(step scenario.Step) table.Query {
	q := step.Query
	if s.model.IsBranch(step.At) {
		q.Branch = step.At
	} else {
		q.Snapshot = s.marks[step.At]
	}
	q.Since = s.marks[step.Since]
	return q
}

func (s *facts) fileRows(ctx context.Context, step scenario.Step) (rows []table.Row, unassigned bool, err error) {
	options, err := s.scanFor(step)
	if err != nil {
		return nil, false, err
	}
	columns, rows, err := scan(ctx, s.files, options)
	if err != nil {
		return nil, false, err
	}
	if id := table.Index(columns, table.RowID); id >= 0 {
		unassigned = slices.ContainsFunc(rows, func(row table.Row) bool { return row[id].IsNull() })
		fingerprint.ClearSequence(columns, rows)
	}
	rows, err = model.Select(columns, rows, step.Query)
	return rows, unassigned, err
}

// read asks one engine for the rows and for their count. After a corrupt write
// (damaged), it asks only for the rows, and the files need not be readable.
func (r *Runner) read(ctx context.Context, s *state, step scenario.Step, e *engine, damaged bool) *done {
	began := time.Now()
	event, err := r.askRead(ctx, s, step, e, damaged)
	return r.record(ctx, event, began, err)
}

// askRead is read, up to the event that is to be recorded.
func (r *Runner) askRead(
	ctx context.Context, s *state, step scenario.Step, e *engine, damaged bool,
) (*history.Event, error) {
	read := &history.Read{}
	event := &history.Event{
		After: s.event, Operation: scenario.Read, Capability: s.capability(step), Engine: e.ID(), Table: s.name,
		FormatVersion: s.model.Version, Forbidden: s.tooNew(), Untested: s.unproxied(e), Read: read,
	}
	q := s.query(step)
	for _, column := range q.Columns {
		read.Columns = append(read.Columns, column.Name)
	}
	view, err := s.model.At(step.At)
	if err != nil {
		return event, err
	}
	t := r.table(&s.facts, view)
	t.Parallel = t.Parallel || step.Parallel
	switch {
	case q.Of != "":
		err = r.readOf(ctx, s, q, e, t, event)
	case q.MinMax || q.Limit > 0:
		err = r.readShortcut(ctx, s, step, e, t, read)
	case view.Base != nil:
		err = r.readLarge(ctx, s, step, e, t, event, damaged)
	default:
		err = r.readRows(ctx, s, step, e, t, event, damaged)
	}
	if errors.Is(err, lake.ErrUnreadable) && !damaged && !s.own {
		err = fmt.Errorf("%w: %w", errSharedFiles, err)
	}
	if err != nil || event.Untested != "" {
		return event, err
	}
	read.Uncounted = read.Uncounted || step.Uncounted || s.countRepeats(e, t, q)
	if f := read.Rows.Failure; !damaged && !read.Uncounted && (f == nil || f.Kind == history.Refusal) {
		read.Count = r.count(ctx, e, t, q)
	}
	if f := read.Rows.Failure; f != nil && f.Kind == history.Refusal && !damaged {
		err = r.checkShared(ctx, s.facts)
	}
	return event, err
}

// countRepeats reports that a count would make the very scan that has just given the rows.
// A rehearsal asks for it all the same, as its runbook quotes the statement.
func (s *facts) countRepeats(e *engine, t table.Table, q table.Query) bool {
	sameColumns := slices.EqualFunc(q.Columns, t.Columns, func(a, b table.Column) bool { return a.Name == b.Name })
	return vocab.CountsByScan(e.Engine) && sameColumns && s.origin == nil
}

// readRows asks for whole rows.
func (r *Runner) readRows(
	ctx context.Context, s *state, step scenario.Step, e *engine, t table.Table, event *history.Event, damaged bool,
) (err error) {
	x := remember(s.next, keyOf("expect", step), func() expectation { return r.expect(ctx, s, step) })
	read, q := event.Read, s.query(step)
	read.Model, read.Files, read.Earlier = x.model, x.files, x.earlier
	if x.unassigned && !judgeableWithoutIDs(q) {
		event.Untested = "some rows have no row id yet, and engines may differ on their sequence numbers"
	}
	switch {
	case event.Untested != "":
		return nil
	case x.err != nil && !damaged:
		return x.err
	}
	var rows []table.Row
	if read.Rows.Call, rows = r.ask(ctx, e, t, q); read.Rows.Failure != nil {
		return nil
	}
	if fingerprint.ClearSequence(q.Columns, rows) {
		read.Note = "it gives a sequence number to rows that have no row id yet"
	}
	witness := history.Digest(r.Salt, rows)
	read.Rows.Witness = &witness
	if x.files != nil && witness != *x.files {
		read.Diff, err = s.diff(ctx, step, rows)
	}
	return err
}

func judgeableWithoutIDs(q table.Query) bool {
	filtered := slices.ContainsFunc(
		q.Where.Fields(),
		func(f table.Field) bool { return f.Path[0] == table.LastUpdated },
	)
	return !filtered && (table.Index(q.Columns, table.LastUpdated) < 0 || table.Index(q.Columns, table.RowID) >= 0)
}

func (s *facts) diff(ctx context.Context, step scenario.Step, answer []table.Row) (*history.Diff, error) {
	want, _, err := s.fileRows(ctx, step)
	return history.Compare(want, answer, s.pastAnswers(step)...), err
}

// pastAnswers returns what the earlier states would answer to a read.
func (s *facts) pastAnswers(step scenario.Step) (past [][]table.Row) {
	for _, m := range s.past {
		if rows, err := model.Select(s.model.Columns, s.model.Recall(m), step.Query); err == nil {
			past = append(past, rows)
		}
	}
	return past
}

// ask returns an engine's rows in canonical form. A value that does not parse stays as it came, and so differs.
func (r *Runner) ask(ctx context.Context, e *engine, t table.Table, q table.Query) (history.Call, []table.Row) {
	columns := q.Answered()
	var rows []table.Row
	call := r.call(ctx, e, t.Name, r.Timeout, func(ctx context.Context) (statement string, err error) {
		rows, statement, err = e.Engine.Read(ctx, t, q)
		wrongWidth := slices.ContainsFunc(rows, func(row table.Row) bool { return len(row) != len(columns) })
		wrongHeight := q.Count && len(rows) != 1
		if err == nil && (wrongWidth || wrongHeight) {
			err = errors.New("the answer does not have the shape that was asked for")
		}
		return statement, err
	})
	r.keepRequest(&call, q)
	if call.Failure != nil || ctx.Err() != nil {
		return call, nil
	}
	fingerprint.Canonical(columns, rows)
	return call, rows
}

func (r *Runner) count(ctx context.Context, e *engine, t table.Table, q table.Query) history.Answer {
	q.Count, q.Columns = true, nil
	call, rows := r.ask(ctx, e, t, q)
	if rows == nil {
		return history.Answer{Call: call}
	}
	n, err := strconv.ParseInt(rows[0][0].String(), 10, 64)
	if err != nil {
		n = -1
	}
	return history.Answer{Call: call, Witness: &history.Witness{Count: n}}
}

// capability names the hardest thing that the read asks of an engine.
func (s *facts) capability(step scenario.Step) string {
	switch {
	case s.tooNew() != "":
		return vocab.RefuseForbidden
	case step.Work() != vocab.Read:
		return step.Work()
	case slices.ContainsFunc(s.model.Columns, func(c table.Column) bool { return c.Type.NeedsV3() }):
		return vocab.ReadV3Types
	case s.counts["equality-deletes"] > 0:
		return vocab.ReadEquality
	case s.upgradedAt != nil && *s.upgradedAt == s.files.CurrentSnapshotID:
		return vocab.ReadUpgraded
	case s.counts["deletion-vectors"] > 0, s.model.Version < 3 && s.counts["position-deletes"] > 0:
		return vocab.ReadDeletes
	}
	return vocab.Read
}

func (r *Runner) require(ctx context.Context, s *state, step scenario.Step) *done {
	have, err := s.counts, error(nil)
	if step.Require[scenario.WayBack] > 0 {
		have, err = countWayBack(ctx, s.facts)
	}
	return r.record(ctx, &history.Event{
		After: s.event, Operation: scenario.Require, Engine: s.writer, Table: s.name, FormatVersion: s.model.Version,
		Require: &history.Require{Want: step.Require, Have: have},
	}, time.Now(), err)
}
