package avro

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"sync"

	"github.com/twmb/avro/ocf"
)

var errBlockSize = errors.New("a block is too large once it is decompressed")

// inflater is the deflate codec for one file. The library's own makes a new window and buffer for each block.
type inflater struct {
	ocf.Codec
	// block can be reused, as the decoder copies every value out of it.
	block bytes.Buffer
}

var flateReaders = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// DecompressBounded implements ocf.BoundedDecompressor.
func (c *inflater) DecompressBounded(compressed []byte, limit int64) ([]byte, error) {
	reader := flateReaders.Get().(io.Reader)
	defer flateReaders.Put(reader)
	if err := reader.(flate.Resetter).Reset(bytes.NewReader(compressed), nil); err != nil {
		return nil, err
	}
	c.block.Reset()
	size, err := c.block.ReadFrom(io.LimitReader(reader, limit+1))
	if size > limit {
		return nil, errBlockSize
	}
	return c.block.Bytes(), err
}
