package mirror

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/lake"
)

// File holds live rows of one data file: all of them, or in a large copy a few from each end.
type File struct {
	Rows []table.Row
	// PositionDeletes is set when a position delete file of v2 hides some of its rows.
	PositionDeletes bool
}

// A copy is held in memory if it has at most so many values and bytes.
const smallValues, smallBytes = 250_000, 20_000_000

// Values returns about how many values the copy's current snapshot holds, or a branch or tag may.
func (p *Plan) Values() int64 {
	fields := int64(0)
	for f := range p.table.CurrentSchema().All() {
		if !f.Type.Nested() {
			fields++
		}
	}
	if len(p.table.Refs) > 1 {
		return (p.Copied.Rows + p.history.Rows) * fields
	}
	return p.Copied.Rows * fields
}

// Large reports whether the copy has too much to hold in memory.
func (p *Plan) Large() bool {
	return p.Values() > smallValues || p.Copied.Bytes > smallBytes || len(p.table.Refs) > 1 && p.Bytes() > smallBytes
}

// A search makes hundreds of moves, so it takes a miniature of any copy with more values or files than these.
const fewValues, fewFiles = 5_000, 16

// An excerpt has the first and last live rows of the few largest files, and of the largest with position deletes.
const excerptFiles, excerptFirst, excerptLast = 3, 4, 8

// readFiles fills in Files.
func (c *Copy) readFiles(ctx context.Context) error {
	snapshot, err := c.Table.Current()
	if err != nil {
		return err
	}
	r, fields := c.Table.Reader(), c.Table.CurrentSchema().Fields
	contents, err := r.Contents(ctx, snapshot)
	if err != nil {
		return err
	}
	plan := c.Table.Plan(contents)
	if c.Large {
		slices.SortStableFunc(plan.Data, func(a, b lake.Tracked) int { return cmp.Compare(b.Rows, a.Rows) })
	}
	for _, data := range plan.Data {
		task := plan.Task(data)
		deleted, err := r.DeletedPositions(ctx, task)
		if err != nil {
			return err
		}
		file := File{PositionDeletes: !deleted.IsEmpty() && len(task.Vectors) == 0}
		keep := func(record *lake.Record) error {
			if record.Hidden == lake.Visible {
				file.Rows = append(file.Rows, record.Values)
			}
			return nil
		}
		isFirstWithDeletes := file.PositionDeletes &&
			!slices.ContainsFunc(c.Files, func(f File) bool { return f.PositionDeletes })
		switch {
		case !c.Large:
			err = r.Rows(ctx, task, fields, keep)
		case len(c.Files) < excerptFiles || isFirstWithDeletes:
			err = readEnds(ctx, r, task, fields, keep)
		default:
			continue
		}
		if err != nil {
			return err
		}
		c.Files = append(c.Files, file)
	}
	return nil
}

func readEnds(
	ctx context.Context, r *lake.Reader, task lake.Task, fields []lake.Field, visit func(*lake.Record) error,
) error {
	ends, live := roaring64.New(), 0
	var last [excerptLast]uint64
	err := r.Sums(ctx, task, lake.View{Fields: fields}, fingerprint.Exact, func(record *lake.Record) error {
		if record.Hidden == lake.Visible {
			if live < excerptFirst {
				ends.Add(uint64(record.Position))
			}
			last[live%excerptLast] = uint64(record.Position)
			live++
		}
		return nil
	})
	if err != nil {
		return err
	}
	ends.AddMany(last[:min(live, excerptLast)])
	return r.RowsAt(ctx, task, fields, ends, visit)
}

var errTooMany = errors.New("too many rows match")

// Matching returns the rows in which some columns each have one of a few values. It reports false if they are too
// many to hold, and to fetch at each step.
func (c *Copy) Matching(ctx context.Context, where table.Predicate) (rows []table.Row, few bool, err error) {
	most := max(smallValues/5/len(c.Table.CurrentSchema().Fields), 200)
	among := lake.Among(where)
	options := lake.ScanOptions{
		Where: func(ctx context.Context, r *lake.Reader, task lake.Task, view lake.View) (*roaring64.Bitmap, error) {
			positions, err := among(ctx, r, task, view)
			if err == nil && len(rows)+int(positions.GetCardinality()) > most {
				err = errTooMany
			}
			return positions, err
		},
	}
	_, err = c.Table.Scan(ctx, options, func(row table.Row) error {
		rows = append(rows, row)
		return nil
	})
	if errors.Is(err, errTooMany) {
		return nil, false, nil
	}
	return rows, true, err
}
