package lake_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/store"
)

// fuzzFile replaces one file of the sample table. Whatever it holds, a scan gives rows or blames the table.
func fuzzFile(f *testing.F, kind string) {
	b, paths := laketest.Sample(f)
	original := b.Store.Get(paths[kind])
	for _, variant := range laketest.Mutations(original, 40) {
		f.Add(variant)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		b.Store.Put(paths[kind], bytes.Clone(data))
		loaded, err := lake.Load(t.Context(), b.Store, b.MetadataLocation)
		if err == nil {
			_, err = scan(loaded, lake.ScanOptions{Lineage: true})
			_, puffinErr := loaded.Reader().Puffin(t.Context(), paths["puffin"])
			err = errors.Join(err, puffinErr)
		}
		if err != nil && !errors.Is(err, lake.ErrUnreadable) && !errors.Is(err, lake.ErrRowsNotChecked) &&
			!errors.Is(err, store.ErrNoStore) {
			t.Fatalf("the error blames nothing in the table: %v", err)
		}
	})
}

func FuzzMetadata(f *testing.F)     { fuzzFile(f, "metadata") }
func FuzzManifestList(f *testing.F) { fuzzFile(f, "list") }
func FuzzManifest(f *testing.F)     { fuzzFile(f, "manifest") }
func FuzzPuffin(f *testing.F)       { fuzzFile(f, "puffin") }
func FuzzParquet(f *testing.F)      { fuzzFile(f, "data") }
func FuzzPositions(f *testing.F)    { fuzzFile(f, "positions") }

// FuzzBitmap frames its input with a good checksum, which a fuzzer would never guess.
func FuzzBitmap(f *testing.F) {
	b, paths := laketest.Sample(f)
	file := b.Store.Get(paths["puffin"])
	for _, variant := range laketest.Mutations(file[12:8+binary.BigEndian.Uint32(file[4:])], 40) {
		f.Add(variant)
	}
	reader := b.Load()
	f.Fuzz(func(t *testing.T, bitmap []byte) {
		body := slices.Concat([]byte{0xD1, 0xD3, 0x39, 0x64}, bitmap)
		blob := binary.BigEndian.AppendUint32(
			append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...),
			crc32.ChecksumIEEE(body),
		)
		b.Store.Put("s3://lake/blob", blob)
		positions, err := reader.Reader().
			Vector(t.Context(), &lake.Entry{Path: "s3://lake/blob", DeleteFields: &lake.DeleteFields{
				Offset: lake.Some(0), Length: lake.Some(int64(len(blob))),
			}})
		if err != nil && !errors.Is(err, lake.ErrBitmap) {
			t.Fatalf("got %v", err)
		}
		if err == nil && !positions.IsEmpty() && !positions.Contains(positions.Maximum()) {
			t.Fatal("the bitmap lacks its own maximum")
		}
	})
}

func TestHostileFilesTakeLittleMemory(t *testing.T) {
	var bomb bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&bomb, gzip.BestSpeed)
	if _, err := zipper.Write(make([]byte, 1<<20)); errors.Join(err, zipper.Close()) != nil {
		t.Fatal(err)
	}
	huge := binary.AppendVarint(nil, 1<<40)
	parquetWith := func(footer string) func([]byte) []byte {
		return func([]byte) []byte {
			return append(binary.LittleEndian.AppendUint32([]byte("PAR1"+footer), uint32(len(footer))), "PAR1"...)
		}
	}
	for name, c := range map[string]struct {
		kind    string
		replace func([]byte) []byte
	}{
		"gzip bomb": {"metadata", func([]byte) []byte { return bytes.Repeat(bomb.Bytes(), 300) }},
		"deep JSON": {"metadata", func([]byte) []byte { return bytes.Repeat([]byte("["), 1<<20) }},
		"empty snapshots": {"metadata", func([]byte) []byte {
			return []byte(`{"format-version":2,"snapshots":[` + strings.Repeat("{},", 2e6) + "{}]}")
		}},
		"huge Avro header":  {"list", func([]byte) []byte { return slices.Concat([]byte("Obj\x01\x02"), huge) }},
		"huge Avro block":   {"manifest", func(old []byte) []byte { return slices.Concat(old, []byte{2}, huge) }},
		"huge Avro count":   {"manifest", func(old []byte) []byte { return slices.Concat(old, huge, []byte{0}, old[len(old)-16:]) }},
		"huge footer":       {"data", func([]byte) []byte { return []byte("PAR1\xff\xff\xff\x7fPAR1") }},
		"huge column count": {"data", parquetWith("\x15\x02\x19\xfc\xff\xff\xff\x20")},
		"huge group count":  {"data", parquetWith("\x15\x02\x39\xfc\xff\xff\xff\x20")},
		"huge vector":       {"puffin", func(old []byte) []byte { return slices.Concat(old[:4], []byte{0x7f, 0xff, 0xff, 0xff}, old[8:]) }},
	} {
		t.Run(name, func(t *testing.T) {
			b, paths := laketest.Sample(t)
			b.Store.Put(paths[c.kind], c.replace(b.Store.Get(paths[c.kind])))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			loaded, err := lake.Load(t.Context(), b.Store, b.MetadataLocation)
			if err == nil {
				_, err = scan(loaded, lake.ScanOptions{})
			}
			runtime.ReadMemStats(&after)
			// A limit is ours, so it is never put down to the file's writer.
			want, limited := lake.ErrUnreadable, strings.Contains(fmt.Sprint(err), "limit of")
			if limited {
				want = lake.ErrRowsNotChecked
			}
			blamed := errors.Is(err, lake.ErrUnreadable)
			if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, want) || blamed == limited ||
				used > 32<<20 {
				t.Fatalf("allocated %d MB, with error %v", used>>20, err)
			}
		})
	}
}
