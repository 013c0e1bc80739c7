package team

import (
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/values"
	"github.com/icetrial/icetrial/internal/vocab"
)

// types holds one type of each kind.
var types = func() (all []table.Type) {
	for _, name := range values.Types {
		if t, _ := table.ParseType(name); len(all) == 0 || all[len(all)-1].Kind != t.Kind {
			all = append(all, t)
		}
	}
	return all
}()

// needsOf returns the need that a type is, if only v3 has it.
func needsOf(t table.Type) []string {
	return lists.Where(vocab.Needs, func(need string) bool { return t.Has(vocab.KindsOf(need)...) })
}

// schemaForms has each type, default, promotion and partitioning that an operation can bring.
func schemaForms(kind table.OpKind) []form {
	sorts := func(d *draft, c table.Column) bool {
		return slices.ContainsFunc(d.model.SortBy, func(f table.SortField) bool { return f.Column == c.Name })
	}
	// unused finds a column that nothing else rests on.
	unused := func(d *draft, c table.Column) bool {
		return !d.key.has(c.Name) && !d.everPartitioned(c.Name) && !sorts(d, c)
	}
	isKey := func(d *draft, c table.Column) bool { return d.key.has(c.Name) }
	switch kind {
	case table.AddColumn:
		return append(addForms(), nestedForms(kind)...)
	case table.DropColumn:
		drop := func(c table.Column) table.Op { return table.Op{Kind: kind, Column: c} }
		// An equality delete that is keyed on a column still applies once the column is gone.
		key := choice("drops-key", onColumn(func(d *draft, c table.Column) bool {
			return isKey(d, c) && !d.everPartitioned(c.Name) && len(d.model.Columns) > 1 && d.model.SortBy == nil &&
				d.Features.Has(vocab.EqualityDeletes)
		}, drop))
		// Older files keep the partition that it gave them.
		former := choice("drops-former-partition-source", onColumn(func(d *draft, c table.Column) bool {
			return !isKey(d, c) && !sorts(d, c) && d.everPartitioned(c.Name) && !partitions(d.model, c.Name)
		}, drop))
		// This takes the schema back to an earlier one.
		added := common("added-column", onColumn(func(d *draft, c table.Column) bool {
			return unused(d, c) && strings.HasPrefix(c.Name, addedPrefix)
		}, drop))
		return append([]form{common("unused-column", onColumn(unused, drop)), added, key, former}, nestedForms(kind)...)
	case table.RenameColumn:
		rename := func(c table.Column) table.Op { return table.Op{Kind: kind, Column: c, Name: c.Name + "_renamed"} }
		source := func(d *draft, c table.Column) bool { return partitions(d.model, c.Name) }
		return append([]form{
			common("unused-column", onColumn(unused, rename)),
			choice("renames-key", onColumn(isKey, rename)),
			choice("renames-partition-source", onColumn(source, rename)),
		}, nestedForms(kind)...)
	case table.WidenColumn:
		return append(widenForms(), nestedForms(kind)...)
	case table.SetDefault:
		return setDefaultForms()
	}
	return repartitionForms()
}

// onColumn plans a change to the last column that passes a test. A large table's window needs its key as it is.
func onColumn(is func(*draft, table.Column) bool, op func(table.Column) table.Op) planner {
	return func(d *draft) []scenario.Step {
		for _, c := range slices.Backward(d.model.Columns) {
			if is(d, c) && (!d.Large() || !d.key.has(c.Name)) {
				return writes(op(c))
			}
		}
		return nil
	}
}

func (d *draft) everPartitioned(column string) bool {
	for _, spec := range d.stored.Specs {
		for _, f := range spec.Fields {
			if source, _ := d.stored.FindField(f.Source()); source.Name == column {
				return true
			}
		}
	}
	return partitions(d.model, column)
}

func ofKind(kind table.Kind) func(*draft, table.Column) bool {
	return func(_ *draft, c table.Column) bool { return c.Type.Kind == kind }
}

const addedPrefix = "icetrial_"

func (d *draft) newColumn(t table.Type) table.Column {
	return table.Column{Name: fmt.Sprint(addedPrefix, len(d.stored.Schemas)), Type: t}
}

