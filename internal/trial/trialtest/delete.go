package trialtest

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/model"
)

// changeRows makes a delete or an update.
func (e *Engine) changeRows(ctx context.Context, t table.Table, op table.Op) error {
	seen, fault := e.load(t.Name)
	if err := failure(ctx, fault, seen, t.Name); e.errs(err != nil || fault == DoesNothing) {
		return err
	}
	base := seen.MetadataLocation
	if fault == CommitsBlindly {
		base = ""
	}
	err := e.world.commit(ctx, t.Name, base, func(s *stored) {
		e.errs(s.MetadataLocation != seen.MetadataLocation)
		hits := e.hits(seen, t.Columns, op.Where, fault)
		if len(hits) == 0 {
			s.Save()
			return
		}
		change := laketest.Commit{Operation: "delete"}
		if op.Kind == table.Update {
			change.Operation = "overwrite"
			s.addRows(&change, t.Columns, updated(s.liveRows(e.world.tb, hits, true), t.Columns, op.Set))
		}
		switch {
		case s.properties()["write.delete.mode"] == "copy-on-write":
			change.Operation = "overwrite"
			e.rewrite(s, &change, hits, fault)
		case s.onV3():
			e.writeVectors(s, seen, &change, hits, fault, t.Parallel)
		default:
			writePositionDeletes(s, &change, hits)
		}
		s.Commit(change)
	})
	switch {
	case err == nil && fault == FailsButCommits:
		return &harness.Refusal{Message: "something went wrong"}
	case err == nil && fault == DiesAfterCommit:
		return harness.ErrGone
	}
	return err
}

// updated changes rows that end with their lineage. They keep their ids, and inherit a new sequence number.
func updated(rows []table.Row, columns []table.Column, set []table.Assignment) []table.Row {
	for _, row := range rows {
		for _, a := range set {
			row[table.Index(columns, a.Column.Name)] = a.Value
		}
		row[len(row)-1] = table.Value{}
	}
	return rows
}

// failure returns the error with which a fault stops a delete before it commits.
func failure(ctx context.Context, fault Fault, s *stored, name string) error {
	switch fault {
	case Refuses:
		return &harness.Refusal{Class: "NotSupported", Message: "cannot delete from " + name}
	case RefusesByVersion:
		if s.onV3() {
			return &harness.Refusal{Message: "cannot write vectors"}
		}
		return &harness.Refusal{Message: "cannot decode position deletes"}
	case Throttled:
		const message = "Please reduce your request rate. (Service: S3, Status Code: 503, Request ID: 1)"
		return &harness.Refusal{Class: "S3Exception", Message: message}
	case LacksMemory:
		return &harness.Refusal{
			Class:   "EXCEEDED_LOCAL_MEMORY_LIMIT",
			Message: "Query exceeded per-node memory limit of 1GB",
		}
	case Hangs:
		<-ctx.Done()
		return ctx.Err()
	case Dies:
		return harness.ErrGone
	case DriverFails:
		return errors.New("bad SQL")
	case CannotSay:
		return lack
	}
	return nil
}

// positions names rows by their data files.
type positions map[*laketest.File][]uint64

// hits returns the rows to delete.
func (e *Engine) hits(s *stored, columns []table.Column, where table.Predicate, fault Fault) positions {
	hits := positions{}
	for _, f := range s.files {
		for position, row := range f.rows {
			hit, _ := model.Matches(columns, padded(row, columns), where)
			if hit && e.errs(fault == ShiftsPositions && len(f.rows) > 1) {
				position = (position + 1) % len(f.rows)
			}
			isLive := !slices.Contains(f.deleted, uint64(position))
			if isLive && (hit || e.errs(fault == DeletesTooMuch && position == len(f.rows)-1)) {
				hits[f.file] = append(hits[f.file], uint64(position))
			}
		}
	}
	return hits
}

func writePositionDeletes(s *stored, change *laketest.Commit, hits positions) {
	var deleted []laketest.Deleted
	for i, f := range s.files {
		if hit := hits[f.file]; len(hit) > 0 {
			deleted = append(deleted, f.file.At(slices.Sorted(slices.Values(hit))...))
			s.files[i].deleted = slices.Concat(f.deleted, hit)
		}
	}
	slices.SortFunc(deleted, func(a, b laketest.Deleted) int { return strings.Compare(a.File.Path(), b.File.Path()) })
	change.Add = append(change.Add, s.PositionDeletes(deleted...))
}

// writeVectors puts all its vectors in one Puffin file. Each also holds what was deleted in the table as seen.
func (e *Engine) writeVectors(s, seen *stored, change *laketest.Commit, hits positions, fault Fault, parallel bool) {
	var touched []*dataFile
	var deleted []laketest.Deleted
	for _, was := range seen.files {
		i := slices.IndexFunc(s.files, func(f dataFile) bool { return f.file == was.file })
		if i < 0 || len(hits[was.file]) == 0 {
			continue
		}
		f := &s.files[i]
		if f.deleted = hits[f.file]; !e.errs(fault == ReturnsDeletedRow && len(was.deleted) > 0) {
			f.deleted = slices.Concat(was.deleted, f.deleted)
		}
		if f.vector != nil {
			change.Remove = append(change.Remove, f.vector)
		}
		touched, deleted = append(touched, f), append(deleted, f.file.At(f.deleted...))
	}
	for i, f := range s.files {
		isSibling := func(replaced *laketest.File) bool { return f.vector != nil && replaced.Path() == f.vector.Path() }
		if e.errs(fault == DropsSiblings && len(hits[f.file]) == 0 && slices.ContainsFunc(change.Remove, isSibling)) {
			change.Remove, s.files[i].vector, s.files[i].deleted = append(change.Remove, f.vector), nil, nil
		}
	}
	var edits laketest.PuffinEdits
	if e.errs(fault == BreaksRule) {
		edits.Metadata = func(blob laketest.Object) { blob["snapshot-id"] = 7 }
	}
	vectors := s.Vectors(edits, deleted...)
	for i, f := range touched {
		f.vector = vectors[i]
	}
	change.Add = append(change.Add, vectors...)
	if e.errs(fault == VectorPerTask && parallel) {
		change.Add = append(change.Add, s.Vector(deleted[0]))
	}
	if e.errs(fault == LosesFile) {
		e.world.store.Remove(vectors[0].Path())
	}
}
