// Package avro reads Avro files by Iceberg's field ids: manifests, manifest lists, and data and delete files.
package avro

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// Size limits. A file beyond one of them is reported as unreadable. docs/audit.md lists them.
const (
	maxAvroBytes   = 256 << 20 // a manifest or manifest list, as stored
	maxAvroBlock   = 16 << 20  // one block, decompressed
	maxAvroRecords = 1_000_000 // records in one manifest or list
)

// Field is a field of the schema in an Avro file's header, with the id that it stores.
type Field struct {
	// Path is the dotted name. A list's element adds "element".
	Path string
	ID   decode.Optional
}

// File is an open manifest or manifest list.
type File struct {
	reader *ocf.Reader
	// Header holds the file's metadata, without the schema.
	Header map[string]string
	*layout
	unwanted []int64
}

// Skips reports whether the records may lack a field that the file stores.
func (f *File) Skips(id int64) bool { return slices.Contains(f.unwanted, id) }

// skipFrom is the file size from which skipping unwanted fields repays its set-up.
const skipFrom = 32 << 10

// Open reads a file's header. Fields whose ids are in unwanted may be left out of the records.
func Open(f store.File, unwanted ...int64) (*File, error) {
	data, err := decode.ReadRange(f, 0, f.Info().Size, maxAvroBytes)
	if err != nil {
		return nil, err
	}
	if len(data) < skipFrom {
		unwanted = nil
	}
	return open(bytes.NewReader(data), unwanted)
}

func open(data io.Reader, unwanted []int64) (*File, error) {
	file := &File{Header: map[string]string{}, unwanted: unwanted}
	readHeader := func(reader *ocf.Reader) (_ *avro.Schema, err error) {
		for key, value := range reader.Metadata() {
			file.Header[key] = string(value)
		}
		if file.layout, err = layoutOf(file.Header["avro.schema"], unwanted); err != nil {
			return nil, err
		}
		delete(file.Header, "avro.schema")
		return file.narrowed, nil
	}
	err := decode.Guard(func() (err error) {
		file.reader, err = ocf.NewReader(data, ocf.WithSchemaOpts(anyName), ocf.WithReaderSchemaFunc(readHeader),
			ocf.WithCodec(&inflater{Codec: ocf.DeflateCodec(0)}),
			ocf.WithMaxBlockBytes(maxAvroBlock), ocf.WithMaxDecompressedBlockBytes(maxAvroBlock))
		return err
	})
	if err != nil && strings.Contains(err.Error(), "unknown codec") {
		return nil, fmt.Errorf("%w: %w", decode.ErrRowsNotChecked, err)
	} else if err != nil {
		return nil, fmt.Errorf("not an Avro file: %w", err)
	}
	return file, nil
}

// Fields lists the fields of the schema, at any depth. The result is shared, and must not be changed.
func (f *File) Fields() []Field { return f.fields() }

// Each visits every record, then closes the file. The Record is reused.
func (f *File) Each(visit func(*Record) error) error {
	defer func() { _ = f.reader.Close() }() // it was only read
	record := Record{node: &f.root, problem: new(error)}
	for n := 0; ; n++ {
		err := decode.Guard(func() error { return f.reader.Decode(&record.values) })
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case n == maxAvroRecords:
			return decode.OverLimit("the number of records", maxAvroRecords)
		case err == nil:
			err = errors.Join(visit(&record), *record.problem)
		case errors.Is(err, errBlockSize) || strings.Contains(err.Error(), "(raise WithMax"):
			// The library has no error value for the limits that we give it.
			return decode.OverLimit("a block's size", maxAvroBlock)
		}
		if err != nil {
			return fmt.Errorf("record %d: %w", n+1, err)
		}
	}
}

// Record reads fields by id, and keeps the first problem for Each to report.
type Record struct {
	node    *node
	values  map[string]any
	problem *error
}

// Get returns a field's value as decoded, or nil.
func (r *Record) Get(id int64, name string) any { return r.values[r.node.child(id, name).name] }

