package team

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/values"
)

// Where starts the name of each form that filters a kind of column.
const Where = "where-"

// filter is a test of one column, with a row that passes it.
type filter struct {
	column state.Column
	where  table.Predicate
	row    table.Row
}

// A write's filter prunes as a read's does, so writes take only the tests by which whole files go.
func writeTests(c state.Column) []table.Comparison {
	if c.Partitions {
		return []table.Comparison{table.Eq, table.In, table.Lt, table.Ne, table.IsNull}
	}
	return []table.Comparison{table.In, table.IsNull}
}

// neInOr is a test of its own, since an engine adds a test for null to a lone <>, and cannot to one inside an OR.
const neInOr table.Comparison = "ne-in-or"

func readTests(c state.Column) []table.Comparison {
	tests := []table.Comparison{table.Eq, table.In, table.Lt, table.Ge, table.IsNull}
	if c.Partitions {
		tests = append(tests, table.Ne, table.NotNull, table.Or, table.Not, neInOr)
	} else if len(c.Path) > 1 {
		tests = append(tests, table.Ne)
	}
	return tests
}

// filterForms has each kind of test on each kind of column.
func filterForms(
	columns []state.Column, tests func(state.Column) []table.Comparison, plan func(*draft, filter) []scenario.Step,
) (forms []form) {
	for _, c := range columns {
		for _, test := range tests(c) {
			if test != table.IsNull && !scenario.Comparable(c.Type) {
				continue
			}
			f := rare(Where+c.Kind+"-"+string(test), func(d *draft) []scenario.Step {
				if found, possible := d.filter(c, test); possible {
					return plan(d, found)
				}
				return nil
			}).aimed()
			f.Tests, f.Equality, f.Prunes, f.filters = c.Kind, test == table.Eq, c.Partitions, c.Type.Kind
			if len(c.Path) > 1 {
				f.adds = []table.Kind{table.Struct}
			}
			forms = append(forms, f)
		}
	}
	return forms
}

// filter returns a test that a row of the aimed file passes. Its values are the table's own.
func (d *draft) filter(c state.Column, test table.Comparison) (filter, bool) {
	var rows []table.Row
	for _, file := range d.Files {
		rows = append(rows, file.Rows...)
	}
	own, all := d.valuesIn(d.file.Rows, c.Field), d.valuesIn(rows, c.Field)
	for _, condition := range conditions(c, test, own, all) {
		where := table.Predicate{condition}
		judged := slices.DeleteFunc(slices.Clone(rows), func(row table.Row) bool {
			_, err := model.Matches(d.model.Columns, row, where)
			return err != nil
		})
		// The key keeps the filter to the rows that the model holds, and to those on which all engines must agree.
		if d.Large() || len(judged) < len(rows) {
			if judged = d.key.pickable(d.model, judged); len(judged) == 0 {
				continue
			}
			where = append(d.key.where(d.model, judged), condition)
		}
		for _, row := range d.file.Rows {
			if passes, _ := model.Matches(d.model.Columns, row, where); passes {
				return filter{c, where, row}, true
			}
		}
	}
	return filter{}, false
}

// valuesIn returns a field's values that a filter can name, in order.
func (d *draft) valuesIn(rows []table.Row, f table.Field) (found []table.Value) {
	for _, row := range rows {
		v := valueOf(d.model, row, f)
		// No key is an infinity, but a filter may well name one.
		if scenario.Comparable(f.Type) && (nameable(f.Type, v) || strings.HasSuffix(v.String(), "Infinity")) {
			found = append(found, v)
		}
	}
	slices.SortFunc(found, func(a, b table.Value) int { return model.Compare(f.Type, a, b) })
	return slices.Compact(found)
}

// conditions returns the tests to choose from, given the values of the aimed file and those of the whole table.
func conditions(c state.Column, test table.Comparison, own, all []table.Value) (found []table.Condition) {
	is := func(test table.Comparison, values ...table.Value) table.Condition {
		return table.Condition{Field: c.Field, Is: test, Values: values}
	}
	if test == table.IsNull || test == table.NotNull {
		return []table.Condition{is(test)}
	}
	if len(own) == 0 {
		return nil
	}
	least, middle, greatest := own[0], own[len(own)/2], all[len(all)-1]
	switch test {
	case table.Eq:
		return []table.Condition{is(test, least)}
	case table.In:
		// Engines turn a list of one value into an equality.
		listed := slices.Compact([]table.Value{least, middle, own[len(own)-1]})
		if other := values.Sample(c.Type, 6); len(listed) == 1 && !other.IsNull() && other != least {
			listed = append(listed, other)
		}
		return []table.Condition{is(test, listed...)}
	case table.Ge:
		return []table.Condition{is(test, middle)}
	case table.Or:
		return []table.Condition{{Is: test, Of: []table.Predicate{{is(table.Le, least)}, {is(table.IsNull)}}}}
	case neInOr:
		other := cmp.Or(values.Sample(c.Type, 6), least)
		return []table.Condition{{Is: table.Or, Of: []table.Predicate{{is(table.Ne, other)}, {is(table.Eq, least)}}}}
	case table.Not:
		return []table.Condition{{Is: test, Of: []table.Predicate{{is(table.Lt, least)}}}}
	}
	if end, isPeriod := endOfPeriod(c, least); isPeriod && test == table.Lt {
		// An engine may trust the partitions alone for a filter that takes them whole.
		found = append(found, is(test, end))
	}
	return append(found, is(test, greatest), is(test, all[0]))
}

// endOfPeriod returns the first value of the next partition, for a column that is partitioned by time.
func endOfPeriod(c state.Column, v table.Value) (table.Value, bool) {
	at, err := c.Type.Time(v)
	year, month, day := at.UTC().Date()
	end, isPeriod := map[string]time.Time{
		"year": time.Date(year+1, 1, 1, 0, 0, 0, 0, time.UTC), "month": time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC),
		"day": time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC), "hour": at.Truncate(time.Hour).Add(time.Hour),
	}[c.Transform]
	return c.Type.FromTime(end), isPeriod && err == nil && end.Year() <= 9999
}
