package mirror

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
)

// candidate is a data file with the deletes that can touch it.
type candidate struct {
	lake.Tracked
	deletes int
	// puffin is the file that holds its vector, if it has one.
	puffin  string
	classes []string
}

// The classes that do not name a spec, a schema or a writer.
const (
	largestClass  = "the largest data file"
	siblingsClass = "all the data files whose vectors share a Puffin file"
	importedClass = "imported files that have no field ids"
	v1Class       = "manifests from v1"
	historyClass  = "earlier snapshots, with files that an expiry would delete"
)

// classify describes each live data file.
func (s *sampler) classify(ctx context.Context, r *lake.Reader, contents *lake.Contents) error {
	for _, m := range contents.Manifests {
		if err := r.Metrics(ctx, m.Path, s.note); err != nil {
			return err
		}
	}
	tally := s.live.Tally(s.deleteClass)
	for _, f := range s.live.Data {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		c := s.describe(f, tally(f))
		s.candidates = append(s.candidates, c)
		if c.puffin != "" {
			s.siblings[c.puffin] = append(s.siblings[c.puffin], c)
		}
	}
	if len(s.candidates) > 0 {
		largest := slices.MaxFunc(s.candidates, func(a, b *candidate) int { return cmp.Compare(a.Size, b.Size) })
		largest.classes = append(largest.classes, largestClass)
	}
	return s.findImported(ctx, r)
}

// maxFooters bounds the files that are opened to look for field ids, in a table with no name mapping. An import
// sets one, as engines need it to read such files.
const maxFooters = 200

// findImported opens the smallest file of each commit, since only a footer shows that a file has no field ids.
// Imports mostly lie outside the table's folder, or are among its oldest files, so those come first.
func (s *sampler) findImported(ctx context.Context, r *lake.Reader) error {
	type commit struct {
		// place is 0 outside the table's folder, and 1 inside.
		place              int
		sequence, snapshot int64
	}
	smallest := map[commit]*candidate{}
	for _, c := range s.candidates {
		key := commit{sequence: c.FileSequence, snapshot: c.SnapshotID.Value}
		if strings.HasPrefix(c.Path, s.table.Location) {
			key.place = 1
		}
		if smallest[key] == nil || c.Size < smallest[key].Size {
			smallest[key] = c
		}
	}
	commits := slices.SortedFunc(maps.Keys(smallest), func(a, b commit) int {
		return cmp.Or(a.place-b.place, cmp.Compare(a.sequence, b.sequence), cmp.Compare(a.snapshot, b.snapshot))
	})
	if s.table.Properties["schema.name-mapping.default"] == "" {
		commits = commits[:min(len(commits), maxFooters)]
	}
	for _, key := range commits {
		c := smallest[key]
		// A file that is missing is the audit's to report.
		if footer, err := r.Footer(ctx, c.Tracked); err == nil && !footer.HasFieldIDs() {
			c.classes = append(c.classes, importedClass)
			return nil
		} else if err != nil && !damaged(err) {
			return err
		}
	}
	return nil
}

func (s *sampler) note(path string, m lake.Metrics) error {
	if m.Lower[decode.FilePathID] == nil && len(m.Values) > 0 {
		s.stored[path] = unique.Make("files that store field ids " + ranges(slices.Sorted(maps.Keys(m.Values)))).Value()
	}
	return nil
}

// ranges spells sorted numbers as 1-3,7.
func ranges(ids []int) string {
	var parts []string
	for start := 0; start < len(ids); {
		end := start
		for end+1 < len(ids) && ids[end+1] == ids[end]+1 {
			end++
		}
		parts = append(parts, fmt.Sprint(ids[start]))
		if end > start {
			parts[len(parts)-1] += fmt.Sprint("-", ids[end])
		}
		start = end + 1
	}
	return strings.Join(parts, ",")
}

func deletesOf(task lake.Task) []lake.Tracked {
	return slices.Concat(task.Vectors, task.PositionFiles, task.EqualityFiles)
}

func (s *sampler) deleteClass(d lake.Tracked) string {
	kind := "position deletes"
	if d.IsVector() {
		kind = "deletion vectors"
	} else if d.Content == lake.EqualityDeletes {
		kind = "equality deletes on field ids " + ranges(slices.Sorted(slices.Values(d.EqualityIDs)))
	}
	return kind + " written by " + s.writer(d)
}

// describe takes a data file, and the number of its delete files in each class.
func (s *sampler) describe(f lake.Tracked, deletes map[string]int) *candidate {
	c := &candidate{Tracked: f}
	for _, vector := range s.live.Vectors(f) {
		c.puffin = vector.Path
	}
	classes := map[string]bool{fmt.Sprint("partition spec ", f.In.SpecID): true, "data written by " + s.writer(f): true}
	if snapshot := s.addedBy(f); snapshot != nil && snapshot.SchemaID.Set {
		classes[fmt.Sprint("schema ", snapshot.SchemaID)] = true
	}
	if stored := s.stored[f.Path]; stored != "" {
		classes[stored] = true
	}
	if s.fromV1(f.In) {
		classes[v1Class] = true
	}
	for class, count := range deletes {
		classes[class], c.deletes = true, c.deletes+count
	}
	for class := range classes {
		c.classes = append(c.classes, unique.Make(class).Value())
	}
	return c
}

func (s *sampler) fromV1(m *lake.Listed) bool {
	if _, known := s.v1[m]; !known {
		s.v1[m] = m.Manifest.IsV1() || m.Manifest.Header["format-version"] == "1"
	}
	return s.v1[m]
}

func (s *sampler) addedBy(f lake.Tracked) *lake.Snapshot {
	if f.SnapshotID.Set {
		return s.table.Snapshot(f.SnapshotID.Value)
	}
	return s.table.Snapshot(f.In.AddedSnapshotID.Value)
}

func (s *sampler) writer(f lake.Tracked) string {
	snapshot := s.addedBy(f)
	if snapshot == nil {
		return "an engine whose snapshot has expired"
	}
	engine := strings.TrimSpace(snapshot.Summary["engine-name"] + " " + snapshot.Summary["engine-version"])
	return cmp.Or(engine, snapshot.Summary["iceberg-version"], "an unnamed engine")
}
