package audit

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/store"
)

// checkState applies the rules that need all the live files of a snapshot.
func (a *auditor) checkState(v *view) {
	a.checkList(v)
	if v.Err() != nil {
		return // half a snapshot would raise false findings
	}
	plan := v.Plan()
	for _, i := range slices.Sorted(maps.Keys(v.repeated)) {
		f := plan.Data[i]
		a.inEntry(f).report("file-live-once", "file_path", "one live entry for "+f.Path, "several")
	}
	a.checkLiveDeletes(v)
	a.checkRangesDisjoint(plan)
	a.checkSummary(v)
	// This reads every live file. Where each stored id was given up by another row, there is no need to.
	if a.deep && (heads(a.table)[v.Snapshot.ID] && a.idsInDoubt || a.exhaustive && len(a.strayIDs) > 0) {
		a.checkRowIDsUnique(v)
	}
}

func (a *auditor) checkLiveDeletes(v *view) {
	count := len(v.Plan().Deletes)
	live := make(map[lake.FileKey]bool, count)
	vectors, puffins := make(map[string]int, count), make(map[string]int, count)
	for _, d := range v.Plan().Deletes {
		if live[d.Key()] {
			a.inEntry(d).as(Violation).report("file-live-once", "file_path", "one live entry for "+d.Path, "several")
		}
		live[d.Key()] = true
		if d.IsPositionFile() && a.deep {
			a.checkPositionScope(v, d)
		}
		if !d.IsVector() || d.Referenced == "" {
			continue
		}
		puffins[d.Path]++
		if puffins[d.Path] == 2 {
			a.in(d.Path).about(wholeTable).report("puffin-shared", "", "one live vector, or more", "several")
		}
		data, ok := v.dataFile(d.Referenced)
		if !ok {
			a.inEntry(d).
				report("dv-removed-with-data-file", "referenced_data_file", "a live data file for the vector in "+d.Path, d.Referenced)
			continue
		}
		vectors[d.Referenced]++
		if vectors[d.Referenced] > 1 {
			a.in(d.Referenced).report("dv-one-per-file", "", "one live vector", "a second one, in "+d.Path)
		}
		if a.inScope("dv-applies", d, data) {
			a.checkVectorAgainstFile(d, a.task(v, data))
		}
	}
}

// inScope reports the rule if a position delete does not apply to the data file that it names.
func (a *auditor) inScope(rule string, d, data lake.Tracked) bool {
	switch {
	case !d.SamePartition(data):
		a.inEntry(d).report(rule, "partition", "the spec and partition of "+data.Path, "others for "+d.Path)
	case d.Sequence < data.Sequence:
		a.inEntry(d).
			report(rule, "sequence_number", fmt.Sprintf("at least %d for %s", data.Sequence, d.Path), d.Sequence)
	case d.Referenced != "" && d.Referenced != data.Path:
		a.inEntry(d).report(rule, "referenced_data_file", "null, as "+d.Path+" also names "+data.Path, d.Referenced)
	default:
		return true
	}
	return false
}

func (a *auditor) checkPositionScope(v *view, d lake.Tracked) {
	if paths, err := a.reader.NamedPaths(a.ctx, d); a.ok(err) {
		dangling := len(paths) > 0
		for _, path := range paths {
			if data, ok := v.dataFile(path); ok {
				a.inScope("position-delete-scope", d, data)
				dangling = false
			} else if data, ok := a.meantFile(v, d, path); ok {
				a.in(d.Path).report("position-delete-path-matches", "file_path", data, path)
				dangling = false
			}
		}
		if dangling {
			a.in(d.Path).about(wholeTable).report("position-deletes-dangling", "", "live data files, or none", "none")
		}
	}
}

// uniqueName is the length from which a file's name is taken to hold a UUID, and so to be no other file's.
const uniqueName = 32

// meantFile returns the live data file that a position delete names by another path. Readers compare paths as text.
func (a *auditor) meantFile(v *view, d lake.Tracked, named string) (string, bool) {
	if a.files.get(named).live {
		return "", false
	}
	if v.byName == nil {
		v.byName = map[string][]lake.Tracked{}
		for _, f := range v.Plan().Data {
			v.byName[path.Base(f.Path)] = append(v.byName[path.Base(f.Path)], f)
		}
	}
	for _, f := range v.byName[path.Base(named)] {
		same := len(path.Base(named)) >= uniqueName || store.PathOf(f.Path) == store.PathOf(named)
		if same && d.SamePartition(f) && d.Sequence >= f.Sequence {
			return f.Path, true
		}
	}
	return "", false
}

