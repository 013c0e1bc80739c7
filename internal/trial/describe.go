package trial

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
)

// checkDescription looks at what an operation wrote about the table: its statistics, or a copy at another path.
func (r *Runner) checkDescription(ctx context.Context, a *attempt, after *facts) error {
	w := a.event.Write
	lacks := func(files []lake.Statistics) bool {
		current := after.files.CurrentSnapshotID
		return current != 0 &&
			!slices.ContainsFunc(files, func(s lake.Statistics) bool { return s.SnapshotID == current })
	}
	// A table with no data file has no partition to describe.
	switch kind := a.op.Kind; {
	case kind == table.TableStats && lacks(after.files.Statistics),
		kind == table.PartitionStats && lacks(after.files.PartitionStatistics) && after.counts["data-files"] > 0:
		w.Mismatches = append(w.Mismatches, "the current snapshot has no statistics")
	case kind == table.RewritePath:
		err := r.checkCopy(ctx, a, after)
		if !errors.Is(err, lake.ErrUnreadable) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		w.Unreadable = clip("the copy at the new path: "+err.Error(), maxMessage)
	}
	return nil
}

// withNewPath fills in the prefixes. The old one is the whole bucket, since a fork's files lie in several folders.
func (a *attempt) withNewPath(t table.Table) table.Op {
	a.op.Name = strings.Join(strings.SplitN(t.Location, "/", 4)[:3], "/")
	a.op.Path = t.Location + "/moved-" + uuid.NewString()
	return a.op
}

// checkCopy copies the files that the engine listed, as its user would, and holds the result to the table itself.
func (r *Runner) checkCopy(ctx context.Context, a *attempt, original *facts) error {
	list, err := decode.ReadFile(ctx, r.Site.Store(), a.op.Path+"-staged/file-list")
	if err != nil {
		return err
	}
	pairs := csv.NewReader(bytes.NewReader(list))
	pairs.FieldsPerRecord = 2
	copies, err := pairs.ReadAll()
	for i := 0; i < len(copies) && err == nil; i++ {
		var data []byte
		if data, err = decode.ReadFile(ctx, r.Site.Store(), copies[i][0]); err == nil {
			err = r.Site.Put(ctx, copies[i][1], data)
		}
	}
	if err != nil {
		return err
	}
	moved := *original
	location := a.op.Path + strings.TrimPrefix(original.files.MetadataLocation, a.op.Name)
	if moved.files, err = lake.Load(ctx, r.Site.Store(), location); err != nil {
		return err
	}
	w := a.event.Write
	rows, err := r.contents(ctx, &moved, moved.model)
	if err != nil {
		return err
	} else if rows.digest() != *w.Files {
		w.Mismatches = append(w.Mismatches, "the copy at the new path holds other rows")
	}
	if moved.files.NextRowID != original.files.NextRowID {
		w.Mismatches = append(w.Mismatches, "the copy at the new path has another next-row-id")
	}
	report, err := audit.Commit(ctx, audit.Change{After: moved.files})
	w.NotChecked = cmp.Or(w.NotChecked, clip(strings.Join(report.NotChecked, "; "), maxMessage))
	// Its findings name other files than the table's do, so only their rules can be compared.
	own := slices.DeleteFunc(report.Standing, func(f audit.Finding) bool {
		return slices.ContainsFunc(original.standing, func(had audit.Finding) bool { return had.Rule == f.Rule })
	})
	w.Findings = append(w.Findings, r.findings(own, r.NeedsLineage)...)
	return err
}
