package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/values"
)

// nestedTypes put a struct inside each kind of container.
var nestedTypes = []string{
	"struct<k:int,f:float,v:string>",
	"struct<k:int,s:struct<n:decimal(9,2),v:string>>",
	"list<struct<k:int,v:string>>",
	"map<string,struct<k:int,f:float>>",
}

var fieldChanges = []table.OpKind{table.AddColumn, table.DropColumn, table.RenameColumn, table.WidenColumn}

func fieldChangeName(change, column string) string { return change + " in a " + column }

func fieldChangeNames(kinds ...table.Kind) (names []string) {
	for _, change := range fieldChanges {
		for _, kind := range kinds {
			names = append(names, fieldChangeName(string(change), string(kind)))
		}
	}
	return names
}

// fieldsOf returns the fields of a column at any depth, each under its dotted name. A map's key cannot change.
func fieldsOf(c table.Column) (fields []table.Column) {
	for i, field := range c.Type.Fields {
		if c.Type.Kind != table.Map || i > 0 {
			field.Name = c.Name + "." + field.Name
			fields = append(append(fields, field), fieldsOf(field)...)
		}
	}
	return fields
}

// evolveFields changes the fields of one nested column several times, with files from before and after each change.
func (g *generator) evolveFields() {
	add := g.newColumn(oneOf(g.Rand, nestedTypes))
	add.Engine = g.pick(add.Operation, g.now)
	if !g.add(add) {
		return
	}
	g.addStep(string(table.Insert))
	for range 2 + g.IntN(3) {
		c := g.now.Columns[len(g.now.Columns)-1]
		change := g.coverage.rarest(g.Rand, aFieldChange, fieldChangeNames(c.Type.Kind))
		s := Step{Operation: strings.Fields(change)[0]}
		s.Engine = g.pick(s.Operation, g.now)
		if g.changeField(&s, c) && g.add(s) {
			g.addStep(oneOf(g.Rand, []string{"insert", "insert", "update", "compact"}))
		}
	}
}

// changeField draws a change of the schema inside a nested column. It reports false if no field suits it.
func (g *generator) changeField(s *Step, c table.Column) bool {
	operation := table.OpKind(s.Operation)
	fields := slices.DeleteFunc(append(fieldsOf(c), c), func(f table.Column) bool {
		switch operation {
		case table.AddColumn:
			return f.Type.Kind != table.Struct
		case table.WidenColumn:
			return len(values.Promotions[f.Type.Kind]) == 0
		}
		return f.Name == c.Name || strings.HasSuffix(f.Name, ".element") || strings.HasSuffix(f.Name, ".value")
	})
	if len(fields) == 0 || !slices.Contains(fieldChanges, operation) {
		return false
	}
	field := oneOf(g.Rand, fields)
	s.changes, s.Arguments = g.firstName(c), "name: "+quote(field.Name)
	s.features = []feature{{aFieldChange, fieldChangeName(s.Operation, string(c.Type.Kind))}}
	switch operation {
	case table.AddColumn:
		t, name := g.newType(g.now.Version)
		s.Arguments = fmt.Sprintf("name: %s, type: %s", quote(field.Name+"."+g.newName("f")), quote(name))
		if g.now.Version >= 3 && g.like == nil && isOrdered(t) && g.IntN(3) == 0 {
			s.Arguments += ", default: " + g.defaultOf(t)
		}
	case table.RenameColumn:
		s.Arguments += ", to: " + g.newName("r")
	case table.WidenColumn:
		s.Arguments += ", to: " + quote(oneOf(g.Rand, values.Promotions[field.Type.Kind]))
	}
	return true
}

// filtered draws a column to filter on, or a field of a struct, and a value that some row holds there.
func (g *generator) filtered() (table.Column, table.Value) {
	c := oneOf(g.Rand, append(slices.Clip(g.now.Columns), g.key))
	v := g.existing(c)
	for c.Type.Kind == table.Struct && g.IntN(4) > 0 {
		i := g.IntN(len(c.Type.Fields))
		if !v.IsNull() {
			children, _ := c.Type.Split(v) // the value is our own
			v = children[i]
		}
		c = table.Column{Name: c.Name + "." + c.Type.Fields[i].Name, Type: c.Type.Fields[i].Type}
	}
	return c, v
}