func (a *auditor) checkVectorAgainstFile(vector lake.Tracked, task lake.Task) {
	a.dataRows[vector.Key()] = task.Rows
	if len(task.PositionFiles) == 0 {
		return
	}
	positions, err := a.reader.Vector(a.ctx, vector.Entry)
	if !a.ok(err) {
		return
	}
	older, err := a.reader.PositionsIn(a.ctx, task.PositionFiles, task.Path)
	if !a.ok(err) || older.IsEmpty() {
		return
	}
	a.in(task.Path).
		about(wholeTable).
		report("position-deletes-superseded", "", "a vector, alone or not", "position deletes beside it")
	a.checkKept("dv-merges-position-deletes", task.Path, older, positions)
}

// checkKept reports the rule if positions that were deleted from a data file no longer are.
func (a *auditor) checkKept(rule, dataFile string, before, now *roaring64.Bitmap) {
	if kept, all := before.AndCardinality(now), before.GetCardinality(); kept < all {
		a.in(dataFile).
			report(rule, "", prose.Count(int64(all), "deleted row")+" to stay deleted", fmt.Sprint(all-kept, " visible again"))
	}
}

func (a *auditor) checkRangesDisjoint(plan *lake.Plan) {
	files := make([]*lake.Tracked, 0, len(plan.Data))
	for i := range plan.Data {
		if f := &plan.Data[i]; f.FirstRowID.Set && f.Rows > 0 {
			files = append(files, f)
		}
	}
	slices.SortStableFunc(
		files,
		func(x, y *lake.Tracked) int { return cmp.Compare(x.FirstRowID.Value, y.FirstRowID.Value) },
	)
	for i := 1; i < len(files); i++ {
		previous, f := files[i-1], files[i]
		if end := previous.FirstRowID.Value + previous.Rows; f.FirstRowID.Value < end && f.Path != previous.Path {
			a.in(f.Path).
				about(wholeTable).
				report("row-id-ranges-disjoint", "first_row_id", fmt.Sprintf("at least %d, where the range of %s ends", end, previous.Path), f.FirstRowID)
			return
		}
	}
}

// checkSummary has the table as its subject, since each writer adds to the totals that it found.
func (a *auditor) checkSummary(v *view) {
	plan, rows := v.Plan(), int64(0)
	for _, f := range plan.Data {
		rows += f.Rows
	}
	for key, actual := range map[string]int64{"total-records": rows, "total-data-files": int64(len(plan.Data)), "total-delete-files": int64(len(plan.Deletes))} {
		if recorded, ok := v.Snapshot.Summary[key]; ok {
			expect(a.inMetadata(wholeTable), "summary-counters", key, strconv.FormatInt(actual, 10), recorded)
		}
	}
}

func (a *auditor) checkRowIDsUnique(v *view) {
	seen, repeated := roaring64.New(), roaring64.New()
	for i, f := range v.Plan().Data {
		if !f.FirstRowID.Set || v.repeated[i] || a.stopped() {
			continue
		}
		a.ok(a.reader.Sums(a.ctx, a.task(v, f), lake.View{}, nil, func(r *lake.Record) error {
			id := uint64(r.ID.Value)
			if r.Hidden != lake.Visible {
				return nil
			}
			if seen.Contains(id) {
				repeated.Add(id)
				a.in(f.Path).
					about(wholeTable).
					report("row-id-unique", "_row_id", "each id once", fmt.Sprint("a second row with id ", r.ID))
			}
			seen.Add(id)
			return nil
		}))
	}
	// The finding above is the same for any repeated id, so an old one that was acknowledged would hide the new.
	for file, stray := range a.strayIDs {
		stray.And(repeated)
		if a.exhaustive && !stray.IsEmpty() {
			a.in(file).report("row-id-unique", "_row_id", "no id that another row has", stray.Minimum())
		}
	}
}
