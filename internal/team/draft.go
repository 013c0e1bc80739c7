package team

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/values"
)

// draft chooses the rows of one move. The parts of a race share a draft, so that they change different rows.
type draft struct {
	*Table
	// file is the one that the move aims at.
	file state.File
	// picked and added count the rows used so far.
	picked, added int
}

func (d *draft) steps(m Move) []scenario.Step {
	steps := m.plan(d)
	for i := range steps {
		steps[i].Operation = cmp.Or(steps[i].Operation, string(steps[i].Op.Kind))
		// A stream's move holds the steps of others.
		if steps[i].Engines == nil {
			steps[i].Engines = []string{m.Engine}
		}
	}
	return steps
}

func writes(ops ...table.Op) (steps []scenario.Step) {
	for _, op := range ops {
		steps = append(steps, scenario.Step{Op: op})
	}
	return steps
}

// newRows is how many rows an insert adds: enough for its file to take several deletes.
const newRows = 6

// someRows picks the file's last row, where a miscounted position shows, and others too if it has many.
func (d *draft) someRows() []table.Row {
	rows := d.key.pickable(d.model, d.file.Rows)
	if d.picked++; d.picked > len(rows) {
		return nil
	}
	last := rows[len(rows)-d.picked]
	if d.picked > 1 || len(rows) < newRows {
		return []table.Row{last}
	}
	picked := []table.Row{rows[0], last}
	// An engine may share rows out among its tasks by chance, so two could well stay together.
	for i := 2; i < 2*newRows-2 && len(rows) >= 2*newRows; i += 2 {
		picked = append(picked, rows[i])
	}
	return picked
}

// rowsOfSeveralFiles picks a row of the file, and one of each of many others that keep a row. Their positions differ,
// so that it shows if an engine takes one file's deletes for another's.
func (d *draft) rowsOfSeveralFiles() []table.Row {
	const most = 24
	rows := d.key.pickable(d.model, d.file.Rows)
	if len(rows) == 0 {
		return nil
	}
	picked := rows[len(rows)-1:]
	for some := range slices.Chunk(d.Files, 1+(len(d.Files)-1)/most) {
		if rows := d.key.pickable(d.model, some[0].Rows); len(rows) > 1 && !slices.Equal(rows[len(rows)-1], picked[0]) {
			picked = d.key.pickable(d.model, append(slices.Clip(picked), rows[(len(picked)-1)%len(rows)]))
		}
	}
	if len(picked) < 2 {
		return nil
	}
	return picked
}

// dropFile changes every row of the file. It names them by a range that covers the file's bounds, and so its deleted
// rows too, since an engine can tell only from those that the whole file goes.
func (d *draft) dropFile(kind table.OpKind) []scenario.Step {
	rows := d.key.pickable(d.model, d.file.Rows)
	if !d.file.Whole || len(rows) == 0 {
		return nil
	}
	first := d.key.fields[0]
	if kind == table.Merge || first.Type.Has(table.Double, table.UUID) {
		return d.change(kind, rows)
	}
	keys := d.valuesIn(slices.Concat(rows, d.file.Deleted), first)
	return d.changeWhere(kind, table.Predicate{
		{Field: first, Is: table.Ge, Values: keys[:1]}, {Field: first, Is: table.Le, Values: keys[len(keys)-1:]},
	}, rows[0])
}

// madeUp returns rows that the table does not have. They are like a row of the file, so they lie in its partition.
func (d *draft) madeUp(n int) []table.Row { return d.madeUpLike(d.file, n) }

func (d *draft) madeUpLike(file state.File, n int) (rows []table.Row) {
	columns, like := d.model.Columns, make(table.Row, len(d.model.Columns))
	if len(file.Rows) > 0 {
		copy(like, file.Rows[0])
	}
	for c, column := range columns {
		if like[c].IsNull() {
			like[c] = values.Sample(column.Type, 1)
		}
	}
	if len(d.key.fields) == 0 {
		return slices.Repeat([]table.Row{like}, n)
	}
	first := table.Index(columns, d.key.fields[0].Path[0])
	fresh := slices.DeleteFunc(slices.Clone(d.key.fresh), func(v table.Value) bool {
		return slices.ContainsFunc(d.model.Rows, func(row table.Row) bool { return row[first] == v })
	})
	if d.added += n; d.added > len(fresh) {
		return nil
	}
	for _, v := range fresh[d.added-n : d.added] {
		rows = append(rows, with(like, first, v))
	}
	return rows
}

