package audit

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/column"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
)

// columnCheck compares the values of one field in one file with what its entry says of them.
type columnCheck struct {
	field               lake.Placed
	lower, upper        table.Value
	within              extent
	partitions          []partitionCheck
	values, nulls, nans int64
	// inside holds the checks of a list's or a map's fields, each at its place among the batch's children.
	inside map[int]*columnCheck
}

type partitionCheck struct {
	field  lake.SpecField
	stored table.Value
}

// checkValues decodes every value of a file, and compares them with the entry's metrics and partition.
func (a *auditor) checkValues(columns []lake.Placed, f lake.Tracked, metrics lake.Metrics) {
	footer, err := a.reader.Footer(a.ctx, f)
	if !a.ok(err) {
		return
	}
	at := a.in(f.Path)
	var fields []lake.Field
	var checks []*columnCheck
	for _, field := range columns {
		_, counted := metrics.Nulls[field.ID]
		// Metrics describe what is stored, not a default that stands in for it.
		if !field.Repeated && (field.Type.Kind != table.Struct || counted) &&
			(footer.Stores(field.ID) || !footer.HasFieldIDs() && field.InitialDefault == nil) {
			fields = append(fields, field.Field)
			checks = append(checks, a.newColumnCheck(f, field, metrics, footer.Stores))
		}
	}
	err = a.reader.Batches(a.ctx, f, fields, func(first int64, _ int, batches []*column.Batch) error {
		for i, batch := range batches {
			checks[i].observe(at, batch, first)
		}
		return nil
	})
	if !a.ok(err) || !footer.HasFieldIDs() {
		return
	}
	for _, c := range checks {
		c.checkCounts(at, metrics)
	}
}

func (a *auditor) newColumnCheck(
	f lake.Tracked, field lake.Placed, metrics lake.Metrics, stores func(id int) bool,
) *columnCheck {
	c := &columnCheck{field: field, inside: map[int]*columnCheck{}}
	for i, child := range field.Inside() {
		if child.Repeated && stores(child.ID) {
			c.inside[i] = a.newColumnCheck(f, child, metrics, stores)
		}
	}
	bound := func(name string, bounds map[int][]byte) table.Value {
		data, ok := bounds[field.ID]
		if _, ordered := orders[field.Type.Kind]; !ok || !ordered {
			return table.Value{}
		}
		value, err := decode.Bound(field.Type, data)
		want := fmt.Sprint("a ", field.Type, " that is not NaN")
		if field.Type.Kind == table.String {
			want = "valid UTF-8"
		}
		if err != nil || isNaN(field.Type, value) || !utf8.ValidString(value.String()) {
			a.in(f.Path).as(Violation).report("metrics-match-rows", name+" of "+field.Path, want, "something else")
			return table.Value{}
		}
		return value
	}
	c.lower, c.upper = bound("lower_bounds", metrics.Lower), bound("upper_bounds", metrics.Upper)
	lower, upper := metrics.Lower[field.ID], metrics.Upper[field.ID]
	if read := extents[field.Type.Kind]; read != nil && len(lower)+len(upper) > 0 {
		err := decode.Guard(func() (err error) {
			c.within, err = read(lower, upper)
			return err
		})
		if err != nil {
			c.within = nil
			a.in(f.Path).as(Violation).
				report("metrics-match-rows", "bounds of "+field.Path, "those of a "+string(field.Type.Kind), "something else")
		}
	}
	if spec := a.table.Spec(f.In.SpecID); spec != nil && f.Content == lake.Data {
		for i, p := range spec.Fields {
			if _, _, known := p.Parse(); !known || p.Source() != field.ID {
				continue
			}
			if stored, err := a.table.PartitionValue(f, i, field.Type); err != nil {
				a.in(f.Path).report("partition-matches-rows", p.Name, "a value of the transform's type", err)
			} else {
				c.partitions = append(c.partitions, partitionCheck{p, stored})
			}
		}
	}
	return c
}

func isNaN(t table.Type, v table.Value) bool {
	return (t.Kind == table.Float || t.Kind == table.Double) && v == table.Text("NaN")
}

// observe takes a batch whose first row has the given position. Its extremes speak for the values between them,
// except under a hash.
func (c *columnCheck) observe(at site, batch *column.Batch, first int64) {
	c.values += int64(batch.Len())
	if batch.Form == column.Nested {
		for _, null := range batch.Null {
			if null {
				c.nulls++
			}
		}
		for i, inside := range c.inside {
			inside.observe(at.as(Violation), batch.Children[i], inside.values)
		}
		return
	}
	spread := batch.Spread()
	c.nulls, c.nans = c.nulls+spread.Nulls, c.nans+spread.NaNs
	hashed := slices.ContainsFunc(c.partitions, func(p partitionCheck) bool {
		return strings.HasPrefix(p.field.Transform, "bucket")
	})
	suspect := slices.ContainsFunc(spread.Extremes, func(i int) bool {
		value := batch.Value(i)
		return c.strayPartition(value) >= 0 || c.beyond(value, c.lower) < 0 || c.beyond(value, c.upper) > 0
	})
	for i := 0; i < batch.Len() && (hashed || suspect || c.within != nil); i++ {
		c.observeOne(at, batch.Value(i), first+int64(i))
	}
}

