package lake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/icetrial/icetrial/internal/lake/decode"
)

// Plan holds a snapshot's live files, and says which deletes apply to which data.
type Plan struct {
	Data, Deletes []Tracked

	table       *Table
	byFile      map[string][]int // vectors, and position files confined to one data file
	byPartition map[scope][]int  // other position files
	equal       map[scope][]int  // equality files of one partition
	global      []int            // and those of all
	// oldestFirst holds both kinds of equality file, for the partitions that have had a task.
	oldestFirst map[scope][]Tracked
	// indexed holds the partitions whose position files have been read, to learn which data files they name.
	indexed map[scope]bool
}

type scope struct {
	spec      int
	partition string
}

func (f Tracked) scope() scope { return scope{f.In.SpecID, f.Partition.Key} }

// SamePartition reports whether two files have the same spec and partition values.
func (f Tracked) SamePartition(other Tracked) bool { return f.scope() == other.scope() }

// Plan indexes the live files of a snapshot.
func (t *Table) Plan(c *Contents) *Plan {
	p := &Plan{
		table: t, byFile: map[string][]int{}, byPartition: map[scope][]int{}, equal: map[scope][]int{},
		indexed: map[scope]bool{}, oldestFirst: map[scope][]Tracked{},
	}
	var data, deletes int
	for _, m := range c.Manifests {
		if m.Content.Value == int64(Data) {
			data += len(m.Manifest.Entries)
		} else {
			deletes += len(m.Manifest.Entries)
		}
	}
	p.Data, p.Deletes = make([]Tracked, 0, data), make([]Tracked, 0, deletes)
	for f := range c.Live() {
		if f.IsData() {
			p.Data = append(p.Data, f)
			continue
		}
		i := len(p.Deletes)
		p.Deletes = append(p.Deletes, f)
		switch {
		case f.IsVector() || f.Content == PositionDeletes && f.Referenced != "":
			p.byFile[f.Referenced] = append(p.byFile[f.Referenced], i)
		case f.paths != nil && f.paths.lower == f.paths.upper:
			p.byFile[f.paths.lower] = append(p.byFile[f.paths.lower], i)
		case f.Content == EqualityDeletes && t.Spec(f.In.SpecID).unpartitioned():
			p.global = append(p.global, i)
		case f.Content == EqualityDeletes:
			p.equal[f.scope()] = append(p.equal[f.scope()], i)
		default:
			p.byPartition[f.scope()] = append(p.byPartition[f.scope()], i)
		}
	}
	return p
}

// Task is a data file with the deletes that are in scope for it.
type Task struct {
	Tracked
	// Vectors has at most one element in a sound table.
	Vectors []Tracked
	// PositionFiles count only when there is no vector.
	PositionFiles []Tracked
	// EqualityFiles is shared with other tasks, and must not be changed.
	EqualityFiles []Tracked
}

// Vectors returns those that Task gives a data file.
func (p *Plan) Vectors(data Tracked) (vectors []Tracked) {
	for _, i := range p.byFile[data.Path] {
		if p.Deletes[i].IsVector() && p.applies(i, data) {
			vectors = append(vectors, p.Deletes[i])
		}
	}
	return vectors
}

// Task applies the scope rules of the spec's Scan Planning section. Like the engines, it leaves out a position
// delete file whose bounds rule the data file out.
func (p *Plan) Task(data Tracked) Task {
	task := Task{Tracked: data, EqualityFiles: p.equalityFiles(data)}
	for _, candidates := range [][]int{p.byFile[data.Path], p.byPartition[data.scope()]} {
		for _, i := range candidates {
			switch d := p.Deletes[i]; {
			case !p.applies(i, data):
			case d.IsVector():
				task.Vectors = append(task.Vectors, d)
			default:
				task.PositionFiles = append(task.PositionFiles, d)
			}
		}
	}
	return task
}

func (p *Plan) equalityFiles(data Tracked) []Tracked {
	// Partitions with no equality deletes of their own share one list.
	partition := data.scope()
	if p.equal[partition] == nil {
		partition = scope{spec: -1}
	}
	files, sorted := p.oldestFirst[partition]
	if !sorted {
		for _, i := range slices.Concat(p.equal[partition], p.global) {
			files = append(files, p.Deletes[i])
		}
		slices.SortStableFunc(files, func(a, b Tracked) int { return cmp.Compare(a.Sequence, b.Sequence) })
		p.oldestFirst[partition] = files
	}
	first := sort.Search(len(files), func(i int) bool { return files[i].Sequence > data.Sequence })
	return slices.Clip(files[first:])
}

