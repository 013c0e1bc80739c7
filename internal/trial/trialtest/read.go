package trialtest

import (
	"context"
	"slices"
	"strconv"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/model"
)

// Read implements harness.Engine.
func (e *Engine) Read(ctx context.Context, t table.Table, q table.Query) ([]table.Row, string, error) {
	if q.MinMax || q.Limit > 0 {
		return nil, "", lack
	}
	s, fault := e.load(t.Name)
	statement := "read " + t.Name
	if fault == CannotRead {
		return nil, "", lack
	}
	if e.errs(fault == RefusesReads) {
		return nil, statement, &harness.Refusal{Message: "cannot read " + t.Name}
	}
	columns, rows, err := e.scan(ctx, s, t.Columns, q, fault)
	if err != nil {
		return nil, statement, &harness.Refusal{Message: err.Error()}
	}
	switch rows, err = model.Select(columns, rows, q); {
	case err != nil:
		return nil, "", lack
	case q.Count:
		rows = []table.Row{{table.Text(strconv.Itoa(len(rows)))}}
	case len(rows) == 0:
	case e.errs(fault == DropsRow):
		rows = rows[1:]
	case e.errs(fault == RepeatsRow):
		rows = append(rows, rows[0])
	case e.errs(fault == BendsValue && len(rows[0]) > 1):
		rows[0][1] = table.Text(rows[0][1].String() + " ")
	}
	return rows, statement, nil
}

// scan goes by the engine's own accounts. Those hold neither lineage nor history, for which it reads the files.
func (e *Engine) scan(
	ctx context.Context, s *stored, columns []table.Column, q table.Query, fault Fault,
) (_ []table.Column, rows []table.Row, err error) {
	isLineage := func(name string) bool { return table.Index(table.LineageColumns(), name) >= 0 }
	lineage := slices.ContainsFunc(q.Columns, func(c table.Column) bool { return isLineage(c.Name) }) ||
		slices.ContainsFunc(q.Where.Fields(), func(f table.Field) bool { return isLineage(f.Path[0]) })
	if e.errs(fault == IgnoresTravel && q.Snapshot != 0) {
		q.Snapshot = 0
	}
	if q.Of != "" {
		rows, err = s.Load().Answer(ctx, q)
		return q.Columns, rows, err
	}
	if lineage || q.Snapshot != 0 {
		columns, err = s.Load().
			Scan(ctx, lake.ScanOptions{Snapshot: q.Snapshot, Lineage: lineage}, func(row table.Row) error {
				rows = append(rows, row)
				return nil
			})
		return columns, rows, err
	}
	for i, f := range s.files {
		if e.errs(
			fault == PrunesFirst && i == 0 && len(q.Where) > 0 ||
				fault == SkipsOldFiles && len(f.rows[0]) < len(columns),
		) {
			continue
		}
		ignored := e.errs(f.vector != nil && (fault == IgnoresVectors || (fault == Miscounts && q.Count)))
		for position, row := range f.rows {
			if ignored || !slices.Contains(f.deleted, uint64(position)) {
				rows = append(rows, padded(row, columns))
			}
		}
	}
	return columns, rows, nil
}

// padded returns a copy of a row, with nulls in the columns that were added since it was written.
func padded(row table.Row, columns []table.Column) table.Row {
	return slices.Concat(row, make(table.Row, len(columns)-len(row)))
}