func (r *Record) fail(name, want string, got any) {
	if *r.problem != nil {
		return
	}
	if got == nil {
		*r.problem = fmt.Errorf("%s is missing", name)
	} else {
		*r.problem = fmt.Errorf("%s is not %s", name, want)
	}
}

// AsLong returns a decoded int or long, and null for anything else.
func AsLong(v any) decode.Optional {
	switch v := v.(type) {
	case int32:
		return decode.Some(int64(v))
	case int64:
		return decode.Some(v)
	}
	return decode.Optional{}
}

// Optional returns a number that may be null.
func (r *Record) Optional(id int64, name string) decode.Optional {
	v := r.Get(id, name)
	n := AsLong(v)
	if v != nil && !n.Set {
		r.fail(name, "a number", v)
	}
	return n
}

// Long returns a number that must be there.
func (r *Record) Long(id int64, name string) int64 {
	n := r.Optional(id, name)
	if !n.Set {
		r.fail(name, "a number", nil)
	}
	return n.Value
}

// maxTextBytes bounds paths, which a compressed block could otherwise inflate a thousandfold.
const maxTextBytes = 4096

// Text returns a string.
func (r *Record) Text(id int64, name string, required bool) string {
	v := r.Get(id, name)
	s, ok := v.(string)
	if !ok && (required || v != nil) || len(s) > maxTextBytes {
		r.fail(name, fmt.Sprintf("a string of at most %d bytes", maxTextBytes), v)
	}
	return s
}

// Record returns a nested record that must be there.
func (r *Record) Record(id int64, name string) *Record {
	v := r.Get(id, name)
	values, ok := v.(map[string]any)
	if !ok {
		r.fail(name, "a record", v)
	}
	return &Record{r.node.child(id, name), values, r.problem}
}

// List returns a list's items.
func (r *Record) List(id int64, name string) []any {
	items, _ := r.Get(id, name).([]any)
	return items
}

// Records returns the items of a list of records.
func (r *Record) Records(id int64, name string) (records []*Record) {
	element := r.node.child(id, name).child(-1, "element")
	for _, item := range r.List(id, name) {
		values, _ := item.(map[string]any)
		records = append(records, &Record{element, values, r.problem})
	}
	return records
}

// Tuple returns the ids and values of a nested record of primitives, such as a partition.
// A value is nil, bool, int64, float64, []byte, or *big.Int for a decimal's unscaled digits.
func (r *Record) Tuple(id int64, name string) (ids []decode.Optional, values []any, err error) {
	if len(r.node.child(id, name).children) == 0 {
		return nil, nil, nil
	}
	record := r.Record(id, name)
	for _, field := range record.node.children {
		value, err := plain(field, record.values[field.name])
		if err != nil {
			return nil, nil, err
		}
		ids, values = append(ids, field.id), append(values, value)
	}
	return ids, values, nil
}

// plain undoes the Avro library's decoding of logical types.
func plain(field *node, value any) (any, error) {
	switch v := value.(type) {
	case nil, bool, int64, float64, []byte:
		return v, nil
	case int32:
		return int64(v), nil
	case float32:
		return float64(v), nil
	case [16]byte:
		return v[:], nil
	case string:
		if id, err := uuid.Parse(v); field.logical == "uuid" && err == nil {
			return id[:], nil
		}
		return []byte(v), nil
	case time.Duration:
		return v.Microseconds(), nil
	case time.Time:
		if field.logical == "date" {
			return v.Unix() / decode.SecondsPerDay, nil
		} else if strings.HasSuffix(field.logical, "nanos") {
			return v.UnixNano(), nil
		}
		return v.UnixMicro(), nil
	case *big.Rat:
		return new(big.Rat).Mul(v, new(big.Rat).SetInt(decode.Pow10(min(field.scale, math.MaxInt8)))).Num(), nil
	}
	return nil, fmt.Errorf("field %q is not a primitive", field.name)
}
