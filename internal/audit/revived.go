package audit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/lists"
)

// revival looks for deleted rows that a rewrite has copied, by their values. It stands in for the row ids where there
// are none: on v2, in the first commit on v3, and in a file that stores none.
type revival struct {
	a      *auditor
	fields []lake.Field
	// back counts, by added file, the rows that equal a deleted one. notRewrites holds the files with any new row.
	back        map[string]int
	notRewrites map[string]bool
	// dropsRows is set if some visible row is not in the added files.
	dropsRows bool
	hadIDs    bool
}

// checkRevived blames only a file that holds nothing but rows of the removed files, in a commit that drops some others.
// A job that loads the same rows again does not fit that. checkRows covers a replace.
func (a *auditor) checkRevived(c *change) {
	added, removed := lists.Where(c.added, lake.Tracked.IsData), lists.Where(c.removed, lake.Tracked.IsData)
	hasDeletes := func(f lake.Tracked) bool {
		task := a.task(c.parent, f)
		return len(task.Vectors)+len(task.PositionFiles)+len(task.EqualityFiles) > 0
	}
	if c.now.Snapshot.Operation() == "replace" || len(added) == 0 || !slices.ContainsFunc(removed, hasDeletes) {
		return
	}
	r := &revival{
		a: a, fields: a.table.SchemaOf(c.now.Snapshot).Fields, back: map[string]int{}, notRewrites: map[string]bool{},
	}
	var rows int64
	for _, f := range removed {
		rows += min(max(f.Rows, 0), decode.MaxFileRows)
	}
	shares := uint64(rows/rowsPerPass + 1)
	for share := range shares {
		if !a.ok(r.pass(c, removed, added, func(digest uint64) bool { return digest%shares == share })) {
			return
		}
	}
	for _, file := range slices.Sorted(maps.Keys(r.back)) {
		if r.dropsRows && !r.notRewrites[file] {
			a.in(file).report(
				"rewrite-keeps-deletes", table.RowID, "no row that was deleted", fmt.Sprint(r.back[file], " such"),
			)
		}
	}
}

func (r *revival) pass(c *change, removed, added []lake.Tracked, takes func(digest uint64) bool) error {
	each := func(v *view, files []lake.Tracked, visit func(file string, row *lake.Record, digest uint64)) error {
		for _, f := range files {
			task, columns := r.a.task(v, f), lake.View{Fields: r.fields}
			err := r.a.reader.Sums(r.a.ctx, task, columns, fingerprint.Exact, func(row *lake.Record) error {
				if digest := row.Identity(); takes(digest) {
					visit(f.Path, row, digest)
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	visible, deleted := map[uint64]int{}, map[uint64]bool{}
	err := each(c.parent, removed, func(_ string, row *lake.Record, digest uint64) {
		r.hadIDs = r.hadIDs || row.ID.Set
		if row.Hidden == lake.Visible {
			visible[digest]++
		} else {
			deleted[digest] = true
		}
	})
	if err != nil {
		return err
	}
	err = each(c.now, added, func(file string, row *lake.Record, digest uint64) {
		switch {
		case row.Hidden != lake.Visible:
		case visible[digest] > 0:
			visible[digest]--
		case deleted[digest]:
			r.back[file]++
		default:
			r.notRewrites[file] = true
		}
		// Where a file keeps the rows' ids, those tell exactly.
		if r.hadIDs && row.StoredID.Set {
			r.notRewrites[file] = true
		}
	})
	for _, left := range visible {
		r.dropsRows = r.dropsRows || left > 0
	}
	return err
}
