package state

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
)

// Column is a column or a struct's field, with all that bears on how engines filter it.
type Column struct {
	table.Field
	// Kind is its type and then its roles, as in date-day-partition or long-widened.
	Kind string
	// Partitions is set if it is the source of a field of the current spec.
	Partitions bool
	HasDefault bool
	// Transform is that field's.
	Transform string
}

// String is equal for columns that are filtered alike.
func (c Column) String() string { return fmt.Sprint(c.Path, c.Type, c.Kind, c.Partitions) }

// ColumnKinds returns the first column of each kind.
func ColumnKinds(t *lake.Table) []Column {
	var columns []Column
	var walk func(fields []lake.Field, parents []string)
	walk = func(fields []lake.Field, parents []string) {
		for _, f := range fields {
			c := describe(t, f, append(slices.Clip(parents), f.Name))
			if !slices.ContainsFunc(columns, func(other Column) bool { return other.Kind == c.Kind }) {
				columns = append(columns, c)
			}
			if f.Type.Kind == table.Struct {
				walk(f.Children, c.Path)
			}
		}
	}
	walk(t.CurrentSchema().Fields, nil)
	return columns
}

func describe(t *lake.Table, f lake.Field, path []string) Column {
	c := Column{Field: table.Field{Path: path, Type: f.Type}, Kind: string(f.Type.Kind)}
	var roles []string
	role := func(name string, holds bool) {
		if holds && !slices.Contains(roles, name) {
			roles, c.Kind = append(roles, name), c.Kind+"-"+name
		}
	}
	role("field", len(path) > 1)
	for _, spec := range t.Specs {
		for _, field := range spec.Fields {
			transform, _, _ := field.Parse()
			sourced := field.Source() == f.ID && transform != "void"
			role(transform, sourced && transform != "identity")
			role("partition", sourced)
			if sourced && spec.ID == t.DefaultSpecID {
				c.Partitions, c.Transform = true, transform
			}
		}
	}
	c.HasDefault = f.InitialDefault != nil || f.WriteDefault != nil
	role("default", c.HasDefault)
	for _, earlier := range t.Schemas {
		was, existed := earlier.Find(f.ID)
		role("added", !existed && !c.HasDefault)
		role("renamed", existed && was.Name != f.Name)
		role("widened", existed && !f.Type.Nested() && was.Type.String() != f.Type.String())
	}
	role("indexed", t.Properties["write.parquet.bloom-filter-enabled.column."+c.Field.String()] == "true")
	return c
}