func with(row table.Row, c int, v table.Value) table.Row {
	row = slices.Clone(row)
	row[c] = v
	return row
}

// newValue is what an update assigns. It differs from one commit to the next, so that no update leaves a row as it was.
func (d *draft) newValue() table.Assignment {
	column := d.key.otherColumn(d.model)
	if rows := d.madeUp(1); d.key.has(column.Name) && rows != nil {
		return table.Assignment{Column: column, Value: rows[0][table.Index(d.model.Columns, column.Name)]}
	}
	return table.Assignment{Column: column, Value: values.Sample(column.Type, 2+len(d.marks)+d.picked)}
}

// changed returns the rows with a new value outside the key, if the table has such a column.
func (d *draft) changed(rows []table.Row) (changed []table.Row) {
	set := d.newValue()
	for _, row := range rows {
		if !d.key.has(set.Column.Name) {
			row = with(row, table.Index(d.model.Columns, set.Column.Name), set.Value)
		}
		changed = append(changed, row)
	}
	return changed
}

// load returns the step of an operation that brings whole rows.
func (d *draft) load(kind table.OpKind, rows []table.Row) []scenario.Step {
	if len(rows) == 0 {
		return nil
	}
	op := table.Op{Kind: kind, Columns: d.model.Columns, Rows: rows}
	if kind == table.Merge {
		if op.Key, op.Rows = d.key.fields, d.key.pickable(d.model, rows); len(op.Rows) == 0 {
			return nil
		}
	}
	return writes(op)
}

func (d *draft) insert(rows []table.Row) []scenario.Step { return d.load(table.Insert, rows) }

// change returns the step of an operation that changes the given rows, which it names by their key.
func (d *draft) change(kind table.OpKind, rows []table.Row) []scenario.Step {
	if len(rows) == 0 {
		return nil
	}
	if kind == table.Merge {
		return d.load(kind, slices.Concat(d.changed(rows), d.madeUp(3)))
	}
	return d.changeWhere(kind, d.key.where(d.model, rows), rows[0])
}

// changeWhere returns the step of a delete, an update or an overwrite. The filter must match the row.
func (d *draft) changeWhere(kind table.OpKind, where table.Predicate, row table.Row) []scenario.Step {
	op := table.Op{Kind: kind, Where: where}
	switch {
	case kind == table.Overwrite:
		// A row that came back as it was would look like one that the engine moved, and gave another id.
		candidates := d.changed([]table.Row{row})
		if fresh := d.madeUp(1); fresh != nil && len(d.key.fields) > 0 {
			first := table.Index(d.model.Columns, d.key.fields[0].Path[0])
			candidates = append(candidates, with(row, first, fresh[0][first]))
		}
		at := slices.IndexFunc(candidates, func(other table.Row) bool {
			matches, _ := model.Matches(d.model.Columns, other, where)
			return matches && !slices.Equal(other, row)
		})
		op.Columns, op.Rows = d.model.Columns, []table.Row{row}
		if at >= 0 {
			op.Rows = candidates[at : at+1]
		}
	case kind == table.Update && len(d.key.fields) == 0:
		return nil
	case kind == table.Update:
		op.Set = []table.Assignment{d.newValue()}
	}
	return writes(op)
}

// split is a number of bytes for each task that cuts the largest file in several, and makes few tasks in all.
func (d *draft) split() string {
	var largest, all int64
	for _, f := range d.Files {
		largest, all = max(largest, f.Size), all+f.Size
	}
	return strconv.FormatInt(max(largest/8, all/64, 256), 10)
}
