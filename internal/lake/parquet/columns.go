package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/icetrial/icetrial/internal/column"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// cursor walks the levels and values of one leaf column through a row group.
type cursor struct {
	leaf *node
	scan *fileScan

	fill       func() (levels int64, err error)
	defs, reps []int16
	at, end    int
	// words or blobs hold the values that are not null, in the forms of package column.
	words     []int64
	blobs     [][]byte
	nextValue int
}

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, defs, reps []int16) (int64, int, error)
}

// bind reads from a chunk, and has keep move the values to words or blobs.
func bind[T any](c *cursor, reader batchReader[T], keep func([]T)) {
	values, read := make([]T, len(c.defs)), int64(0)
	c.fill = func() (int64, error) {
		// After a short read at the end of a page, this falls back into step with the other columns.
		size := int64(len(values)) - read%int64(len(values))
		levels, n, err := reader.ReadBatch(size, values, c.defs, c.reps)
		read += levels
		keep(values[:n])
		return levels, err
	}
}

func bindWords[T any](c *cursor, reader batchReader[T], word func(T) int64) {
	bind(c, reader, func(values []T) {
		c.words = c.words[:0]
		for _, v := range values {
			c.words = append(c.words, word(v))
		}
	})
}

func bindBlobs[T ~[]byte](c *cursor, reader batchReader[T]) {
	bind(c, reader, func(values []T) {
		c.blobs = c.blobs[:0]
		for _, v := range values {
			c.blobs = append(c.blobs, v)
		}
	})
}

func (c *cursor) open(chunk file.ColumnChunkReader, rows int64) error {
	size := min(column.BatchRows, rows+16)
	*c = cursor{leaf: c.leaf, scan: c.scan, defs: make([]int16, size), reps: make([]int16, size)}
	switch chunk := chunk.(type) {
	case *file.BooleanColumnChunkReader:
		bindWords(c, chunk, func(v bool) int64 {
			if v {
				return 1
			}
			return 0
		})
	case *file.Int32ColumnChunkReader:
		if logical, ok := c.leaf.logical.(schema.IntLogicalType); ok && !logical.IsSigned() {
			bindWords(c, chunk, func(v int32) int64 { return int64(uint32(v)) })
		} else {
			bindWords(c, chunk, func(v int32) int64 { return int64(v) })
		}
	case *file.Int64ColumnChunkReader:
		bind(c, chunk, func(values []int64) { c.words = values })
	case *file.Int96ColumnChunkReader:
		bind(c, chunk, func(values []parquet.Int96) {
			c.blobs = c.blobs[:0]
			for i := range values {
				c.blobs = append(c.blobs, values[i][:])
			}
		})
	case *file.Float32ColumnChunkReader:
		bindWords(c, chunk, func(v float32) int64 { return int64(math.Float64bits(float64(v))) })
	case *file.Float64ColumnChunkReader:
		bindWords(c, chunk, func(v float64) int64 { return int64(math.Float64bits(v)) })
	case *file.ByteArrayColumnChunkReader:
		bindBlobs(c, inPage[parquet.ByteArray](chunk.ReadBatchInPage))
	case *file.FixedLenByteArrayColumnChunkReader:
		bindBlobs(c, chunk)
	default:
		return fmt.Errorf("column %q has an unknown physical type", c.leaf.name)
	}
	fill := c.fill
	c.fill = func() (int64, error) {
		levels, err := fill()
		return levels, errors.Join(err, chunk.Err())
	}
	return nil
}

// inPage reads values that point into the page. Copies of a dictionary's one huge value would not be bounded.
type inPage[T any] func(int64, []T, []int16, []int16) (int64, int, error)

func (read inPage[T]) ReadBatch(size int64, values []T, defs, reps []int16) (int64, int, error) {
	return read(size, values, defs, reps)
}

// more reports whether the column has another entry.
func (c *cursor) more() bool {
	if c.at == c.end && c.scan.err == nil {
		levels, err := c.fill()
		c.at, c.end, c.nextValue = 0, int(levels), 0
		c.scan.fail(err)
	}
	return c.at < c.end && c.scan.err == nil
}

// reaches reports whether the next entry is defined down to the given level.
func (c *cursor) reaches(def int16) bool { return c.more() && c.defs[c.at] >= def }

// repeats reports whether the next entry continues the list at the given level, or one inside it.
func (c *cursor) repeats(rep int16) bool { return c.more() && c.reps[c.at] >= rep }

// expect reports whether the column has another entry, as it must.
func (c *cursor) expect() bool {
	if !c.more() {
		c.scan.fail(fmt.Errorf("column %q ends before its rows do", c.leaf.name))
	}
	return c.scan.err == nil
}

// step consumes an entry. It returns the place of its value in words or blobs, or -1 for a null.
func (c *cursor) step() int {
	if !c.expect() {
		return -1
	}
	c.scan.spend(1)
	c.at++
	if c.defs[c.at-1] < c.leaf.def {
		return -1
	}
	if c.blobs != nil {
		c.scan.spend(len(c.blobs[c.nextValue]) / bytesPerValue)
	}
	c.nextValue++
	return c.nextValue - 1
}

