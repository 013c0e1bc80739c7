package team

import (
	"cmp"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/values"
)

// key is the columns by which statements pick rows. The table need have no true key: a filter may match several rows,
// and the model then changes them all.
type key struct {
	// fields is empty if no column can pick a row. Made-up rows differ in the first.
	fields []table.Field
	// fresh holds values that the first did not have when the search began.
	fresh []table.Value
}

// keyKinds are the types that every engine compares alike, the plainest first.
var keyKinds = []table.Kind{
	table.Long, table.Int, table.String, table.Decimal, table.Date, table.Timestamp, table.TimestampTz, table.UUID,
	table.Double,
}

// freshValues is more than one history adds.
const freshValues = 64

// chooseKey takes the best column, and up to two more while they tell more rows apart.
func chooseKey(m *model.Table) key {
	usable := keyColumns(m, m.Rows)
	if len(usable) == 0 {
		return key{}
	}
	chosen := usable[:1]
	for _, c := range usable[1:] {
		more := append(slices.Clip(chosen), c)
		if len(chosen) < 3 && distinct(m.Rows, more) > distinct(m.Rows, chosen) {
			chosen = more
		}
	}
	return newKey(m, chosen, m.Rows)
}

func newKey(m *model.Table, columns []int, rows []table.Row) key {
	k := key{fresh: unused(m.Columns[columns[0]].Type, columns[0], rows)}
	for _, c := range columns {
		k.fields = append(k.fields, fieldOf(m.Columns[c]))
	}
	return k
}

// keyColumns returns those by which a statement can pick rows, the best first. Made-up rows that differed in a
// partition's source would each land in a file of their own, so such columns come last.
func keyColumns(m *model.Table, rows []table.Row) (usable []int) {
	ranks := map[int][]int{}
	for c, column := range m.Columns {
		kind := slices.Index(keyKinds, column.Type.Kind)
		if kind >= 0 && len(unused(column.Type, c, rows)) == freshValues {
			usable = append(usable, c)
			inexact := column.Type.Kind == table.Double
			ranks[c] = []int{rank(partitions(m, column.Name)), rank(inexact), -distinct(rows, []int{c}), kind}
		}
	}
	slices.SortStableFunc(usable, func(a, b int) int { return slices.Compare(ranks[a], ranks[b]) })
	return usable
}

func rank(worse bool) int {
	if worse {
		return 1
	}
	return 0
}

func partitions(m *model.Table, column string) bool {
	return slices.ContainsFunc(m.PartitionBy, func(f table.PartitionField) bool { return f.Column == column })
}

func distinct(rows []table.Row, columns []int) int {
	seen := map[string]bool{}
	for _, row := range rows {
		picked := make(table.Row, len(columns))
		for i, c := range columns {
			picked[i] = row[c]
		}
		if !picked[0].IsNull() {
			seen[picked.String()] = true
		}
	}
	return len(seen)
}

// unused returns up to freshValues values that a column does not hold.
func unused(t table.Type, c int, rows []table.Row) (fresh []table.Value) {
	held := make(map[table.Value]bool, len(rows))
	for _, row := range rows {
		held[row[c]] = true
	}
	for n := 1; len(fresh) < freshValues && n <= len(held)+freshValues; n++ {
		if v := values.Sample(t, n); !v.IsNull() && !held[v] {
			fresh = append(fresh, v)
		}
	}
	return fresh
}

// nameable leaves out null, and the numbers that engines compare in different ways.
func nameable(t table.Type, v table.Value) bool {
	inexact := t.Kind == table.Float || t.Kind == table.Double
	return !v.IsNull() &&
		(!inexact || !slices.Contains([]string{"NaN", "0", "-0", "Infinity", "-Infinity"}, v.String()))
}

func valueOf(m *model.Table, row table.Row, f table.Field) table.Value {
	picked, _ := model.Project(m.Columns, row, []table.Field{f}) // the field is the model's own
	return picked[0]
}

