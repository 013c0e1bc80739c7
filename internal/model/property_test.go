package model_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/vocab"
)

// generator makes operations that make sense on a table, though the format may forbid them.
// Its few values and names collide often, and include numbers whose text sorts in another order.
type generator struct {
	*rand.Rand
	naive
}

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g generator) number() table.Value { return text(pick(g, -10, -2, 0, 2, 9, 10)) }

func (g generator) value() table.Value {
	return pick(g, g.number(), g.number(), g.number(), table.Value{})
}

func column(f field) table.Column { return table.Column{Name: f.name, Type: table.Type{Kind: f.kind}} }

func path(f field) table.Field { return table.Field{Path: []string{f.name}, Type: column(f).Type} }

func (g generator) where(schema []field) (where table.Predicate) {
	for range pick(g, 0, 1, 1, 1, 1, 2, 2) {
		c := table.Condition{Field: path(pick(g, schema...)), Values: []table.Value{g.number()}}
		c.Is = pick(
			g, table.Eq, table.Ne, table.Lt, table.Le, table.Gt, table.Ge, table.In, table.IsNull, table.NotNull,
		)
		switch c.Is {
		case table.In:
			c.Values = append(c.Values, g.number())
		case table.IsNull, table.NotNull:
			c.Values = nil
		}
		where = append(where, c)
	}
	return where
}

func (g generator) rows(width, count int) []table.Row {
	rows := make([]table.Row, count)
	for i := range rows {
		for range width {
			rows[i] = append(rows[i], g.value())
		}
	}
	return rows
}

// op returns false if it drew an operation that makes no sense now.
func (g generator) op() (table.Op, bool) {
	publish := pick(g, table.FastForward, table.FastForward, table.CherryPick) // which seldom make sense
	op := table.Op{Kind: pick(g, table.Insert, pick(g, vocab.Operations...), pick(g, vocab.Operations...), publish)}
	f, name := pick(g, g.schema...), pick(g, "a", "b", "c", "d")
	if vocab.Is(op.Kind, vocab.RowLevel) || op.Kind == table.Insert || op.Kind == table.Overwrite {
		op.Branch = pick(g, slices.Sorted(maps.Keys(g.refs))...)
	}
	switch op.Kind {
	case table.Create:
		return op, false
	case table.Insert:
		for _, i := range g.Perm(len(g.schema))[g.IntN(min(2, len(g.schema))):] {
			op.Columns = append(op.Columns, column(g.schema[i]))
		}
		op.Rows = g.rows(len(op.Columns), 1+g.IntN(3))
	case table.Delete, table.Update:
		op.Where, op.Set = g.where(g.schema), []table.Assignment{{Column: column(f), Value: g.value()}}
	case table.Merge:
		for _, f := range g.schema {
			op.Columns = append(op.Columns, column(f))
		}
		op.Key, op.Rows = []table.Field{path(f)}, g.rows(len(g.schema), 2)
		first, second := op.Rows[0][indexOf(g.schema, f.name)], op.Rows[1][indexOf(g.schema, f.name)]
		return op, first != second && !first.IsNull() && !second.IsNull()
	case table.Overwrite, table.Replace, table.AddFiles:
		for _, f := range g.schema {
			op.Columns = append(op.Columns, column(f))
		}
		op.Rows = g.rows(len(g.schema), 2)
	case table.Tag:
		op.Name = "tag-" + name
		_, exists := g.marks[op.Name]
		return op, !exists
	case table.FastForward, table.CherryPick:
		op.Name = slices.Max(slices.Collect(maps.Keys(g.refs)))
	case table.EqualityDelete:
		op.Key, op.Rows = []table.Field{path(f)}, g.rows(1, 2)
	case table.Upgrade:
		op.FormatVersion = 1 + g.IntN(3)
	case table.AddColumn:
		op.Column = table.Column{Name: name, Type: table.Type{Kind: table.Int}, Required: g.IntN(4) == 0}
		op.Column.Default = pick(g, g.number(), table.Value{})
		return op, indexOf(g.schema, name) < 0
	case table.DropColumn:
		op.Column = column(f)
		return op, len(g.schema) > 1
	case table.RenameColumn:
		op.Column, op.Name = column(f), name
		return op, indexOf(g.schema, name) < 0
	case table.WidenColumn:
		op.Column = table.Column{Name: f.name, Type: table.Type{Kind: pick(g, table.Int, table.Long)}}
	case table.SetDefault:
		op.Column = table.Column{Name: f.name, Default: g.value()}
		return op, g.version >= 3
	case table.Branch:
		op.Name = "branch-" + name
		_, exists := g.refs[op.Name]
		return op, !exists
	case table.Rollback:
		op.Name = "mark-" + name
		_, exists := g.marks[op.Name]
		return op, exists
	}
	return op, true
}

