package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/icetrial/icetrial/internal/lake"
)

// vectorCheck is a vector whose Puffin file is still to be read.
type vectorCheck struct {
	*lake.Entry
	snapshot int64
}

// Puffin files are small and many, so the wait for the store is what counts.
const (
	puffinWorkers    = lake.AheadFiles
	vectorsPerWorker = 64
)

func (a *auditor) checkVectors() {
	slices.SortStableFunc(a.vectors, func(x, y vectorCheck) int { return cmp.Compare(x.Path, y.Path) })
	if len(a.vectors) <= vectorsPerWorker {
		a.checkPuffins(a.vectors)
		return
	}
	var workers []*auditor
	var group sync.WaitGroup
	for share := range slices.Chunk(a.vectors, len(a.vectors)/puffinWorkers+1) {
		worker := newAuditor(a.ctx, a.table, a.deep)
		worker.dataRows = a.dataRows
		workers = append(workers, worker)
		group.Go(func() { worker.checkPuffins(share) })
	}
	group.Wait()
	for _, worker := range workers {
		a.err = cmp.Or(a.err, worker.err)
		a.unreadable = a.unreadable || worker.unreadable
		maps.Copy(a.notChecked, worker.notChecked)
		maps.Copy(a.unread, worker.unread)
		for _, f := range worker.findings {
			a.add(f)
		}
	}
}

// checkPuffins takes vectors that are sorted by path.
func (a *auditor) checkPuffins(vectors []vectorCheck) {
	var blobs map[lake.Optional]lake.Blob
	for i, v := range vectors {
		if a.stopped() {
			return
		} else if v.Encrypted {
			continue
		}
		a.snapshot = v.snapshot
		if i == 0 || vectors[i-1].Path != v.Path {
			blobs = a.checkContainer(v.Path)
		}
		a.checkVector(v.Entry, blobs)
	}
}

// malformed returns the cause of err if the file is there but broken. It records any other error.
func (a *auditor) malformed(err error) error {
	if broken := new(lake.FileError); errors.As(err, &broken) && !errors.Is(err, fs.ErrNotExist) {
		return broken.Err
	}
	a.ok(err)
	return nil
}

// checkContainer returns the blobs by offset, or nil if there is no footer.
func (a *auditor) checkContainer(path string) map[lake.Optional]lake.Blob {
	const rule = "puffin-container"
	footer, err := a.reader.Puffin(a.ctx, path)
	if err != nil {
		if cause := a.malformed(err); cause != nil {
			a.in(path).report(rule, "", "a Puffin file", cause)
		}
		return nil
	}
	if footer.ReservedFlags != 0 {
		a.in(path).as(Warning).report(rule, "flags", "no reserved bits", fmt.Sprintf("%#x", footer.ReservedFlags))
	}
	blobs := make(map[lake.Optional]lake.Blob, len(footer.Blobs))
	for _, blob := range footer.Blobs {
		blobs[blob.Offset] = blob
		if offset, length := blob.Offset.Value, blob.Length.Value; offset < 4 || length < 0 ||
			offset > footer.BlobsEnd-length {
			a.in(path).
				report(rule, "blobs", "blobs between the magic and the footer", fmt.Sprintf("%s bytes at %s", blob.Length, blob.Offset))
		}
	}
	return blobs
}

func (a *auditor) checkVector(e *lake.Entry, blobs map[lake.Optional]lake.Blob) {
	at := a.in(e.Path).about(vectorSubject(e))
	positions, err := a.reader.Vector(a.ctx, e)
	if cause := a.malformed(err); errors.Is(cause, lake.ErrBitmap) {
		at.report("dv-bitmap-format", "", fmt.Sprint("a Roaring bitmap in the blob at ", e.Offset), cause)
	} else if cause != nil {
		at.report("dv-blob-layout", "", fmt.Sprint("a vector at ", e.Offset), cause)
	} else if err != nil {
		return
	} else {
		expect(at, "dv-cardinality", "record_count", int64(positions.GetCardinality()), e.Rows)
		if rows, ok := a.dataRows[e.Key()]; ok && !positions.IsEmpty() && int64(positions.Maximum()) >= rows {
			at.report("dv-position-in-range", "", fmt.Sprint("positions below ", rows), positions.Maximum())
		}
	}
	if info, err := a.reader.Stat(a.ctx, e.Path); a.ok(err) {
		expect(at, "dv-range-matches-footer", "file_size_in_bytes", info.Size, e.Size)
	}
	blob, listed := blobs[e.Offset]
	if !listed {
		if blobs != nil {
			at.report("dv-range-matches-footer", "content_offset", "the offset of a blob in the footer", e.Offset)
		}
		return
	}
	expect(at, "dv-range-matches-footer", "content_size_in_bytes", blob.Length, e.Length)
	checkBlobMetadata(at, blob)
	file, _ := blob.Properties["referenced-data-file"].(string)
	if e.Referenced != "" && file != e.Referenced {
		at.report("dv-blob-properties", "referenced-data-file", e.Referenced, cmp.Or(file, "none"))
	}
	if cardinality, ok := blob.Properties["cardinality"].(string); !ok {
		at.report("dv-blob-properties", "cardinality", "a string", "none")
	} else if positions != nil {
		expect(at, "dv-cardinality", "cardinality", strconv.FormatUint(positions.GetCardinality(), 10), cardinality)
	}
}

func checkBlobMetadata(at site, blob lake.Blob) {
	const rule = "dv-blob-metadata"
	expect(at, rule, "type", "deletion-vector-v1", blob.Type)
	expect(at, rule, "snapshot-id", lake.Some(-1), blob.SnapshotID)
	expect(at, rule, "sequence-number", lake.Some(-1), blob.SequenceNumber)
	if blob.Fields == nil {
		at.report(rule, "fields", "a list", "none")
	}
	if blob.Codec != nil {
		at.report(rule, "compression-codec", "none", *blob.Codec)
	}
}
