package lake

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/lake/decode"
)

// Plan holds a snapshot's live files, and says which deletes apply to which data.
type Plan struct {
	Data, Deletes []Tracked

	byFile      map[string][]int // vectors, and position files confined to one data file
	byPartition map[scope][]int
	global      []int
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
	p := &Plan{byFile: map[string][]int{}, byPartition: map[scope][]int{}, indexed: map[scope]bool{}}
	entries := 0
	for _, m := range c.Manifests {
		if m.Content.Value == int64(Data) {
			entries += len(m.Manifest.Entries)
		}
	}
	p.Data = make([]Tracked, 0, entries)
	for f := range c.Live() {
		if f.Content == Data && !f.IsVector() {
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
	EqualityFiles []Tracked
}

// Task applies the scope rules of the spec's Scan Planning section. Like the engines, it leaves out a position
// delete file whose bounds rule the data file out.
func (p *Plan) Task(data Tracked) Task {
	task := Task{Tracked: data}
	for _, candidates := range [][]int{p.byFile[data.Path], p.byPartition[data.scope()]} {
		for _, i := range candidates {
			switch d := p.Deletes[i]; {
			case !d.SamePartition(data) || d.Sequence < data.Sequence:
			case d.paths != nil && (data.Path < d.paths.lower || data.Path > d.paths.upper):
			case d.IsVector():
				task.Vectors = append(task.Vectors, d)
			case d.Content == PositionDeletes:
				task.PositionFiles = append(task.PositionFiles, d)
			case d.Sequence > data.Sequence:
				task.EqualityFiles = append(task.EqualityFiles, d)
			}
		}
	}
	for _, i := range p.global {
		if d := p.Deletes[i]; d.Sequence > data.Sequence {
			task.EqualityFiles = append(task.EqualityFiles, d)
		}
	}
	return task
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
		if !p.Deletes[i].IsPositionFile() {
			rest = append(rest, i)
			continue
		}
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
