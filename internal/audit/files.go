package audit

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/lake"
)

// fileIndex numbers the paths that an audit meets, so that each snapshot can index its files without hashing them
// again.
type fileIndex struct {
	numbers map[string]int32
	stored  []storedFile // by number
	// recent is the last result of dataNumbers, which the next snapshot mostly shares.
	recent map[*lake.Manifest][]int32
}

type storedFile struct {
	// live is set for a file that a checked snapshot needs. The others have only a number.
	live     bool
	size     int64 // as recorded; negative when another rule checks it
	snapshot int64 // the first that has it
}

func (x *fileIndex) number(path string) int32 {
	number, known := x.numbers[path]
	if !known {
		number = int32(len(x.stored))
		x.numbers[path], x.stored = number, append(x.stored, storedFile{})
	}
	return number
}

func (x *fileIndex) get(path string) storedFile {
	if number, known := x.numbers[path]; known {
		return x.stored[number]
	}
	return storedFile{}
}

// dataNumbers returns the numbers of each manifest's live data files, in the order that a plan has them.
func (x *fileIndex) dataNumbers(manifests []*lake.Listed) map[*lake.Manifest][]int32 {
	all := make(map[*lake.Manifest][]int32, len(manifests))
	for _, m := range manifests {
		numbers, known := x.recent[m.Manifest]
		if !known {
			for f := range m.Entries() {
				if f.Live() && f.IsData() {
					numbers = append(numbers, x.number(f.Path))
				}
			}
		}
		all[m.Manifest] = numbers
	}
	x.recent = all
	return all
}

func (a *auditor) noteFile(uri string, size int64) {
	number := a.files.number(uri)
	if known := &a.files.stored[number]; !known.live {
		*known = storedFile{true, size, a.snapshot}
	} else if size >= 0 && known.size != size {
		a.in(uri).
			as(Violation).
			report("file-exists", "file_size_in_bytes", fmt.Sprint(known.size, ", as an earlier entry has it"), size)
	}
}

func (a *auditor) checkFilesExist() {
	if a.stopped() {
		return
	}
	uris := make([]string, 0, len(a.files.stored))
	for uri, number := range a.files.numbers {
		if a.files.stored[number].live {
			uris = append(uris, uri)
		}
	}
	slices.Sort(uris)
	listFrom := lake.ListNearby
	if a.remote {
		listFrom = lake.ListRemote
	}
	sizes, err := a.reader.Sizes(a.ctx, uris, listFrom)
	if !a.ok(err) {
		return
	}
	for i, uri := range uris {
		recorded := a.files.get(uri)
		a.snapshot = recorded.snapshot
		if sizes[i] == lake.Missing {
			a.missing(uri)
		} else if recorded.size >= 0 {
			expect(a.in(uri).as(Violation), "file-exists", "file_size_in_bytes", sizes[i], recorded.size)
		}
	}
}
