// Package parquet reads the rows of Parquet files by Iceberg's field ids.
package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// Size limits. A file beyond one of them is reported as unreadable. docs/audit.md lists them.
const (
	maxPageBytes     = 128 << 20 // one page or dictionary
	maxRowGroupBytes = 1 << 30   // the pages of one row group that are held at once
	maxColumns       = 10_000    // nodes in a schema
	maxRowValues     = 4_000_000 // nested values in one row
)

// columns implements decode.Columns.
type columns struct {
	meta *metadata.FileMetaData
	root *node
}

// node is a node of a Parquet schema.
type node struct {
	name     string
	id       int  // -1 when absent
	mapped   bool // the id comes from the name mapping
	repeated bool
	def, rep int16 // the levels at which the node is present, and repeats
	column   int   // a leaf's index, or -1
	physical parquet.Type
	length   int // of a fixed-length leaf, and otherwise 0
	logical  schema.LogicalType
	children []*node
}

// Open reads a file's footer, and says about how many bytes the result takes.
func Open(f store.File) (*decode.Footer, int64, error) {
	size := f.Info().Size
	tail, err := decode.ReadRange(f, size-8, 8, 8)
	switch {
	case err != nil:
		return nil, 0, err
	case string(tail[4:]) == "PARE":
		return nil, 0, fmt.Errorf("%w: %s is encrypted", decode.ErrRowsNotChecked, f.Info().URI)
	case string(tail[4:]) != "PAR1":
		return nil, 0, errors.New("the file does not end with PAR1")
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	data, err := decode.ReadRange(f, size-8-length, length, decode.MaxFooterBytes)
	if err != nil {
		return nil, 0, fmt.Errorf("footer: %w", err)
	}
	file := &columns{}
	if err := decode.Guard(func() error { return file.parse(data, size) }); err != nil {
		return nil, 0, fmt.Errorf("footer: %w", err)
	}
	if file.meta.IsSetEncryptionAlgorithm() {
		return nil, 0, fmt.Errorf("%w: %s is encrypted", decode.ErrRowsNotChecked, f.Info().URI)
	}
	footer := &decode.Footer{
		Rows:      file.meta.NumRows,
		RowGroups: file.meta.NumRowGroups(),
		CreatedBy: file.meta.GetCreatedBy(),
		Columns:   file,
	}
	for _, column := range file.root.children {
		footer.Names = append(footer.Names, column.name)
	}
	return footer, 4096 + 10*length, nil
}

func (f *columns) parse(data []byte, fileSize int64) (err error) {
	if err := checkThrift(data); err != nil {
		return err
	}
	if f.meta, err = parseMetadata(data); err != nil {
		return err
	}
	f.meta.SetSourceFileSize(fileSize)
	f.meta.WriterVersion() // computed on first use, which must not race
	var total int64
	for i := range f.meta.NumRowGroups() {
		rows := f.meta.RowGroup(i).NumRows()
		if rows < 0 || rows > decode.MaxFileRows-total {
			return decode.OverLimit("the number of rows", decode.MaxFileRows)
		}
		total += rows
	}
	if total != f.meta.NumRows {
		return fmt.Errorf("it counts %d rows, but its row groups hold %d", f.meta.NumRows, total)
	}
	f.root = &node{id: -1, column: -1}
	return f.root.addChildren(f.meta.Schema.Root(), new(int), 0)
}

// checkThrift skims the footer before the library allocates and recurses by the counts in it.
func checkThrift(data []byte) error {
	const schemaField = 2
	ctx := context.Background()
	in := thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(data)}, nil)
	for {
		_, kind, id, err := in.ReadFieldBegin(ctx)
		if err != nil || kind == thrift.STOP {
			return err
		}
		count := 1
		if id == schemaField && kind == thrift.LIST {
			if kind, count, err = in.ReadListBegin(ctx); err != nil {
				return err
			} else if count > maxColumns {
				return decode.OverLimit("the number of columns", maxColumns)
			}
		}
		for range count {
			if err := thrift.SkipDefaultDepth(ctx, in, kind); err != nil {
				return err
			}
		}
	}
}

