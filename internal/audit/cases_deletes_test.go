package audit_test

import (
	"bytes"
	"slices"

	"github.com/icetrial/icetrial/internal/lake/laketest"
)

func inPuffin(edits puffin) func(*trial) {
	return func(x *trial) { x.Delete(x.Vectors(either(x, puffin{}, edits), x.a.At(0, 1))...) }
}

func inBlob(key string, value any) func(*trial) {
	return inPuffin(puffin{Metadata: func(blob object) { blob[key] = value }})
}

func inVectorEntry(key string, value any) func(*trial) {
	return func(x *trial) {
		vector := x.Vector(x.a.At(0))
		x.set(vector.Fields, key, value)
		x.Delete(vector)
	}
}

// afterVector starts the step once a's first row has been deleted with a vector.
func afterVector(build func(x *trial, old *laketest.File)) func(*trial) {
	return func(x *trial) {
		old := x.Vector(x.a.At(0))
		x.Delete(old)
		x.step()
		build(x, old)
	}
}

// afterPositions starts the step on v3, with the first rows of a and b deleted by one position delete file.
func afterPositions(build func(x *trial, old *laketest.File)) func(*trial) {
	return func(x *trial) {
		old := x.PositionDeletes(x.a.At(0), x.b.At(0))
		x.Delete(old)
		x.Upgrade()
		x.step()
		build(x, old)
	}
}

func inOtherPartition(deletes func(*trial, laketest.Deleted) *laketest.File) func(*trial) {
	return func(x *trial) {
		x.Partition("identity 1")
		data := x.ids(4, 4).In(4)
		x.Append(data)
		x.step()
		x.Delete(deletes(x, data.At(0)).In(either(x, 4, 5)))
	}
}

