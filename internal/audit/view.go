package audit

import (
	"errors"
	"slices"

	"github.com/icetrial/icetrial/internal/lake"
)

// view is a snapshot's manifests, with its plan made on demand.
type view struct {
	*lake.Contents
	table *lake.Table
	files *fileIndex
	plan  *lake.Plan
	// places holds, by a file's number, its last place among the plan's data files, counted from 1.
	places []int32
	// repeated holds the places, counted from 0, of the data files that come again later.
	repeated map[int]bool
	// byName holds the data files by the last part of their paths.
	byName map[string][]lake.Tracked
}

func (a *auditor) view(s *lake.Snapshot) *view {
	contents, err := a.reader.Contents(a.ctx, s)
	if !a.ok(err) {
		a.encrypted = a.encrypted || errors.Is(err, lake.ErrRowsNotChecked)
		return nil
	}
	return &view{Contents: contents, table: a.table, files: &a.files}
}

func (v *view) Plan() *lake.Plan {
	if v.plan != nil {
		return v.plan
	}
	v.plan, v.repeated = v.table.Plan(v.Contents), map[int]bool{}
	byManifest := v.files.dataNumbers(v.Manifests)
	v.places = make([]int32, len(v.files.stored))
	var place int32
	for _, m := range v.Manifests {
		for _, number := range byManifest[m.Manifest] {
			if earlier := v.places[number]; earlier > 0 {
				v.repeated[int(earlier-1)] = true
			}
			place++
			v.places[number] = place
		}
	}
	return v.plan
}

// keepOnlyDeletes drops the plan's data files, so that two snapshots' are not in memory at once. Tasks can still be
// made.
func (v *view) keepOnlyDeletes() { v.Plan().Data, v.places = nil, nil }

// task returns a live data file with its deletes.
func (a *auditor) task(v *view, f lake.Tracked) lake.Task {
	task, err := a.reader.Task(a.ctx, v.Plan(), f)
	a.ok(err)
	return task
}

// place returns where a data file is in the plan.
func (v *view) place(path string) (int, bool) {
	v.Plan()
	number, known := v.files.numbers[path]
	if !known || int(number) >= len(v.places) || v.places[number] == 0 {
		return 0, false
	}
	return int(v.places[number] - 1), true
}

func (v *view) dataFile(path string) (lake.Tracked, bool) {
	if i, ok := v.place(path); ok {
		return v.plan.Data[i], true
	}
	return lake.Tracked{}, false
}

// dataFiles returns those of some paths that are live data files, in the plan's order.
func (v *view) dataFiles(paths map[string]bool) (files []lake.Tracked) {
	var places []int
	for path := range paths {
		if i, ok := v.place(path); ok {
			places = append(places, i)
		}
	}
	slices.Sort(places)
	for _, i := range places {
		files = append(files, v.plan.Data[i])
	}
	return files
}