// applies reports whether the delete file at an index is in scope for a data file.
func (p *Plan) applies(i int, data Tracked) bool {
	switch d := &p.Deletes[i]; {
	case d.Sequence < data.Sequence, d.paths != nil && (data.Path < d.paths.lower || data.Path > d.paths.upper):
		return false
	case d.IsVector() || d.Content == PositionDeletes:
		return d.SamePartition(data)
	default:
		return d.Sequence > data.Sequence && (p.table.Spec(d.In.SpecID).unpartitioned() || d.SamePartition(data))
	}
}

// Tally returns a function that counts, by class, the delete files that Task gives a data file. It does not go through
// them, as each of a partition's thousands of data files may have thousands.
func (p *Plan) Tally(class func(Tracked) string) func(data Tracked) map[string]int {
	// The files of one group differ only in their sequence numbers, so those that apply are its newest.
	type kind struct {
		class   string
		content Content
		paths   pathBounds
	}
	group := func(deletes []int) map[kind][]int {
		groups := map[kind][]int{}
		for _, i := range deletes {
			d := p.Deletes[i]
			key := kind{class(d), d.Content, *cmp.Or(d.paths, &pathBounds{})}
			groups[key] = append(groups[key], i)
		}
		for _, members := range groups {
			slices.SortFunc(
				members,
				func(i, j int) int { return cmp.Compare(p.Deletes[i].Sequence, p.Deletes[j].Sequence) },
			)
		}
		return groups
	}
	global, byPartition := group(p.global), map[scope]map[kind][]int{}
	return func(data Tracked) map[string]int {
		counts, partition := map[string]int{}, data.scope()
		if byPartition[partition] == nil {
			byPartition[partition] = group(slices.Concat(p.byPartition[partition], p.equal[partition]))
		}
		for _, i := range p.byFile[data.Path] {
			if p.applies(i, data) {
				counts[class(p.Deletes[i])]++
			}
		}
		for _, groups := range []map[kind][]int{byPartition[partition], global} {
			for key, members := range groups {
				first := sort.Search(len(members), func(n int) bool { return p.applies(members[n], data) })
				if first < len(members) {
					counts[key.class] += len(members) - first
				}
			}
		}
		return counts
	}
}

// Task is Plan.Task with only the position delete files that name the data file. Where their entries do not tell, it
// reads those of the partition once. Otherwise each data file would be held against every one of them.
// It fails only in an outage.
func (r *Reader) Task(ctx context.Context, p *Plan, data Tracked) (Task, error) {
	if partition := data.scope(); !p.indexed[partition] {
		p.indexed[partition] = true
		if err := r.index(ctx, p, partition); err != nil {
			return Task{Tracked: data}, err
		}
	}
	task := p.Task(data)
	// The order must not depend on whether a file was indexed by its bounds or by its content.
	slices.SortFunc(task.PositionFiles, func(a, b Tracked) int { return cmp.Compare(a.Path, b.Path) })
	return task, nil
}

func (r *Reader) index(ctx context.Context, p *Plan, partition scope) error {
	var rest []int
	for _, i := range p.byPartition[partition] {
		paths, err := r.NamedPaths(ctx, p.Deletes[i])
		if decode.IsOutage(err) {
			return err
		} else if err != nil {
			// It stays in scope for every data file, so that its error reaches whoever reads one.
			rest = append(rest, i)
		}
		for _, path := range paths {
			p.byFile[path] = append(p.byFile[path], i)
		}
	}
	p.byPartition[partition] = rest
	return nil
}

// readable fails when the plan's rows have no single meaning, or are beyond this reader.
func (p *Plan) readable() error {
	for _, d := range p.Deletes {
		if d.IsVector() && d.Referenced == "" {
			return &FileError{URI: d.In.Path, Err: fmt.Errorf("the deletion vector in %s names no data file", d.Path)}
		}
	}
	for _, files := range [][]Tracked{p.Data, p.Deletes} {
		for _, f := range files {
			if err := f.Supported(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Supported fails if this package cannot read the file's rows.
func (f Tracked) Supported() error {
	switch {
	case f.Encrypted:
		return fmt.Errorf("%w: %s is encrypted", ErrRowsNotChecked, f.Path)
	case !f.Is("parquet") && !f.Is("orc") && !f.Is("avro") && !f.IsVector():
		return &FileError{URI: f.In.Path, Err: fmt.Errorf("file_format %q is not defined", f.Format)}
	}
	return nil
}
