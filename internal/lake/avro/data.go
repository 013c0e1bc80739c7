package avro

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// OpenData reads through a data or delete file, since only its blocks say how many rows it has.
// It also says about how many bytes the result takes.
func OpenData(ctx context.Context, f store.File) (*decode.Footer, int64, error) {
	var rows int64
	file, err := eachRecord(ctx, f, func(*File, map[string]any) error {
		rows++
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	read := func(ctx context.Context, f store.File, visit func([]any) error) error {
		_, err := eachRecord(ctx, f, func(file *File, record map[string]any) error {
			row, err := file.root.normalize(record)
			if err != nil {
				return decode.Blame(f.Info().URI, err)
			}
			return visit(row.([]any))
		})
		return err
	}
	return decode.RowFooter(file.root.export(), rows, read), int64(200 * len(file.Fields())), nil
}

// eachRecord streams a file. Errors of visit come back as they are.
func eachRecord(ctx context.Context, f store.File, visit func(*File, map[string]any) error) (*File, error) {
	source, info := &decode.WatchedFile{File: f}, f.Info()
	failed := func(err error) error { return cmp.Or(source.Outage, decode.Blame(info.URI, err)) }
	file, err := open(bufio.NewReaderSize(io.NewSectionReader(source, 0, info.Size), int(min(info.Size, 8<<20))), nil)
	if err != nil {
		return nil, failed(err)
	}
	defer func() { _ = file.reader.Close() }() // it was only read
	if file.root.shape != "record" {
		return nil, failed(errors.New("it does not hold records"))
	} else if file.hasUnion {
		return nil, fmt.Errorf("%w: %s has a union of several types", decode.ErrRowsNotChecked, info.URI)
	}
	for ctx.Err() == nil {
		var record map[string]any
		err := decode.Guard(func() error { return file.reader.Decode(&record) })
		if errors.Is(err, io.EOF) && source.Outage == nil {
			return file, nil
		} else if err != nil {
			return nil, failed(err)
		}
		if err := visit(file, record); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// pairs returns the record of a map that is stored as an array, as one with other keys than strings is.
func (n *node) pairs() *node {
	if n.shape == "array" && n.logical == "map" && len(n.children[0].children) == 2 {
		return n.children[0]
	}
	return nil
}

func (n *node) export() *decode.Node {
	out := &decode.Node{Name: n.name, ID: n.id, Null: n.null}
	out.Kind = map[string]table.Kind{"record": table.Struct, "array": table.List, "map": table.Map}[n.shape]
	children := n.children
	switch {
	case n.pairs() != nil:
		out.Kind, children = table.Map, n.pairs().children
	case n.logical == "decimal":
		out.Scale = decode.Some(int64(n.scale))
	case n.logical == "date":
		out.Unit = decode.Day
	case strings.HasSuffix(n.logical, "nanos"):
		out.Unit = time.Nanosecond
	case strings.Contains(n.logical, "time"):
		out.Unit = time.Microsecond // as plain gives them
	}
	for _, child := range children {
		out.Children = append(out.Children, child.export())
	}
	return out
}

// normalize gives a decoded value the form that decode.RowReader asks for.
func (n *node) normalize(value any) (any, error) {
	if value == nil || n.shape == "" {
		return plain(n, value)
	}
	object, _ := value.(map[string]any)
	items, _ := value.([]any)
	children := n.children
	switch {
	case n.shape == "record":
		for _, field := range children {
			items = append(items, object[field.name])
		}
	case n.shape == "map":
		for key, item := range object {
			items = append(items, key, item)
		}
	case n.pairs() != nil:
		pairs := items
		items, children = nil, n.pairs().children
		for _, pair := range pairs {
			pair, _ := pair.(map[string]any)
			items = append(items, pair[children[0].name], pair[children[1].name])
		}
	}
	out := make([]any, len(items))
	for i, item := range items {
		var err error
		if out[i], err = children[i%len(children)].normalize(item); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// EncodePositions returns a position delete file with the rows in the order given.
func EncodePositions(rows []decode.Position) ([]byte, error) {
	text := fmt.Sprintf(`{"type":"record","name":"table","fields":[`+
		`{"name":"file_path","type":"string","field-id":%d},{"name":"pos","type":"long","field-id":%d}]}`,
		decode.FilePathID, decode.PositionID)
	var out bytes.Buffer
	writer, err := ocf.NewWriter(&out, avro.MustParse(text), ocf.WithSchema(text), ocf.WithCodec(ocf.DeflateCodec(1)))
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if err := writer.Encode(map[string]any{"file_path": row.Path, "pos": row.Position}); err != nil {
			return nil, err
		}
	}
	err = writer.Close()
	return out.Bytes(), err
}