func addForms() []form {
	add := func(t table.Type, value table.Value) planner {
		return func(d *draft) []scenario.Step {
			column := d.newColumn(t)
			step := scenario.Step{Op: table.Op{Kind: table.AddColumn, Column: column}}
			if !value.IsNull() {
				// The same column with no default shows whether the type alone fails today.
				step.Control = new(step.Op)
				step.Op.Column.Default = value
			}
			return []scenario.Step{step}
		}
	}
	var forms []form
	for _, t := range types {
		f := choice(string(t.Kind)+"-column", add(t, table.Value{}))
		if f.needs, f.adds = needsOf(t), []table.Kind{t.Kind}; t.Kind == table.Int {
			f.choice, f.Breadth = false, Common
			forms = slices.Insert(forms, 0, f)
		} else {
			forms = append(forms, f)
		}
		withDefault := func(name string, value table.Value) {
			f := choice(name, add(t, value))
			f.needs, f.adds = append(needsOf(t), vocab.DefaultValues), []table.Kind{t.Kind}
			f.leaves = []string{vocab.DefaultValues}
			forms = append(forms, f)
		}
		if scenario.Comparable(t) {
			withDefault(string(t.Kind)+"-default", values.Sample(t, 7))
		}
		// The metadata holds a default in JSON, whose numbers many libraries read as doubles.
		if t.Kind == table.Long {
			withDefault("large-long-default", table.Text("9007199254740993"))
		}
	}
	return forms
}

func setDefaultForms() (forms []form) {
	set := func(is func(*draft, table.Column) bool) planner {
		return func(d *draft) (steps []scenario.Step) {
			for _, step := range onColumn(is, func(c table.Column) table.Op {
				return table.Op{Kind: table.SetDefault, Column: c}
			})(d) {
				t := step.Op.Column.Type
				edges := values.Edges(t)
				edge := edges[len(edges)-1]
				// The edge comes twice, since a migration that is run again sets the default that a column has.
				for _, value := range []table.Value{edge, edge, values.Sample(t, 8+len(d.stored.Schemas))} {
					step.Op.Column.Default, step.Control = value, &table.Op{}
					steps = append(steps, step)
				}
			}
			return steps
		}
	}
	for _, t := range types {
		if scenario.Comparable(t) {
			f := choice(string(t.Kind)+"-default", set(ofKind(t.Kind)))
			f.needs, f.leaves = []string{vocab.DefaultValues}, []string{vocab.DefaultValues}
			forms = append(forms, f)
		}
	}
	return forms
}

// promotions is what a widening that only v3 has needs. No inventory can list it, so a failure is always a condition.
const promotions = "promotions"

func widenForms() (forms []form) {
	for _, from := range types {
		for _, name := range values.Promotions[from.Kind] {
			to, _ := table.ParseType(name) // a test parses each
			fits := func(d *draft, c table.Column) bool {
				return c.Type.Kind == from.Kind && c.Type.Precision < 38 &&
					(from.Kind != table.Date || !d.everPartitioned(c.Name))
			}
			widen := func(c table.Column) table.Op {
				wider := to
				if to.Kind == table.Decimal {
					wider.Precision, wider.Scale = min(c.Type.Precision+10, 38), c.Type.Scale
				}
				return table.Op{Kind: table.WidenColumn, Column: table.Column{Name: c.Name, Type: wider}}
			}
			f := choice("widens-"+string(from.Kind)+"-to-"+string(to.Kind), onColumn(fits, widen))
			if from.Kind == table.Date || from.Kind == table.Unknown {
				f.needs = []string{promotions}
			}
			if from.Kind == table.Date {
				f.leaves = []string{vocab.PromotedDates}
			}
			if len(forms) == 0 || forms[len(forms)-1].name != f.name {
				forms = append(forms, f)
			}
		}
	}
	return forms
}

func repartitionForms() []form {
	forms := []form{common("one-field", func(d *draft) []scenario.Step {
		op := table.Op{Kind: table.Repartition}
		switch spec := d.model.PartitionBy; {
		case len(spec) > 0:
			op.PartitionBy = spec[:len(spec)-1]
		case len(d.key.fields) > 0 && scenario.Partitions("bucket", d.key.fields[0].Type):
			op.PartitionBy = []table.PartitionField{{Column: d.key.fields[0].Path[0], Transform: "bucket", Width: 2}}
		default:
			return nil
		}
		return writes(op)
	})}
	for _, t := range types {
		for _, field := range []table.PartitionField{
			{Transform: "identity"}, {Transform: "day"}, {Transform: "bucket", Width: 2}, {Transform: "truncate", Width: 2},
		} {
			if !scenario.Partitions(field.Transform, t) {
				continue
			}
			free := func(d *draft, c table.Column) bool { return c.Type.Kind == t.Kind && !partitions(d.model, c.Name) }
			by := func(c table.Column) table.Op {
				spec := []table.PartitionField{{Column: c.Name, Transform: field.Transform, Width: field.Width}}
				return table.Op{Kind: table.Repartition, PartitionBy: spec}
			}
			forms = append(forms, choice(field.Transform+"-partitions-by-"+string(t.Kind), onColumn(free, by)))
		}
	}
	return forms
}