// pickable returns the rows that the key can name, each key once.
func (k key) pickable(m *model.Table, rows []table.Row) (picked []table.Row) {
	seen := map[string]bool{}
	for _, row := range rows {
		text, _ := model.Project(m.Columns, row, k.fields)
		unnameable := func(f table.Field) bool { return !nameable(f.Type, valueOf(m, row, f)) }
		if len(k.fields) > 0 && !slices.ContainsFunc(k.fields, unnameable) && !seen[text.String()] {
			seen[text.String()], picked = true, append(picked, row)
		}
	}
	return picked
}

func (k key) where(m *model.Table, rows []table.Row) (where table.Predicate) {
	for _, f := range k.fields {
		c := table.Condition{Field: f, Is: table.Eq}
		for _, row := range rows {
			if v := valueOf(m, row, f); !slices.Contains(c.Values, v) {
				c.Values = append(c.Values, v)
			}
		}
		if len(c.Values) > 1 {
			c.Is = table.In
		}
		where = append(where, c)
	}
	return where
}

func (k key) has(column string) bool {
	return slices.ContainsFunc(k.fields, func(f table.Field) bool { return f.Path[0] == column })
}

// withPartitionSources adds those to a key, since a writer of equality deletes demands them.
func (d *draft) withPartitionSources(key []table.Field) []table.Field {
	for _, c := range d.model.Columns {
		listed := slices.ContainsFunc(key, func(f table.Field) bool { return f.String() == c.Name })
		if partitions(d.model, c.Name) && !listed {
			key = append(slices.Clip(key), fieldOf(c))
		}
	}
	return key
}

func fieldOf(c table.Column) table.Field { return table.Field{Path: []string{c.Name}, Type: c.Type} }

// Matching returns the rows of a large table that pass a filter of lists of values, unless they are too many to hold.
type Matching func(table.Predicate) (rows []table.Row, few bool, err error)

// keysTried bounds the columns that are tried as a key alone, and the threes. Each try reads them from every file.
const keysTried = 3

// window chooses the rows of a large table that a search may change: those of the excerpt, and the made-up ones. The
// model holds every row that a statement about them can match, and only a digest of the rest.
func window(excerpt *model.Table, matching Matching) (key, *model.Table, error) {
	held := func(rows []table.Row, where table.Predicate) *model.Table {
		return model.Existing(excerpt.Version, excerpt.Columns, excerpt.PartitionBy, rows).OnBase("", where)
	}
	var candidates [][]int
	for _, width := range []int{1, 3} {
		all := slices.Collect(slices.Chunk(keyColumns(excerpt, excerpt.Rows), width))
		candidates = append(candidates, all[:min(len(all), keysTried)]...)
	}
	for _, columns := range candidates {
		k := newKey(excerpt, columns, excerpt.Rows)
		rows := k.pickable(excerpt, excerpt.Rows)
		if len(rows) == 0 {
			continue
		}
		where := k.where(excerpt, rows)
		where[0].Is, where[0].Values = table.In, append(where[0].Values, k.fresh...)
		matched, few, err := matching(where)
		if err != nil || few {
			return k, held(matched, where), err
		}
	}
	return key{}, held(nil, nil), nil
}

// otherColumn returns one that an update can change without moving the row. Failing that, it is the key's first.
func (k key) otherColumn(m *model.Table) table.Column {
	others := slices.DeleteFunc(slices.Clone(m.Columns), func(c table.Column) bool {
		return k.has(c.Name) || partitions(m, c.Name) || !slices.Contains(keyKinds, c.Type.Kind)
	})
	if len(others) == 0 {
		return m.Columns[table.Index(m.Columns, k.fields[0].Path[0])]
	}
	return slices.MinFunc(others, func(a, b table.Column) int {
		return cmp.Compare(slices.Index(keyKinds, a.Type.Kind), slices.Index(keyKinds, b.Type.Kind))
	})
}
