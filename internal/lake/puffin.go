package lake

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/pierrec/lz4/v4"

	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

const (
	puffinMagic = "PFA1"
	vectorMagic = "\xD1\xD3\x39\x64"
)

var (
	// ErrVector marks any deletion vector that is there but cannot be decoded.
	ErrVector = errors.New("bad deletion vector")
	// ErrBitmap also marks one whose framing is sound but whose bitmap is not.
	ErrBitmap = errors.New("bad bitmap")
)

// Puffin is the footer of a Puffin file, as stored.
type Puffin struct {
	Blobs      []Blob         `json:"blobs"`
	Properties map[string]any `json:"properties"`
	// ReservedFlags are the flag bits that the spec gives no meaning.
	ReservedFlags uint32 `json:"-"`
	// BlobsEnd is the offset at which the footer starts.
	BlobsEnd int64 `json:"-"`
}

// Blob is a footer's record of one blob.
type Blob struct {
	Type           string         `json:"type"`
	Fields         []int64        `json:"fields"` // nil when absent
	SnapshotID     Optional       `json:"snapshot-id"`
	SequenceNumber Optional       `json:"sequence-number"`
	Offset         Optional       `json:"offset"`
	Length         Optional       `json:"length"`
	Codec          *string        `json:"compression-codec"`
	Properties     map[string]any `json:"properties"`
}

// Puffin reads the footer of a Puffin file.
func (r *Reader) Puffin(ctx context.Context, uri string) (*Puffin, error) {
	return decoded(ctx, r, uri, "puffin", decodePuffin)
}

func decodePuffin(f store.File) (*Puffin, int64, error) {
	const tailBytes = 12 // payload size, flags, magic
	size := f.Info().Size
	head, err := decode.ReadRange(f, 0, min(size, 8), 8)
	switch {
	case err != nil:
		return nil, 0, err
	case bytes.HasSuffix(head, []byte(vectorMagic)) && !bytes.HasPrefix(head, []byte(puffinMagic)):
		return nil, 0, errors.New("a bare deletion vector with no Puffin container around it")
	case !bytes.HasPrefix(head, []byte(puffinMagic)):
		return nil, 0, errors.New("the file does not start with PFA1")
	}
	tail, err := decode.ReadRange(f, size-tailBytes, tailBytes, tailBytes)
	if err != nil {
		return nil, 0, err
	} else if string(tail[8:]) != puffinMagic {
		return nil, 0, errors.New("the file does not end with PFA1")
	}
	length, flags := int64(binary.LittleEndian.Uint32(tail)), binary.LittleEndian.Uint32(tail[4:])
	p := &Puffin{ReservedFlags: flags &^ 1, BlobsEnd: size - tailBytes - length - 4}
	footer, err := decode.ReadRange(f, p.BlobsEnd, length+4, decode.MaxFooterBytes)
	if err != nil {
		return nil, 0, fmt.Errorf("footer: %w", err)
	}
	payload, ok := bytes.CutPrefix(footer, []byte(puffinMagic))
	if !ok || p.BlobsEnd < 4 {
		return nil, 0, errors.New("the footer does not start with PFA1")
	}
	if flags&1 != 0 {
		// A payload cut at the limit fails as JSON.
		payload, err = io.ReadAll(io.LimitReader(lz4.NewReader(bytes.NewReader(payload)), decode.MaxFooterBytes))
		if err != nil {
			return nil, 0, fmt.Errorf("footer: %w", err)
		}
	}
	if err := unmarshalBounded(payload, p); err != nil {
		return nil, 0, fmt.Errorf("footer: %w", err)
	} else if p.Blobs == nil {
		return nil, 0, errors.New("the footer has no list of blobs")
	}
	return p, 3 * int64(len(payload)), nil
}