func (n *node) addChildren(group *schema.GroupNode, columns *int, depth int) error {
	if depth > decode.MaxNesting {
		return decode.OverLimit("the nesting of the schema", decode.MaxNesting)
	}
	for i := range group.NumFields() {
		field := group.Field(i)
		child := &node{
			name:    field.Name(),
			id:      int(field.FieldID()),
			def:     n.def,
			rep:     n.rep,
			column:  -1,
			logical: field.LogicalType(),
		}
		if field.RepetitionType() != parquet.Repetitions.Required {
			child.def++
		}
		if field.RepetitionType() == parquet.Repetitions.Repeated {
			child.repeated, child.rep = true, child.rep+1
		}
		if inner, ok := field.(*schema.GroupNode); !ok {
			child.column, child.physical = *columns, field.(*schema.PrimitiveNode).PhysicalType()
			if child.physical == parquet.Types.FixedLenByteArray {
				child.length = field.(*schema.PrimitiveNode).TypeLength()
			}
			*columns++
		} else if err := child.addChildren(inner, columns, depth+1); err != nil {
			return err
		}
		n.children = append(n.children, child)
	}
	return nil
}

func (f *columns) Stores(id int) bool {
	return f.root.any(func(n *node) bool { return n.id == id })
}

func (f *columns) Mistyped(id int, kind table.Kind) (want, found string) {
	f.root.any(func(n *node) bool {
		if n.id != id || n.column < 0 {
			return false
		}
		_, geometry := n.logical.(schema.GeometryLogicalType)
		_, geography := n.logical.(schema.GeographyLogicalType)
		switch {
		case (kind == table.Fixed || kind == table.UUID) && n.physical != parquet.Types.FixedLenByteArray:
			want, found = parquet.Types.FixedLenByteArray.String(), n.physical.String()
		case (kind == table.Geometry && !geometry) || (kind == table.Geography && !geography):
			want, found = "the logical type "+strings.ToUpper(string(kind)), n.logical.String()
		}
		return true
	})
	return want, found
}

func (f *columns) HasFieldIDs() bool {
	return f.root.any(func(n *node) bool { return n.id >= 0 })
}

func (n *node) any(match func(*node) bool) bool {
	return slices.ContainsFunc(n.children, func(c *node) bool { return match(c) || c.any(match) })
}

func (n *node) named(name string) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.name == name }); i >= 0 {
		return n.children[i]
	}
	return nil
}

// find looks for a field among n's children and, if deep, inside its structs.
func (n *node) find(id int, deep bool) *node {
	for _, c := range n.children {
		if c.id == id {
			return c
		}
		if deep && !c.repeated {
			if found := c.find(id, deep); found != nil {
				return found
			}
		}
	}
	return nil
}

// listParts returns a list's repeated node and its element, in the standard layout or an older one.
func (n *node) listParts() (repeated, element *node, err error) {
	// Older writers put the repetition of an outer list on the node of the list or map inside it.
	_, isMap := n.logical.(schema.MapLogicalType)
	wrapsEntries := n.isList() || isMap && len(n.children) == 1
	if n.repeated && !wrapsEntries {
		return n, n, nil
	}
	if len(n.children) != 1 || !n.children[0].repeated {
		return nil, nil, fmt.Errorf("column %q is not stored as a list or map", n.name)
	}
	repeated = n.children[0]
	if len(repeated.children) != 1 || repeated.name == "array" || repeated.name == n.name+"_tuple" {
		return repeated, repeated, nil
	}
	return repeated, repeated.children[0], nil
}

func (n *node) isList() bool {
	_, ok := n.logical.(schema.ListLogicalType)
	return ok
}

// unit is the length of a tick of a date or time column, or 0.
func (n *node) unit() time.Duration {
	switch logical := n.logical.(type) {
	case schema.DateLogicalType:
		return decode.Day
	case schema.TemporalLogicalType:
		return map[schema.TimeUnitType]time.Duration{
			schema.TimeUnitMillis: time.Millisecond, schema.TimeUnitMicros: time.Microsecond, schema.TimeUnitNanos: time.Nanosecond,
		}[logical.TimeUnit()]
	}
	return 0
}

// mapNames gives ids to the nodes that have none.
func (n *node) mapNames(mappings []decode.NameMapping) *node {
	clone := *n
	clone.children = nil
	for _, c := range n.children {
		var own decode.NameMapping
		i := slices.IndexFunc(mappings, func(m decode.NameMapping) bool { return slices.Contains(m.Names, c.name) })
		if i >= 0 {
			own = mappings[i]
		} else if len(n.children) == 1 &&
			(c.repeated || n.repeated) {
			// The levels of a list or map have no mapping, and writers name them freely.
			own.Fields = mappings
			if _, element, err := n.listParts(); len(mappings) == 1 && (n.repeated || err == nil && element == c) {
				own = mappings[0]
			}
		}
		child := c.mapNames(own.Fields)
		if child.id < 0 && own.ID.Set {
			child.id, child.mapped = int(own.ID.Value), true
		}
		clone.children = append(clone.children, child)
	}
	return &clone
}