// strayPartition returns the first of the partitions that a value does not belong to, or -1.
func (c *columnCheck) strayPartition(value table.Value) int {
	return slices.IndexFunc(c.partitions, func(p partitionCheck) bool {
		want, ok := lake.Transform(p.field, c.field.Type, value)
		return ok && want != p.stored
	})
}

// beyond compares a value with a bound. It is 0 where they have no order.
func (c *columnCheck) beyond(value, bound table.Value) int {
	if bound.IsNull() || value.IsNull() || isNaN(c.field.Type, value) {
		return 0
	}
	return orders[c.field.Type.Kind](value.String(), bound.String())
}

func (c *columnCheck) observeOne(at site, value table.Value, position int64) {
	if i := c.strayPartition(value); i >= 0 {
		at.report("partition-matches-rows", c.partitions[i].field.Name, "every row in the entry's partition",
			fmt.Sprint("another at position ", position))
		c.partitions = slices.Delete(c.partitions, i, i+1)
	}
	switch {
	case c.within != nil && !value.IsNull() && !c.within(value.String()):
		at.report("metrics-match-rows", "bounds of "+c.field.Path, "no value outside them",
			fmt.Sprint("one at position ", position))
		c.within = nil
	case signedOrderCovers(c.field.Type, c.lower, value, c.upper):
	case c.beyond(value, c.lower) < 0:
		at.report(
			"metrics-match-rows",
			"lower_bounds of "+c.field.Path, "no value below it", fmt.Sprint("one at position ", position),
		)
		c.lower = table.Value{}
	case c.beyond(value, c.upper) > 0:
		at.report(
			"metrics-match-rows",
			"upper_bounds of "+c.field.Path, "no value above it", fmt.Sprint("one at position ", position),
		)
		c.upper = table.Value{}
	}
}

// checkCounts holds a plain column to its exact counts. Writers count the nulls of nested fields and of variants in
// different ways, so those are held only to what planners prune by, which is "none" and "all".
func (c *columnCheck) checkCounts(at site, metrics lake.Metrics) {
	t, id := c.field.Type, c.field.ID
	plain := c.field.ParentID == 0 && !t.Nested() && t.Kind != table.Variant
	all, hasValues := metrics.Values[id]
	if plain {
		all, hasValues = c.values, true
	}
	check := func(name string, counts map[int]int64, actual int64, exact bool) {
		recorded, ok := counts[id]
		misleads := recorded == 0 && actual > 0 || hasValues && recorded == all && actual < c.values
		if ok && t.Kind != table.Unknown && (exact || misleads) {
			// No planner prunes by what is inside a list or a map.
			expect(
				at.harmIf(misleads && !c.field.Repeated),
				"metrics-match-rows",
				name+" of "+c.field.Path,
				actual,
				recorded,
			)
		}
	}
	if plain {
		check("value_counts", metrics.Values, c.values, true)
	}
	check("null_value_counts", metrics.Nulls, c.nulls, plain)
	check("nan_value_counts", metrics.NaNs, c.nans, true)
	for _, i := range slices.Sorted(maps.Keys(c.inside)) {
		c.inside[i].checkCounts(at, metrics)
	}
}

// orders compares canonical texts.
var orders = map[table.Kind]func(a, b string) int{
	table.Int:           compareIntegers,
	table.Long:          compareIntegers,
	table.Float:         compareFloats,
	table.Double:        compareFloats,
	table.Decimal:       compareDecimals,
	table.Boolean:       strings.Compare,
	table.String:        strings.Compare,
	table.Binary:        strings.Compare,
	table.Fixed:         strings.Compare,
	table.UUID:          strings.Compare,
	table.Time:          strings.Compare,
	table.Date:          compareDates,
	table.Timestamp:     compareDates,
	table.TimestampTz:   compareDates,
	table.TimestampNs:   compareDates,
	table.TimestampTzNs: compareDates,
}

func compareIntegers(a, b string) int {
	x, _ := strconv.ParseInt(a, 10, 64)
	y, _ := strconv.ParseInt(b, 10, 64)
	return cmp.Compare(x, y)
}

func compareFloats(a, b string) int {
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return cmp.Compare(x, y)
}

// compareDecimals relies on both having one scale.
func compareDecimals(a, b string) int {
	var x, y big.Int
	x.SetString(strings.Replace(a, ".", "", 1), 10)
	y.SetString(strings.Replace(b, ".", "", 1), 10)
	return x.Cmp(&y)
}

// compareDates allows for years that are negative or longer than four digits.
func compareDates(a, b string) int {
	i, j := 1+strings.Index(a[1:], "-"), 1+strings.Index(b[1:], "-")
	return cmp.Or(compareIntegers(a[:i], b[:j]), strings.Compare(a[i:], b[j:]))
}
