package parquet

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/column"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// cell appends a field's next value, which it reads from the cursors beneath it.
type cell func(*column.Batch)

// projection maps the fields of a schema onto one Parquet file, as the spec's Column Projection section says.
type projection struct {
	fileScan
	decode.Projection
	// flat holds the cursor of each field whose values are stored as a batch holds them, one for each row.
	flat map[int]*cursor
}

func (f *columns) Scan(ctx context.Context, source store.File, want decode.Projection, visit decode.Visitor) error {
	root := f.root
	if want.Mapping != nil && slices.ContainsFunc(root.children, func(c *node) bool { return c.id < 0 }) {
		mappings, err := want.Mapping()
		if err != nil {
			return err
		}
		root = root.mapNames(mappings)
	}
	p := &projection{Projection: want, flat: map[int]*cursor{}}
	cells, flat := make([]cell, len(want.Fields)), make([]*cursor, len(want.Fields))
	batches := make([]*column.Batch, len(want.Fields))
	// With no column to read, one still has to show that the rows are there.
	rows := p.beneath(root, func() {
		for i, field := range want.Fields {
			clear(p.flat)
			cells[i], batches[i] = p.field(field, root, true), column.New(field.Type)
			flat[i] = p.flat[field.ID]
		}
	})
	if p.err != nil {
		return decode.Blame(source.Info().URI, p.err)
	}
	assemble := func(most int) int { return p.assemble(most, rows, cells, flat, batches) }
	return p.run(ctx, source, f, want.Skip, assemble,
		func(first int64, n int) error { return visit(first, n, batches) })
}

// assemble fills the batches with at most so many rows. The values of flat columns stay in their pages,
// so a batch ends where the first of those does.
func (p *projection) assemble(most int, rows group, cells []cell, flat []*cursor, batches []*column.Batch) (n int) {
	var byRow []int
	for i, c := range flat {
		batches[i].Reset()
		if c == nil {
			byRow = append(byRow, i)
		} else if c.expect() {
			most = min(most, c.end-c.at)
		}
	}
	for spent := 0; n < most && spent < column.BatchBytes/bytesPerValue && p.err == nil; n++ {
		p.budget = maxRowValues
		for _, i := range byRow {
			cells[i](batches[i])
		}
		rows.done()
		spent += maxRowValues - p.budget
	}
	for i, c := range flat {
		switch b := batches[i]; {
		case c == nil || p.err != nil:
		case b.Form == column.Word:
			b.Words, b.Null = take(c, n, c.words, b.Words, b.Null)
		default:
			b.Bytes, b.Null = take(c, n, c.blobs, b.Bytes, b.Null)
		}
	}
	return n
}

// field reads f from parent's children or, if deep, from any of its structs.
func (p *projection) field(f decode.Field, parent *node, deep bool) cell {
	n := parent.find(f.ID, deep)
	value, isConstant, err := p.Constant(f, n != nil && !n.mapped, n != nil && n.mapped)
	p.fail(err)
	if isConstant {
		return p.constant(f.Type, value)
	}
	return p.stored(f, n)
}

func (p *projection) constant(t table.Type, v table.Value) cell {
	one := column.New(t)
	p.fail(one.Append(v))
	switch {
	case v.IsNull():
		return (*column.Batch).AppendNull
	case one.Form == column.Word:
		return func(b *column.Batch) { b.AppendWord(one.Words[0]) }
	case one.Form == column.Bytes:
		return func(b *column.Batch) { b.AppendBytes(one.Bytes[0]) }
	}
	return func(b *column.Batch) { p.fail(b.Append(v)) }
}

func (p *projection) stored(f decode.Field, n *node) cell {
	switch kind := f.Type.Kind; {
	case kind == table.Unknown:
		return (*column.Batch).AppendNull
	case kind == table.List || kind == table.Map:
		return p.collection(f, n)
	case n.column >= 0 && kind != table.Struct && kind != table.Variant:
		return p.primitive(f, n)
	case n.column < 0 && kind == table.Struct:
		return p.structure(f, n)
	case n.column < 0 && kind == table.Variant:
		read := p.variant(n)
		return func(b *column.Batch) { p.fail(b.Append(read())) }
	}
	p.fail(fmt.Errorf("column %q is not stored as %s", f.Name, f.Type))
	return nil
}