// agree compares main, each branch and each mark, whole and through a random filter.
func agree(g generator, in initials, m *model.Table) error {
	marks, branches := m.Refs()
	names := slices.Concat([]string{""}, branches, marks)
	want := slices.Concat(slices.Sorted(maps.Keys(g.refs)), slices.Sorted(maps.Keys(g.marks)))
	if !slices.Equal(names, want) || m.Version != g.version {
		return fmt.Errorf("the model is v%d with %q, and should be v%d with %q", m.Version, names, g.version, want)
	}
	for _, name := range names {
		view, err := m.At(name)
		if err != nil {
			return err
		}
		s := g.at(name)
		sameColumn := func(c table.Column, f field) bool { return c.Name == f.name && c.Type.Kind == f.kind }
		if !slices.EqualFunc(view.Columns, s.schema, sameColumn) {
			return fmt.Errorf("at %q the columns are %v, and should be %v", name, view.Columns, s.schema)
		}
		for _, where := range []table.Predicate{nil, g.where(s.schema)} {
			rows, err := model.Select(view.Columns, view.Rows, table.Query{Columns: view.Columns, Where: where})
			var got []string
			for _, row := range rows {
				got = append(got, row.String())
			}
			slices.Sort(got)
			if want := in.read(s, where); err != nil || !slices.Equal(got, want) {
				return fmt.Errorf("at %q where %v: got %v (%v), want %v", name, where, got, err, want)
			}
		}
	}
	return nil
}

func TestRandomHistoriesAgreeWithANaiveTable(t *testing.T) {
	allowed, forbidden := map[table.OpKind]int{}, map[table.OpKind]int{}
	for seed := range uint64(300) {
		schema := []field{{1, "a", table.Int, false, null}, {2, "b", table.Int, false, null}}
		in := initials{1: null, 2: null}
		g := generator{rand.New(rand.NewPCG(seed, 0)), naive{
			version: 1 + int(seed%3), lastID: 2, schema: schema,
			refs: map[string][]entry{"": nil}, marks: map[string]snapshot{}, inserted: map[string][]entry{},
		}}
		m := model.Existing(g.version, []table.Column{column(schema[0]), column(schema[1])}, nil, nil)
		for step := range 60 {
			if name := "mark-" + pick(g, "a", "b", "c", "d"); g.IntN(5) == 0 {
				m, g.marks[name] = m.Mark(name), g.at("")
			}
			op, ok := g.op()
			if !ok {
				continue
			}
			next, err := m.Apply(op)
			if err != nil && vocab.Is(op.Kind, vocab.Publishes) {
				continue // the naive table keeps no history, so the examples say when a branch can be published
			}
			nextNaive, lawful := g.apply(in, op)
			if (err == nil) != lawful || errors.As(err, new(*model.Forbidden)) == lawful {
				t.Fatalf("seed %d, step %d, %+v: lawful is %t, and the model says %v", seed, step, op, lawful, err)
			}
			// Cases share their states, so Apply must leave the earlier one as it was.
			if err := agree(g, in, m); err != nil {
				t.Fatalf("seed %d, step %d, %+v changed the earlier state: %v", seed, step, op, err)
			}
			if !lawful {
				forbidden[op.Kind]++
				continue
			}
			allowed[op.Kind]++
			m, g.naive = next, nextNaive
			if err := agree(g, in, m); err != nil {
				t.Fatalf("seed %d, step %d, after %+v: %v", seed, step, op, err)
			}
		}
	}
	for _, kind := range vocab.Operations {
		if kind != table.Create && allowed[kind] < 20 {
			t.Errorf("only %d steps were a lawful %s", allowed[kind], kind)
		}
	}
	if len(forbidden) < 7 {
		t.Errorf("too few kinds of step were forbidden: %v", forbidden)
	}
}
