package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
)

// allows says whether the table's format version can hold a new column.
func (t *Table) allows(column table.Column) error {
	switch {
	case t.Version < 3 && column.Type.NeedsV3():
		return forbid("type %s needs format version 3", column.Type)
	case t.Version < 3 && !column.Default.IsNull():
		return forbid("a column default needs format version 3")
	}
	return nil
}

func (t *Table) changeSchema(op table.Op) (*Table, error) {
	next := *t
	next.Columns, next.identity = slices.Clone(t.Columns), slices.Clone(t.identity)
	if op.Kind == table.RenameColumn || op.Kind == table.DropColumn {
		// Some engines move or remove the properties that name the column, and the format asks for neither.
		named := ".column." + strings.Join(append(slices.Clip(op.Within), op.Column.Name), ".")
		next.Properties = maps.Clone(t.Properties)
		maps.DeleteFunc(next.Properties, func(key, _ string) bool {
			return strings.HasSuffix(key, named) || strings.Contains(key, named+".")
		})
	}
	if len(op.Within) > 0 {
		var err error
		if next.Columns, next.identity, err = next.changeWithin(
			next.Columns, next.identity, op.Within, op,
		); err != nil {
			return nil, err
		}
		return next.withRowsOf(t), t.sparesBase(op)
	}
	sortsBy := slices.IndexFunc(t.SortBy, func(f table.SortField) bool { return f.Column == op.Column.Name })
	if sortsBy >= 0 && op.Kind == table.DropColumn {
		return nil, fmt.Errorf("the table is sorted by column %q", op.Column.Name)
	} else if sortsBy >= 0 && op.Kind == table.RenameColumn {
		next.SortBy = slices.Clone(t.SortBy)
		next.SortBy[sortsBy].Column = op.Name
	}
	c := table.Index(t.Columns, op.Column.Name)
	switch adding := op.Kind == table.AddColumn; {
	case adding && c >= 0:
		return nil, fmt.Errorf("column %q exists already", op.Column.Name)
	case !adding && c < 0:
		return nil, fmt.Errorf("column %q does not exist", op.Column.Name)
	}
	var err error
	switch op.Kind {
	case table.AddColumn:
		err = next.addColumn(op.Column)
	case table.DropColumn:
		err = next.dropColumn(c)
	case table.RenameColumn:
		err = next.renameColumn(c, op.Name)
	case table.WidenColumn:
		err = cmp.Or(t.sparesBase(op), next.widenColumn(c, op.Column.Type))
	case table.SetDefault:
		next.Columns[c].Default = op.Column.Default
	default:
		err = fmt.Errorf("unknown operation %q", op.Kind)
	}
	if err != nil {
		return nil, err
	}
	return next.withRowsOf(t), nil
}

func (t *Table) addColumn(column table.Column) error {
	if column.Required && column.Default.IsNull() {
		return forbid("a required column cannot be added without a default")
	}
	t.lastID++
	t.Columns = append(t.Columns, column)
	t.identity = append(t.identity, identity{id: t.lastID, initial: column.Default, initialType: column.Type})
	return t.allows(column)
}

func (t *Table) dropColumn(c int) error {
	name := t.Columns[c].Name
	if len(t.Columns) == 1 ||
		slices.ContainsFunc(t.PartitionBy, func(p table.PartitionField) bool { return p.Column == name }) {
		return fmt.Errorf("column %q is the only column, or the table is partitioned by it", name)
	}
	t.Columns, t.identity = slices.Delete(t.Columns, c, c+1), slices.Delete(t.identity, c, c+1)
	return nil
}

func (t *Table) renameColumn(c int, name string) error {
	if table.Index(t.Columns, name) >= 0 {
		return fmt.Errorf("column %q exists already", name)
	}
	t.PartitionBy = slices.Clone(t.PartitionBy)
	for i := range t.PartitionBy {
		if t.PartitionBy[i].Column == t.Columns[c].Name {
			t.PartitionBy[i].Column = name
		}
	}
	t.Columns[c].Name = name
	return nil
}

func (t *Table) widenColumn(c int, to table.Type) error {
	from := t.Columns[c].Type
	inV2 := (from.Kind == table.Int && to.Kind == table.Long) ||
		(from.Kind == table.Float && to.Kind == table.Double) ||
		(from.Kind == table.Decimal && to.Kind == table.Decimal && to.Scale == from.Scale && to.Precision > from.Precision)
	inV3 := from.Kind == table.Unknown ||
		(from.Kind == table.Date && (to.Kind == table.Timestamp || to.Kind == table.TimestampNs))
	if !inV2 && (!inV3 || t.Version < 3) {
		return forbid("format version %d cannot widen %s to %s", t.Version, from, to)
	}
	t.Columns[c].Type, t.Columns[c].Default = to, promote(t.Columns[c].Default, from, to)
	return nil
}

// promote re-spells a value whose column was widened.
func promote(v table.Value, from, to table.Type) table.Value {
	switch {
	case v.IsNull() || from.Kind == to.Kind:
	case from.Kind == table.Float:
		f, _ := strconv.ParseFloat(v.String(), 32) // canonical text always parses
		return to.FromFloat(f)
	case from.Kind == table.Date:
		at, _ := from.Time(v)
		return to.FromTime(at)
	}
	return v
}