// next consumes an entry, and gives it as decode.Value takes it. Bytes are good only until the cursor is used again.
func (c *cursor) next() any {
	i := c.step()
	if i < 0 {
		return nil
	}
	switch c.leaf.physical {
	case parquet.Types.Boolean:
		return c.words[i] != 0
	case parquet.Types.Int32, parquet.Types.Int64:
		return c.words[i]
	case parquet.Types.Float, parquet.Types.Double:
		return math.Float64frombits(uint64(c.words[i]))
	case parquet.Types.Int96:
		return fromInt96(parquet.Int96(c.blobs[i]))
	}
	return c.blobs[i]
}

// take consumes n entries that the cursor holds already, of a column that does not repeat, and spreads their values.
func take[T any](c *cursor, n int, values, into []T, null []bool) ([]T, []bool) {
	into, null = slices.Grow(into, n)[:n], slices.Grow(null, n)[:n]
	next, def := c.nextValue, c.leaf.def
	for i, level := range c.defs[c.at : c.at+n] {
		var value T
		if level >= def {
			value = values[next]
			next++
		}
		into[i], null[i] = value, level < def
	}
	c.at, c.nextValue = c.at+n, next
	return into, null
}

// bytesPerValue is how many bytes weigh as much as one value, against the limit of a row.
const bytesPerValue = 32

// fileScan reads the rows of one Parquet file through a set of cursors.
// The first error sticks, and ends every loop.
type fileScan struct {
	cursors []*cursor
	budget  int // what the current row may still use
	err     error
}

func (s *fileScan) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *fileScan) spend(values int) {
	s.budget -= values
	if s.budget < 0 {
		s.fail(decode.OverLimit("the number of values in a row", maxRowValues))
	}
}

func (s *fileScan) cursor(leaf *node) *cursor {
	c := &cursor{leaf: leaf, scan: s}
	s.cursors = append(s.cursors, c)
	return c
}

// run calls assemble, then visit, for each batch. The first reads at most so many rows, and says how many it has.
// Errors of visit come back as they are.
func (s *fileScan) run(
	ctx context.Context, f store.File, footer *columns, skip func(first, rows int64) bool,
	assemble func(most int) int, visit func(first int64, rows int) error,
) error {
	source, end := &decode.WatchedFile{File: f}, int64(0)
	for i := range footer.meta.NumRowGroups() {
		at, rows := end, footer.meta.RowGroup(i).NumRows()
		end += rows
		if rows == 0 || skip != nil && skip(at, rows) {
			continue
		}
		s.fail(decode.Guard(func() error { return s.openRowGroup(source, footer, i, rows) }))
		for n := 0; at < end && s.err == nil; at += int64(n) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if skip != nil && skip(at, end-at) {
				break
			}
			s.fail(decode.Guard(func() error { n = assemble(int(min(end-at, column.BatchRows))); return nil }))
			if s.err != nil {
				break
			}
			if err := visit(at, n); err != nil {
				return err
			}
		}
		if at < end && s.err == nil {
			continue
		}
		s.fail(decode.Guard(s.checkDrained))
		if s.err != nil {
			break
		}
	}
	if source.Outage != nil {
		return source.Outage
	}
	return decode.Blame(f.Info().URI, s.err)
}

func (s *fileScan) checkDrained() error {
	for _, c := range s.cursors {
		if s.err == nil && c.more() {
			return fmt.Errorf("column %q holds more values than its row group has rows", c.leaf.name)
		}
	}
	return nil
}

// openReader prepares to read so many columns side by side.
func openReader(
	source store.File, meta *metadata.FileMetaData, columns int, props *parquet.ReaderProperties,
) (*file.Reader, error) {
	size := source.Info().Size
	props.MaxCompressedPageSize, props.MaxUncompressedPageSize = min(size, maxPageBytes), maxPageBytes
	// Each refill is a request to the store, so buffers are as large as memory allows.
	props.BufferedStreamEnabled = true
	props.BufferSize = min(size, store.SmallFile, max(16<<10, 64<<20/int64(columns+1)))
	return file.NewParquetReader(
		io.NewSectionReader(source, 0, size), file.WithMetadata(meta), file.WithReadProps(props),
	)
}

func (s *fileScan) openRowGroup(source *decode.WatchedFile, footer *columns, i int, rows int64) error {
	props := parquet.NewReaderProperties(&boundedAllocator{})
	reader, err := openReader(source, footer.meta, len(s.cursors), props)
	if err != nil {
		return err
	}
	group := reader.RowGroup(i)
	for _, c := range s.cursors {
		if err := c.openChunk(group, footer.meta.Schema.Column(c.leaf.column), props.Allocator(), rows); err != nil {
			return err
		}
	}
	return nil
}

// boundedAllocator panics, which is the only way that an allocator can refuse; guard recovers.
type boundedAllocator struct {
	memory.GoAllocator
	held atomic.Int64
}

func (a *boundedAllocator) charge(size, old int) {
	if size > maxPageBytes+4096 {
		panic(decode.OverLimit("the size of a page", maxPageBytes))
	}
	if a.held.Add(int64(size-old)) > maxRowGroupBytes {
		panic(decode.OverLimit("the size of a row group's open pages", maxRowGroupBytes))
	}
}

func (a *boundedAllocator) Allocate(size int) []byte {
	a.charge(size, 0)
	return a.GoAllocator.Allocate(size)
}

func (a *boundedAllocator) Reallocate(size int, b []byte) []byte {
	a.charge(size, len(b))
	return a.GoAllocator.Reallocate(size, b)
}

func (a *boundedAllocator) Free(b []byte) { a.held.Add(-int64(len(b))) }