// Vector reads the positions of a deletion vector. Like engines, it goes by the
// entry's offset and length, and needs no footer. The result must not be changed.
func (r *Reader) Vector(ctx context.Context, e *Entry) (*roaring64.Bitmap, error) {
	view := fmt.Sprint("vector ", e.Offset, " ", e.Length)
	return decoded(ctx, r, e.Path, view, func(f store.File) (*roaring64.Bitmap, int64, error) {
		if e.Encrypted {
			return nil, 0, fmt.Errorf("%w: %s is encrypted", ErrRowsNotChecked, e.Path)
		} else if !e.Offset.Set || !e.Length.Set {
			return nil, 0, fmt.Errorf("%w: its entry has no content_offset or content_size_in_bytes", ErrVector)
		}
		var positions *roaring64.Bitmap
		blob, err := decode.ReadRange(f, e.Offset.Value, e.Length.Value, maxVectorBytes)
		if err == nil {
			positions, err = decodeVector(blob)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("%w: %w", ErrVector, err)
		}
		return positions, 256 + 2*e.Length.Value, nil
	})
}

// EncodeVector returns the blob of a deletion vector.
func EncodeVector(positions *roaring64.Bitmap) ([]byte, error) {
	bitmap, err := positions.ToBytes()
	body := append([]byte(vectorMagic), bitmap...)
	blob := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
	return binary.BigEndian.AppendUint32(blob, crc32.ChecksumIEEE(body)), err
}

func decodeVector(blob []byte) (*roaring64.Bitmap, error) {
	if len(blob) < 12 {
		return nil, fmt.Errorf("a blob of %d bytes is too short for a vector", len(blob))
	}
	body, checksum := blob[4:len(blob)-4], binary.BigEndian.Uint32(blob[len(blob)-4:])
	if length := binary.BigEndian.Uint32(blob); int64(length) != int64(len(body)) {
		return nil, fmt.Errorf("the vector's length field is %d, but magic and bitmap take %d bytes", length, len(body))
	}
	if string(body[:4]) != vectorMagic {
		return nil, fmt.Errorf("the vector's magic is % X", body[:4])
	}
	if actual := crc32.ChecksumIEEE(body); actual != checksum {
		return nil, fmt.Errorf("the vector's checksum is %08x, but its bytes give %08x", checksum, actual)
	}
	positions := roaring64.New()
	err := decode.Guard(func() error {
		if err := checkBitmaps(body[4:]); err != nil {
			return err
		}
		_, err := positions.ReadFrom(bytes.NewReader(body[4:]))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBitmap, err)
	}
	return positions, nil
}

// checkBitmaps checks what the library's 64-bit reader takes on trust.
func checkBitmaps(data []byte) error {
	if len(data) < 8 {
		return errors.New("no count of bitmaps")
	}
	count, rest, previous := binary.LittleEndian.Uint64(data), data[8:], int64(-1)
	if count > maxBitmaps {
		return decode.OverLimit("the number of bitmaps", maxBitmaps)
	}
	for i := range count {
		if len(rest) < 4 {
			return fmt.Errorf("only %d of %d bitmaps are there", i, count)
		}
		key := int64(binary.LittleEndian.Uint32(rest))
		if key <= previous {
			return fmt.Errorf("key %d follows key %d", key, previous)
		} else if key >= 1<<31 {
			return fmt.Errorf("key %d makes positions negative", key)
		}
		bitmap := roaring.New()
		n, err := bitmap.ReadFrom(bytes.NewReader(rest[4:]))
		if err != nil {
			return err
		}
		if err := checkOrder(bitmap); err != nil {
			return err
		}
		rest, previous = rest[4+n:], key
	}
	if len(rest) > 0 {
		return fmt.Errorf("%d bytes follow the last bitmap", len(rest))
	}
	return nil
}

// checkOrder stands in for the library's Validate, which takes quadratic time
// and refuses some layouts that the format allows. A few bytes can hold billions
// of positions, so it looks at the first million only.
func checkOrder(bitmap *roaring.Bitmap) error {
	count, previous := uint64(0), int64(-1)
	for values := bitmap.Iterator(); values.HasNext(); count++ {
		value := int64(values.Next())
		if value <= previous {
			return fmt.Errorf("position %d follows position %d", value, previous)
		} else if count == 1<<20 {
			return nil
		}
		previous = value
	}
	if count != bitmap.GetCardinality() {
		return fmt.Errorf("the header counts %d positions, but %d are set", bitmap.GetCardinality(), count)
	}
	return nil
}