var deleteCases = []ruleCase{
	{"dv-one-per-file", harm, 3, afterVector(func(x *trial, old *laketest.File) {
		x.Commit(commit{Operation: "delete", Add: files{x.Vector(x.a.At(0, 1))}, Remove: either(x, files{old}, nil)})
	})},
	{"dv-merges-previous-dv", harm, 3, afterVector(func(x *trial, old *laketest.File) {
		x.Commit(
			commit{Operation: "delete", Add: files{x.Vector(x.a.At(either[uint64](x, 0, 2), 1))}, Remove: files{old}},
		)
	})},
	{"dv-kept", harm, 3, afterVector(func(x *trial, old *laketest.File) {
		x.Commit(commit{Operation: "delete", Add: files{x.Vector(x.b.At(0))}, Remove: either(x, nil, files{old})})
	})},
	{"dv-removed-with-data-file", violation, 3, afterVector(func(x *trial, old *laketest.File) {
		x.Commit(commit{Operation: "delete", Remove: either(x, files{x.a, old}, files{x.a})})
	})},
	{"rewrite-keeps-deletes", harm, 3, afterVector(func(x *trial, old *laketest.File) {
		rows := either(x, [][3]int{{3, 2, 1}}, [][3]int{{1, 0, 1}, {3, 2, 1}})
		x.Commit(commit{Operation: "overwrite", Add: files{x.moved(rows...)}, Remove: files{x.a, old}})
	})},
	{"dv-merges-position-deletes", harm, 2, afterPositions(func(x *trial, _ *laketest.File) {
		x.Delete(x.Vector(x.a.At(either[uint64](x, 0, 1), 1)))
	})},
	{"dv-merges-position-deletes", harm, 2, afterPositions(func(x *trial, old *laketest.File) {
		x.Commit(
			commit{
				Operation: "delete",
				Add:       files{x.Vector(x.a.At(either[uint64](x, 0, 1), 1)), x.Vector(x.b.At(0))},
				Remove:    files{old},
			},
		)
	})},
	{"position-deletes-kept", harm, 2, afterPositions(func(x *trial, old *laketest.File) {
		x.Commit(commit{Operation: "delete", Add: files{x.Vector(x.a.At(0, 1))}, Remove: either(x, nil, files{old})})
	})},
	{"position-deletes-superseded", note, 2, afterPositions(func(x *trial, old *laketest.File) {
		x.Commit(
			commit{
				Operation: "delete",
				Add:       files{x.Vector(x.a.At(0, 1)), x.Vector(x.b.At(0))},
				Remove:    either(x, files{old}, nil),
			},
		)
	})},
	{"dv-applies", harm, 3, inOtherPartition((*trial).Vector)},
	{
		"position-delete-scope",
		harm,
		2,
		inOtherPartition(func(x *trial, d laketest.Deleted) *laketest.File { return x.PositionDeletes(d) }),
	},
	{
		"dv-not-in-v2",
		violation,
		2,
		func(x *trial) { x.Delete(either(x, x.PositionDeletes(x.a.At(0)), x.Vector(x.a.At(0)))) },
	},
	{
		"no-new-position-delete-files",
		violation,
		3,
		func(x *trial) { x.Delete(either(x, x.Vector(x.a.At(0)), x.PositionDeletes(x.a.At(0)))) },
	},
	{"dv-entry-fields", violation, 3, inVectorEntry("content", 2)},
	{"dv-entry-fields", harm, 3, inVectorEntry("content_offset", nil)},
	{"dv-range-matches-footer", violation, 3, inVectorEntry("file_size_in_bytes", 42)},
	{"dv-range-matches-footer", violation, 3, inBlob("length", 5)},
	{"dv-cardinality", violation, 3, inVectorEntry("record_count", int64(2))},
	{"dv-position-in-range", warning, 3, func(x *trial) { x.Delete(x.Vector(x.a.At(either[uint64](x, 2, 3)))) }},
	{"puffin-container", violation, 3, inPuffin(puffin{File: func(file []byte) []byte { return file[:len(file)-1] }})},
	{"dv-blob-layout", harm, 3, inPuffin(puffin{Blob: func(blob []byte) []byte { blob[len(blob)-1]++; return blob }})},
	{"dv-bitmap-format", harm, 3, inPuffin(puffin{Bitmap: func(bitmap []byte) []byte { bitmap[0]++; return bitmap }})},
	{"dv-bitmap-format", harm, 3, inPuffin(puffin{Bitmap: func(bitmap []byte) []byte {
		return slices.Concat(bytes.TrimSuffix(bitmap, []byte{0, 0, 1, 0}), []byte{1, 0, 0, 0})
	}})},
	{"dv-blob-metadata", violation, 3, inBlob("snapshot-id", 7)},
	{"dv-blob-properties", violation, 3, inBlob("properties", object{"cardinality": "2"})},
	{
		"position-delete-sorted",
		violation,
		2,
		func(x *trial) { x.Delete(x.PositionDeletes(either(x, x.a.At(0, 1), x.a.At(1, 0)))) },
	},
	{"equality-ids", violation, 2, func(x *trial) {
		x.SetSchema(append(x.Fields(), x.Field(either(x, "n int", "n double")))...)
		x.Delete(x.EqualityDeletes([]int{3}, `{"n":1}`))
	}},
	{"equality-ids", harm, 2, func(x *trial) { x.Delete(x.EqualityDeletes(either(x, []int{1}, []int{}), `{"id":1}`)) }},
	{"puffin-shared", note, 3, func(x *trial) {
		x.Delete(
			either(x, files{x.Vector(x.a.At(0)), x.Vector(x.b.At(0))}, x.Vectors(puffin{}, x.a.At(0), x.b.At(0)))...)
	}},
	{"delete-without-vector", note, 3, func(x *trial) {
		x.Commit(
			either(x, commit{Operation: "delete", Add: files{x.Vector(x.b.At(0, 1))}},
				commit{Operation: "delete", Remove: files{x.b}}),
		)
	}},
}
