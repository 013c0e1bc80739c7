package model

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
)

// Select answers a query over rows of the given columns. It ignores q.Count,
// whose answer is the number of rows.
func Select(columns []table.Column, rows []table.Row, q table.Query) ([]table.Row, error) {
	whole := slices.EqualFunc(columns, q.Columns, func(a, b table.Column) bool { return a.Name == b.Name })
	if whole && len(q.Where) == 0 {
		return rows, nil
	}
	fields := make([]table.Field, len(q.Columns))
	for i, column := range q.Columns {
		fields[i].Path = []string{column.Name}
	}
	var answer []table.Row
	for _, row := range rows {
		hit, err := Matches(columns, row, q.Where)
		if err != nil {
			return nil, err
		}
		if !hit {
			continue
		}
		if row, err = Project(columns, row, fields); err != nil {
			return nil, err
		}
		answer = append(answer, row)
	}
	return answer, nil
}

// Project returns the row's values of the given fields.
func Project(columns []table.Column, row table.Row, fields []table.Field) (table.Row, error) {
	out := make(table.Row, len(fields))
	for i, field := range fields {
		var err error
		if out[i], err = lookUp(columns, row, field.Path); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func lookUp(columns []table.Column, row table.Row, path []string) (table.Value, error) {
	c := table.Index(columns, path[0])
	if c < 0 {
		return table.Value{}, fmt.Errorf("there is no column %q", path[0])
	}
	if len(path) == 1 || row[c].IsNull() {
		return row[c], nil
	}
	children, err := columns[c].Type.Split(row[c])
	if err != nil {
		return table.Value{}, err
	}
	return lookUp(columns[c].Type.Fields, children, path[1:])
}

// Matches reports whether a row passes a predicate. It is an error to ask what
// engines may answer either way: how NaN orders, or whether -0 equals 0.
func Matches(columns []table.Column, row table.Row, where table.Predicate) (bool, error) {
	result, err := evaluate(columns, row, where, unknown)
	return result == yes && err == nil, err
}

// truth is SQL's: AND takes the least of two, OR the greatest, and NOT the negative.
type truth int

const (
	no truth = iota - 1
	unknown
	yes
)

// evaluate stops as soon as the predicate is no truer than enough.
func evaluate(columns []table.Column, row table.Row, where table.Predicate, enough truth) (truth, error) {
	all := yes
	for _, c := range where {
		one, err := evaluateOne(columns, row, c)
		if all = min(all, one); err != nil || all <= enough {
			return all, err
		}
	}
	return all, nil
}

func evaluateOne(columns []table.Column, row table.Row, c table.Condition) (truth, error) {
	if len(c.Of) > 0 {
		some := no
		for _, part := range c.Of {
			one, err := evaluate(columns, row, part, no)
			if err != nil {
				return no, err
			}
			some = max(some, one)
		}
		if c.Is == table.Not {
			return -some, nil
		}
		return some, nil
	}
	value, err := lookUp(columns, row, c.Field.Path)
	if err != nil || value.IsNull() && len(c.Values) > 0 {
		return unknown, err
	}
	if hit, err := passes(value, c); !hit {
		return no, err
	}
	return yes, nil
}

// MinMax returns the one row that answers a query with MinMax, given the rows that Select finds for it.
func MinMax(columns []table.Column, rows []table.Row) ([]table.Row, error) {
	var answer table.Row
	for c, column := range columns {
		var least, greatest table.Value
		for _, row := range rows {
			value := row[c]
			switch {
			case value.IsNull():
				continue
			case column.Type.Has(table.Float, table.Double) && (value.String() == "NaN" || value.String() == "-0"):
				return nil, fmt.Errorf("engines differ on how %s orders, so the extremes of %s cannot be judged",
					value, column.Name)
			}
			if least.IsNull() || compare(column.Type, value.String(), least.String()) < 0 {
				least = value
			}
			if greatest.IsNull() || compare(column.Type, value.String(), greatest.String()) > 0 {
				greatest = value
			}
		}
		answer = append(answer, least, greatest)
	}
	return []table.Row{answer}, nil
}

func passes(value table.Value, c table.Condition) (bool, error) {
	if value.IsNull() {
		return c.Is == table.IsNull, nil
	}
	if c.Is == table.IsNull || c.Is == table.NotNull {
		return c.Is == table.NotNull, nil
	}
	if kind := c.Field.Type.Kind; kind == table.Float || kind == table.Double {
		otherZero := table.Text(map[string]string{"0": "-0", "-0": "0"}[value.String()])
		ordersNaN := value.String() == "NaN" && c.Is != table.Eq && c.Is != table.In
		if slices.Contains(c.Values, otherZero) || ordersNaN {
			return false, fmt.Errorf("engines differ on how %s compares, so %s cannot be judged with %s",
				value, c.Field, c.Is)
		}
	}
	switch c.Is {
	case table.Eq, table.In:
		return slices.Contains(c.Values, value), nil
	case table.Ne:
		return value != c.Values[0], nil
	}
	switch compare(c.Field.Type, value.String(), c.Values[0].String()) {
	case -1:
		return c.Is == table.Lt || c.Is == table.Le, nil
	case 1:
		return c.Is == table.Gt || c.Is == table.Ge, nil
	}
	return c.Is == table.Le || c.Is == table.Ge, nil
}

// Compare orders two values of a type, neither of which is null.
func Compare(t table.Type, a, b table.Value) int { return compare(t, a.String(), b.String()) }

// compare orders canonical texts, which always parse. Those of the types other
// than numbers are spelt so that their bytes sort in order.
func compare(t table.Type, a, b string) int {
	switch t.Kind {
	case table.Int, table.Long:
		x, _ := strconv.ParseInt(a, 10, 64)
		y, _ := strconv.ParseInt(b, 10, 64)
		return cmp.Compare(x, y)
	case table.Float, table.Double:
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		return cmp.Compare(x, y)
	case table.Decimal:
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		return x.Cmp(y)
	}
	return strings.Compare(a, b)
}
