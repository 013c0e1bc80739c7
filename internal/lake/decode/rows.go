package decode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/column"
	"github.com/icetrial/icetrial/internal/store"
)

// Node is a node of the schema of a file that is read row by row, as Avro and ORC files are.
type Node struct {
	Name string
	ID   Optional
	// Kind is Struct, List or Map, or empty for a primitive. A map's children are its key and its value.
	Kind     table.Kind
	Children []*Node
	// Scale is set for a decimal. Unit is the length of the tick of a date or a time.
	Scale Optional
	Unit  time.Duration
	// Null is set for Avro's null type, which stores nothing. The format allows it for an unknown column.
	Null bool

	mapped bool // the id comes from the name mapping
}

// RowReader visits the rows of a file. A struct is a []any of its fields, a list one of its elements, and a map one of
// its keys and values in turn. Primitives are as Value takes them. Errors of visit come back as they are.
type RowReader func(ctx context.Context, f store.File, visit func(row []any) error) error

// RowFooter returns the footer of a file that is read row by row.
func RowFooter(root *Node, rows int64, read RowReader) *Footer {
	footer := &Footer{Rows: rows, RowGroups: 1, Columns: rowColumns{root, read}}
	for _, c := range root.Children {
		footer.Names = append(footer.Names, c.Name)
	}
	return footer
}

type rowColumns struct {
	root *Node
	read RowReader
}

func (n *Node) any(match func(*Node) bool) bool {
	return slices.ContainsFunc(n.Children, func(c *Node) bool { return match(c) || c.any(match) })
}

func (c rowColumns) HasFieldIDs() bool { return c.root.any(func(n *Node) bool { return n.ID.Set }) }

func (c rowColumns) Stores(id int) bool {
	return c.root.any(func(n *Node) bool { return n.ID == Some(int64(id)) && !n.Null })
}

func (rowColumns) Mistyped(int, table.Kind) (want, found string) { return "", "" }

func (c rowColumns) Scan(ctx context.Context, f store.File, p Projection, visit Visitor) error {
	root := c.root
	if p.Mapping != nil && slices.ContainsFunc(root.Children, func(n *Node) bool { return !n.ID.Set }) {
		mappings, err := p.Mapping()
		if err != nil {
			return err
		}
		root = root.mapNames(mappings)
	}
	read, err := p.fields(p.Fields, root, true)
	if err != nil {
		return Blame(f.Info().URI, err)
	}
	row, types, next := make(table.Row, len(p.Fields)), make([]table.Type, len(p.Fields)), int64(0)
	for i, field := range p.Fields {
		types[i] = field.Type
	}
	rows := column.Gather(types, func(n int, batches []*column.Batch) error {
		next += int64(n)
		return visit(next-int64(n), n, batches)
	})
	err = c.read(ctx, f, func(stored []any) error {
		if err := read(stored, row); err != nil {
			return Blame(f.Info().URI, err)
		}
		err := rows.Add(row)
		if errors.Is(err, column.ErrInvalid) {
			return Blame(f.Info().URI, err)
		}
		return err
	})
	if err != nil {
		return err
	}
	return rows.Flush()
}

// mapNames gives ids to the nodes that have none.
func (n *Node) mapNames(mappings []NameMapping) *Node {
	clone := *n
	clone.Children = nil
	for _, c := range n.Children {
		var own NameMapping
		i := slices.IndexFunc(mappings, func(m NameMapping) bool { return slices.Contains(m.Names, c.Name) })
		if i >= 0 {
			own = mappings[i]
		}
		child := c.mapNames(own.Fields)
		if !child.ID.Set && own.ID.Set {
			child.ID, child.mapped = own.ID, true
		}
		clone.Children = append(clone.Children, child)
	}
	return &clone
}

// find looks for a field among n's children and, if deep, inside its structs. It returns the way there too.
func (n *Node) find(id int, deep bool) (*Node, []int) {
	for i, c := range n.Children {
		if c.ID == Some(int64(id)) {
			return c, []int{i}
		}
		if deep && c.Kind == table.Struct {
			if found, path := c.find(id, deep); found != nil {
				return found, append([]int{i}, path...)
			}
		}
	}
	return nil, nil
}

// converter turns a stored value into one of a field's type.
type converter func(stored any) (table.Value, error)

// fields returns a function that reads the fields from a value of the struct parent.
func (p Projection) fields(fields []Field, parent *Node, deep bool) (func(any, []table.Value) error, error) {
	converters, paths := make([]converter, len(fields)), make([][]int, len(fields))
	for i, f := range fields {
		n, path := parent.find(f.ID, deep)
		value, constant, err := p.Constant(f, n != nil && !n.mapped, n != nil && n.mapped)
		if constant {
			converters[i] = func(any) (table.Value, error) { return value, nil }
		} else {
			paths[i] = path
			converters[i], err = p.converter(f, n)
		}
		if err != nil {
			return nil, err
		}
	}
	return func(stored any, into []table.Value) (err error) {
		for i, convert := range converters {
			if into[i], err = convert(follow(stored, paths[i])); err != nil {
				return fmt.Errorf("column %q: %w", fields[i].Name, err)
			}
		}
		return nil
	}, nil
}

func follow(stored any, path []int) any {
	for _, i := range path {
		children, _ := stored.([]any)
		if i >= len(children) {
			return nil
		}
		stored = children[i]
	}
	return stored
}

func (p Projection) converter(f Field, n *Node) (converter, error) {
	switch kind := f.Type.Kind; {
	case kind == table.Unknown:
		return func(any) (table.Value, error) { return table.Value{}, nil }, nil
	case kind == table.Variant:
		return nil, fmt.Errorf("%w: the variant %q is in an Avro or ORC file", ErrRowsNotChecked, f.Name)
	case f.Type.Nested() && kind == n.Kind:
		return p.nested(f, n)
	case f.Type.Nested() || n.Kind != "":
		return nil, fmt.Errorf("column %q is not stored as %s", f.Name, f.Type)
	case n.Scale.Set && n.Scale.Value != int64(f.Type.Scale):
		return nil, fmt.Errorf("column %q is stored with scale %s, not as %s", f.Name, n.Scale, f.Type)
	}
	return func(stored any) (table.Value, error) { return Value(f.Type, stored, n.Unit) }, nil
}

func (p Projection) nested(f Field, n *Node) (_ converter, err error) {
	var readStruct func(any, []table.Value) error
	var converters []converter
	if n.Kind == table.Struct {
		if readStruct, err = p.fields(f.Children, n, false); err != nil {
			return nil, err
		}
	} else {
		for i, child := range f.Children {
			convert, err := p.converter(child, n.Children[i])
			if err != nil {
				return nil, err
			}
			converters = append(converters, convert)
		}
	}
	return func(stored any) (_ table.Value, err error) {
		items, present := stored.([]any)
		if !present {
			return table.Value{}, nil
		}
		if readStruct != nil {
			values := make([]table.Value, len(f.Children))
			err := readStruct(items, values)
			return f.Type.Join(values), err
		}
		values := make([]table.Value, len(items))
		for i, item := range items {
			if values[i], err = converters[i%len(converters)](item); err != nil {
				return table.Value{}, err
			}
		}
		return f.Type.Join(values), nil
	}, nil
}