func (p *projection) primitive(f decode.Field, n *node) cell {
	if decimal, ok := n.logical.(schema.DecimalLogicalType); ok && int(decimal.Scale()) != f.Type.Scale {
		p.fail(fmt.Errorf("column %q is stored with scale %d, not as %s", f.Name, decimal.Scale(), f.Type))
	}
	c := p.cursor(n)
	direct := func(add func(b *column.Batch, i int)) cell {
		return func(b *column.Batch) {
			if i := c.step(); i >= 0 {
				add(b, i)
			} else {
				b.AppendNull()
			}
		}
	}
	isWord, holds := column.FormOf(f.Type) == column.Word, n.holds(f.Type)
	if holds && n.rep == 0 {
		p.flat[f.ID] = c
	}
	switch {
	case holds && isWord:
		return direct(func(b *column.Batch, i int) { b.AppendWord(c.words[i]) })
	case holds:
		return direct(func(b *column.Batch, i int) { b.AppendBytes(c.blobs[i]) })
	case isWord && f.Type.Kind == table.Decimal && n.length > 0 && n.length <= 8:
		return direct(func(b *column.Batch, i int) {
			word := int64(int8(c.blobs[i][0]))
			for _, digit := range c.blobs[i][1:] {
				word = word<<8 | int64(digit)
			}
			b.AppendWord(word)
		})
	}
	unit := n.unit()
	return func(b *column.Batch) {
		value, err := decode.Value(f.Type, c.next(), unit)
		if err == nil {
			err = b.Append(value)
		}
		if err != nil {
			p.fail(fmt.Errorf("column %q: %w", f.Name, err))
		}
	}
}

// holds reports whether a leaf stores its values just as a batch of the type holds them.
func (n *node) holds(t table.Type) bool {
	types := parquet.Types
	isInteger := n.physical == types.Int32 || n.physical == types.Int64
	switch t.Kind {
	case table.Boolean:
		return n.physical == types.Boolean
	case table.Int, table.Long:
		return isInteger
	case table.Float:
		return n.physical == types.Float
	case table.Double:
		return n.physical == types.Float || n.physical == types.Double
	case table.String, table.Binary, table.Fixed:
		return n.physical == types.ByteArray || n.physical == types.FixedLenByteArray
	case table.UUID:
		return n.length == 16
	case table.Decimal:
		if column.FormOf(t) == column.Word {
			return isInteger
		}
		return n.length > 0 && n.length <= 32
	}
	tick := column.Tick(t.Kind)
	return isInteger && tick != 0 && (n.unit() == tick || n.unit() == 0)
}

// group is the cursors beneath one node. They agree on whether it is null, empty or repeated.
type group struct {
	cursors []*cursor
	probe   bool // the one cursor is there only to tell that
	rep     int16
}

// beneath returns the group of the cursors that build opens.
func (p *projection) beneath(n *node, build func()) group {
	start := len(p.cursors)
	build()
	g := group{probe: len(p.cursors) == start, rep: n.rep}
	if g.probe {
		for len(n.children) > 0 {
			n = n.children[0]
		}
		if n.column < 0 {
			p.fail(fmt.Errorf("group %q has no columns", n.name))
		}
		p.cursor(n)
	}
	g.cursors = p.cursors[start:len(p.cursors):len(p.cursors)]
	return g
}

// absent consumes the node's entries if it is not defined down to the level.
func (g group) absent(def int16) bool {
	if g.cursors[0].reaches(def) {
		return false
	}
	for _, c := range g.cursors {
		c.step()
	}
	return true
}

// done ends one present value of the node.
func (g group) done() {
	if g.probe {
		c := g.cursors[0]
		for c.step(); c.repeats(g.rep + 1); {
			c.step()
		}
	}
}

// each calls read for every repetition of the group's node.
func (g group) each(repeated *node, read func()) {
	if g.absent(repeated.def) {
		return
	}
	for more := true; more; more = g.cursors[0].repeats(repeated.rep) {
		read()
		g.done()
	}
}

func (p *projection) structure(f decode.Field, n *node) cell {
	cells := make([]cell, len(f.Children))
	g := p.beneath(n, func() {
		for i, child := range f.Children {
			cells[i] = p.field(child, n, false)
		}
	})
	return func(b *column.Batch) {
		if g.absent(n.def) {
			b.AppendNull()
			return
		}
		for i, read := range cells {
			read(b.Children[i])
		}
		g.done()
		b.AppendNested()
	}
}

func (p *projection) collection(f decode.Field, n *node) cell {
	repeated, element, err := n.listParts()
	if err == nil && f.Type.Kind == table.Map && len(repeated.children) == 0 {
		err = fmt.Errorf("column %q is not stored as a map", f.Name)
	}
	if err != nil {
		p.fail(err)
		return nil
	}
	var cells []cell
	g := p.beneath(repeated, func() {
		switch {
		case f.Type.Kind == table.List:
			cells = []cell{p.stored(f.Children[0], element)}
		case len(repeated.children) == 1: // values of type unknown are not stored
			cells = []cell{p.stored(f.Children[0], repeated.children[0]), (*column.Batch).AppendNull}
		default:
			cells = []cell{p.stored(f.Children[0], repeated.children[0]), p.stored(f.Children[1], repeated.children[1])}
		}
	})
	return func(b *column.Batch) {
		if g.absent(repeated.def - 1) {
			b.AppendNull()
			return
		}
		g.each(repeated, func() {
			for i, read := range cells {
				read(b.Children[i])
			}
		})
		b.AppendNested()
	}
}
