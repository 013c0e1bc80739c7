package watch

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/stack/service"
)

// Repair is the statements with which one engine deletes the rows that came back.
type Repair struct {
	Engine     string   `json:"engine"`
	Statements []string `json:"statements"`
}

// returned holds the rows that a commit brought back, so that they can be found after a compaction has moved them.
// Someone may have asked for them to be erased, so they are known by their row ids and places alone.
type returned struct {
	Rows []returnedRow `json:"rows"`
}

type returnedRow struct {
	// File is the name without its folders.
	File     string `json:"file"`
	Position int64  `json:"position"`
	// ID is negative for a row that has none.
	ID int64 `json:"id"`
}

func fileName(uri string) string { return path.Base(uri) }

const (
	// maxReturned bounds the rows that are followed. Larger damage stays until a rollback or an acknowledgement.
	maxReturned     = 100_000
	idsPerStatement = 1000
)

// lostDeletes lists the rules whose findings name a data file that has lost some of its position deletes.
var lostDeletes = []string{"dv-kept", "dv-merges-previous-dv", "dv-merges-position-deletes", "position-deletes-kept"}

// findReturned learns which rows the damage's commit brought back, if that is all the harm that it did.
// standing holds the keys of findings that need no such help, as the branches and tags show them.
func (d *tracked) findReturned(ctx context.Context, t *lake.Table, standing map[string]bool) error {
	files := map[string]bool{}
	for _, f := range d.harms {
		if slices.Contains(lostDeletes, f.Rule) {
			files[fileName(f.File)] = true
		} else if !standing[f.Key()] {
			return nil
		}
	}
	if len(files) == 0 || d.Commit == nil || d.Commit.OrEarlier {
		return nil
	}
	s, reader := t.Snapshot(d.Commit.Snapshot), t.Reader()
	before := map[string]lake.Task{}
	err := reader.EachTask(ctx, t.Snapshot(s.ParentID.Value), func(task lake.Task) error {
		if files[fileName(task.Path)] {
			before[task.Path] = task
		}
		return nil
	})
	if err != nil {
		return err
	}
	r := &returned{}
	err = reader.EachTask(ctx, s, func(task lake.Task) error {
		was, concerned := before[task.Path]
		if !concerned || len(r.Rows) > maxReturned {
			return nil
		}
		delete(before, task.Path)
		return r.add(ctx, reader, was, task)
	})
	if err == nil && len(before) == 0 && len(r.Rows) > 0 && len(r.Rows) <= maxReturned {
		d.Returned = r
	}
	return err
}

// add takes the rows that were deleted from a file, and no longer are.
func (r *returned) add(ctx context.Context, reader *lake.Reader, was, is lake.Task) error {
	deleted, err := reader.DeletedPositions(ctx, was)
	if err != nil {
		return err
	}
	return reader.Sums(ctx, is, lake.View{}, nil, func(record *lake.Record) error {
		if record.Hidden == lake.Visible && deleted.Contains(uint64(record.Position)) && len(r.Rows) <= maxReturned {
			r.Rows = append(r.Rows, returnedRow{fileName(is.Path), record.Position, idOf(record)})
		}
		return nil
	})
}

func idOf(record *lake.Record) int64 {
	if !record.ID.Set {
		return -1
	}
	return record.ID.Value
}

type location struct {
	file     string
	position int64
}

// sighting is what one snapshot shows of the returned rows.
type sighting struct {
	// sure holds the ids of those that are unchanged and have their id to themselves. rows counts the others too.
	sure []int64
	rows int
	// newIDs is set if the snapshot itself wrote rows that kept no id.
	newIDs bool
}

// live returns the ids of the rows that a snapshot still shows, and counts those that it may show under another id or
// with other values. A row is gone only if it left in a commit that wrote no row with a new id.
func (r *returned) live(ctx context.Context, t *lake.Table, head int64, guilty *Commit) ([]int64, int, error) {
	s, reader := t.Snapshot(head), t.Reader()
	now, err := r.lookIn(ctx, reader, s, guilty)
	if err != nil {
		return nil, 0, err
	}
	unsure := now.rows - len(now.sure)
	for later := now; later.rows < len(r.Rows); {
		parent := t.Snapshot(s.ParentID.Value)
		if parent == nil || parent.SequenceNumber.Value < guilty.Sequence ||
			parent.SequenceNumber.Value >= s.SequenceNumber.Value {
			return now.sure, unsure + len(r.Rows) - later.rows, nil
		}
		earlier := later
		// An append takes no row away, so only the last of a series of them has to be read.
		if s.Operation() != "append" || parent.Operation() != "append" {
			if earlier, err = r.lookIn(ctx, reader, parent, guilty); err != nil {
				return nil, 0, err
			}
		}
		if later.newIDs {
			unsure += max(earlier.rows-later.rows, 0)
		}
		s, later = parent, earlier
	}
	return now.sure, unsure, nil
}

func (r *returned) lookIn(
	ctx context.Context, reader *lake.Reader, s *lake.Snapshot, guilty *Commit,
) (sighting, error) {
	byPlace, byID := map[location]int{}, map[int64]int{}
	for i, row := range r.Rows {
		byPlace[location{row.File, row.Position}] = i
		if row.ID >= 0 {
			byID[row.ID] = i
		}
	}
	var seen sighting
	// met counts the live rows that may be each of them. changed marks those that one of these differs from.
	met, changed := map[int]int{}, map[int]bool{}
	err := reader.EachTask(ctx, s, func(task lake.Task) error {
		name := fileName(task.Path)
		return reader.Sums(ctx, task, lake.View{}, nil, func(record *lake.Record) error {
			if record.Hidden != lake.Visible {
				return nil
			}
			seen.newIDs = seen.newIDs || task.FileSequence == s.SequenceNumber.Value && !record.StoredID.Set
			if i, ok := byID[idOf(record)]; ok {
				met[i]++
				changed[i] = changed[i] || record.Updated.Value > guilty.Sequence
			} else if i, ok := byPlace[location{name, record.Position}]; ok {
				met[i]++
				changed[i] = true
			}
			return nil
		})
	})
	for i, rows := range met {
		if rows == 1 && !changed[i] {
			seen.sure = append(seen.sure, r.Rows[i].ID)
		}
	}
	slices.Sort(seen.sure)
	seen.rows = len(met)
	return seen, err
}

// repairs words the deletion of rows by their ids, for each engine that can say it.
func repairs(engines []*service.Service, name string, ids []int64) (all []Repair) {
	for _, engine := range engines {
		repair := Repair{Engine: engine.Name}
		for some := range slices.Chunk(ids, idsPerStatement) {
			list := strings.ReplaceAll(strings.Trim(fmt.Sprint(some), "[]"), " ", ", ")
			statement := strings.ReplaceAll(engine.DeleteByRowID, "{ids}", list)
			statement, _ = inventory.Spell(statement, `\{namespace\}`, `\{table\}`, name)
			repair.Statements = append(repair.Statements, statement)
		}
		if engine.DeleteByRowID != "" && len(ids) > 0 {
			all = append(all, repair)
		}
	}
	return all
}
