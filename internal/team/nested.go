package team

import (
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/values"
	"github.com/icetrial/icetrial/internal/vocab"
)

// nestedForms change a field inside a struct, and inside a struct that lies in a list or a map.
func nestedForms(kind table.OpKind) (forms []form) {
	for _, container := range []table.Kind{table.Struct, table.List, table.Map} {
		name := "inside-" + string(container)
		change := func(d *draft) []scenario.Step { return writes(d.nestedChange(kind, container)...) }
		forms = append(forms, choice(name, change))
		if kind != table.AddColumn {
			continue
		}
		f := choice(name+"-default", func(d *draft) []scenario.Step {
			steps := change(d)
			for i := range steps {
				steps[i].Control = new(steps[i].Op)
				steps[i].Op.Column.Default = values.Sample(steps[i].Op.Column.Type, 7)
			}
			return steps
		})
		f.needs, f.leaves = []string{vocab.DefaultValues}, []string{vocab.DefaultValues}
		forms = append(forms, f)
	}
	return forms
}

// nestedChange returns the first change that the table allows in a column of the given kind, or none.
func (d *draft) nestedChange(kind table.OpKind, container table.Kind) []table.Op {
	var candidates []table.Op
	var collect func(path []string, t table.Type)
	collect = func(path []string, t table.Type) {
		for _, field := range t.Fields {
			op := table.Op{Kind: kind, Within: path, Column: field}
			switch kind {
			case table.AddColumn:
				op.Column = d.newColumn(table.Type{Kind: table.Int})
			case table.RenameColumn:
				op.Name = field.Name + "_renamed"
			case table.WidenColumn:
				op.Column.Type = table.Type{Kind: table.Long}
				if field.Type.Kind == table.Float {
					op.Column.Type.Kind = table.Double
				}
			}
			candidates = append(candidates, op)
			collect(append(slices.Clip(path), field.Name), field.Type)
		}
	}
	for _, c := range d.model.Columns {
		if c.Type.Kind == container && !d.key.has(c.Name) {
			collect([]string{c.Name}, c.Type)
		}
	}
	for _, op := range candidates {
		if _, err := d.model.Apply(op); err == nil {
			return []table.Op{op}
		}
	}
	return nil
}
