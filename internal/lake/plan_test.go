package lake_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/lake/laketest"
)

func contentsOf(t *testing.T, table *lake.Table) *lake.Contents {
	contents, err := table.Reader().Contents(t.Context(), table.Snapshot(table.CurrentSnapshotID))
	if err != nil || contents.Err() != nil {
		t.Fatal(err, contents.Err())
	}
	return contents
}

func pathBound(path string) []laketest.Object {
	return []laketest.Object{{"key": decode.FilePathID, "value": []byte(path)}}
}

func TestATallyCountsTheDeletesOfEachTask(t *testing.T) {
	b, random := laketest.New(t, 2, "id long"), rand.New(rand.NewPCG(1, 2))
	var data []*laketest.File
	for commit := range 40 {
		if commit == 10 {
			b.Partition("bucket[2] 1")
		}
		newFile := func() *laketest.File {
			if commit < 10 {
				return b.Opaque(nil, 1)
			}
			return b.Opaque(nil, 1).In(random.IntN(2))
		}
		data = append(data, newFile())
		one, other := data[random.IntN(len(data))].Path(), data[random.IntN(len(data))].Path()
		b.Delete(
			data[commit],
			newFile().With("content", 1),
			newFile().With("content", 1).With("referenced_data_file", one),
			newFile().With("content", 2).With("equality_ids", []int{1}),
			newFile().With("content", 1).
				With("lower_bounds", pathBound(min(one, other))).With("upper_bounds", pathBound(max(one, other))),
		)
	}
	table := b.Load()
	plan := table.Plan(contentsOf(t, table))
	class := func(d lake.Tracked) string { return fmt.Sprint(d.Sequence % 3) }
	tally := plan.Tally(class)
	if len(tally(plan.Data[len(plan.Data)-1])) != 3 {
		t.Fatal("the oldest file lacks a class of delete")
	}
	for _, f := range plan.Data {
		task, want := plan.Task(f), map[string]int{}
		for _, d := range slices.Concat(task.PositionFiles, task.EqualityFiles) {
			want[class(d)]++
		}
		if got := tally(f); !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", f.Path, got, want)
		}
	}
}

// A large manifest has many blocks, which share a buffer, and is first read without its bounds.
func TestALargeManifestKeepsEachFilesBounds(t *testing.T) {
	b, random := laketest.New(t, 2, "id long"), rand.NewChaCha8([32]byte{})
	var data, deletes []*laketest.File
	for range 400 {
		f, noise := b.Opaque(nil, 1), make([]byte, 400)
		_, _ = random.Read(noise) // it never fails
		bound := append(pathBound(f.Path()), laketest.Object{"key": 1, "value": noise})
		data = append(data, f.With("lower_bounds", bound))
		deletes = append(
			deletes,
			b.Opaque(nil, 1).With("content", 1).With("lower_bounds", bound).With("upper_bounds", bound),
		)
	}
	b.Append(data...)
	b.Delete(deletes...)
	table := b.Load()
	contents := contentsOf(t, table)
	plan := table.Plan(contents)
	for i, f := range plan.Data {
		if got := plan.Task(f).PositionFiles; len(got) != 1 || got[0].Path != deletes[i].Path() {
			t.Fatalf("%s has %d position delete files", f.Path, len(got))
		}
	}
	bounds := map[string][]byte{}
	err := table.Reader().Metrics(t.Context(), plan.Data[0].In.Path, func(path string, m lake.Metrics) error {
		bounds[path] = m.Lower[decode.FilePathID]
		return nil
	})
	for _, f := range data {
		if string(bounds[f.Path()]) != f.Path() {
			t.Fatalf("%s has the bound %q: %v", f.Path(), bounds[f.Path()], err)
		}
	}
}
