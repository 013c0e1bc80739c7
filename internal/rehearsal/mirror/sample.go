package mirror

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
)

// sampler chooses whole data files, each with its deletes.
type sampler struct {
	table *lake.Table
	live  *lake.Plan
	// stored describes the columns in each data file.
	stored map[string]string
	v1     map[*lake.Listed]bool

	candidates []*candidate
	// siblings holds the data files of each Puffin file.
	siblings map[string][]*candidate

	data, deletes []lake.Tracked
	taken         map[lake.FileKey]bool
	covered       map[string]bool
	used          inventory.Budget
}

func newSampler(ctx context.Context, t *lake.Table, r *lake.Reader, contents *lake.Contents) (*sampler, error) {
	s := &sampler{
		table: t, live: t.Plan(contents), stored: map[string]string{},
		v1: map[*lake.Listed]bool{}, siblings: map[string][]*candidate{},
		taken: map[lake.FileKey]bool{}, covered: map[string]bool{},
	}
	return s, s.classify(ctx, r, contents)
}

// withSiblings returns a data file, and those whose vectors share a Puffin file with its own.
func (s *sampler) withSiblings(c *candidate) []*candidate {
	if c.puffin == "" {
		return []*candidate{c}
	}
	return s.siblings[c.puffin]
}

// cheapest returns, for each class, the files that cover it with the least of the budget.
func (s *sampler) cheapest(budget inventory.Budget) (classes []string, files map[string][]*candidate) {
	files, costs, members := map[string][]*candidate{}, map[string]float64{}, map[string]int{}
	offer := func(class string, group ...*candidate) {
		cost := 0.0
		for _, c := range group {
			cost += budget.Share(inventory.Budget{Files: 1 + c.deletes, Rows: c.Rows, Bytes: c.Size})
		}
		members[class]++
		best := files[class]
		if best == nil || cost < costs[class] || cost == costs[class] && group[0].Path < best[0].Path {
			files[class], costs[class] = group, cost
		}
	}
	for _, c := range s.candidates {
		for _, class := range c.classes {
			offer(class, c)
		}
	}
	for _, group := range s.siblings {
		if len(group) > 1 {
			offer(siblingsClass, group...)
		}
	}
	// The rarest come first, since they often cover the others too.
	classes = slices.SortedFunc(maps.Keys(files), func(a, b string) int {
		return cmp.Or(members[a]-members[b], cmp.Compare(a, b))
	})
	return classes, files
}

// cover takes files of every class. It returns the classes that did not fit, and a budget in which they would.
func (s *sampler) cover(budget inventory.Budget) (uncovered []string, needs inventory.Budget) {
	classes, cheapest := s.cheapest(budget)
	for _, class := range classes {
		if !s.covered[class] && s.take(budget, cheapest[class]...) {
			s.covered[class] = true
		}
	}
	var lacking []*candidate
	for _, class := range classes {
		if !s.covered[class] {
			uncovered, lacking = append(uncovered, class), append(lacking, cheapest[class]...)
		}
	}
	_, needs = s.with(lacking)
	return uncovered, needs
}

// spread completes the Puffin files that it has begun, and then takes files from all over the table, within filler.
func (s *sampler) spread(budget, filler inventory.Budget) {
	for _, puffin := range slices.Sorted(maps.Keys(s.siblings)) {
		if slices.ContainsFunc(s.siblings[puffin], func(c *candidate) bool { return s.taken[c.Key()] }) {
			s.take(budget, s.siblings[puffin]...)
		}
	}
	// The order of hashes is the same on every run, and favours no partition or age.
	order := make(map[*candidate]uint64, len(s.candidates))
	for _, c := range s.candidates {
		sum := sha256.Sum256([]byte(c.Path))
		order[c] = binary.BigEndian.Uint64(sum[:])
	}
	slices.SortFunc(s.candidates, func(a, b *candidate) int { return cmp.Compare(order[a], order[b]) })
	for _, c := range s.candidates {
		// One file has no neighbour for a change to meet.
		if len(s.data) < 2 {
			s.take(budget, s.withSiblings(c)...)
		} else if s.used.Files < filler.Files {
			s.take(filler, s.withSiblings(c)...)
		}
	}
}

// with returns the files that some data files and their deletes would add, and what the sample would then use.
func (s *sampler) with(group []*candidate) (more []lake.Tracked, used inventory.Budget) {
	used, seen := s.used, map[lake.FileKey]bool{}
	for _, c := range group {
		if s.taken[c.Key()] {
			continue
		}
		for _, f := range append(deletesOf(s.live.Task(c.Tracked)), c.Tracked) {
			if !s.taken[f.Key()] && !seen[f.Key()] {
				seen[f.Key()], more, used = true, append(more, f), plus(used, f)
			}
		}
	}
	return more, used
}

func plus(used inventory.Budget, f lake.Tracked) inventory.Budget {
	used.Files++
	switch {
	case f.IsVector():
		used.Bytes += f.Length.Value
	case f.Content == lake.Data:
		used.Rows, used.Bytes = used.Rows+f.Rows, used.Bytes+f.Size
	default:
		used.Bytes += f.Size
	}
	return used
}

// take adds data files and their deletes, if they all fit.
func (s *sampler) take(budget inventory.Budget, group ...*candidate) bool {
	if len(group) > budget.Files || group[0].deletes >= budget.Files {
		return false
	}
	more, used := s.with(group)
	if !budget.Allows(used) {
		return false
	}
	s.used = used
	for _, f := range more {
		s.taken[f.Key()] = true
		if f.IsData() {
			s.data = append(s.data, f)
		} else {
			s.deletes = append(s.deletes, f)
		}
	}
	for _, c := range group {
		for _, class := range c.classes {
			s.covered[class] = true
		}
	}
	return true
}

// fillerShare is the part of the budget's bytes that a sample fills up to, once it has a file of each class.
// More files of the same kinds would take time and show little.
const fillerShare = 8

// sample covers every class of file first, then the keys, then spreads over the table, and then adds some of its
// history.
func (p *Plan) sample(
	ctx context.Context, r *lake.Reader, contents *lake.Contents, budget inventory.Budget, keys []Keys,
) error {
	s, err := newSampler(ctx, p.table, r, contents)
	if err != nil {
		return err
	}
	uncovered, needs := s.cover(budget)
	for _, k := range keys {
		if err := s.match(ctx, r, contents, budget, k); err != nil {
			return err
		}
	}
	filler := budget
	if budget.Bytes > 0 {
		filler.Bytes = max(budget.Bytes/fillerShare, 1)
	}
	s.spread(budget, filler)
	p.keep(s, contents)
	if len(p.table.Snapshots) > 1 {
		if s.covered[historyClass], err = p.keepHistory(ctx, r, s, budget); err != nil {
			return err
		}
		if !s.covered[historyClass] {
			delete(s.covered, historyClass)
			p.HistoryLeftOut = true
		}
	}
	p.Covered = slices.Sorted(maps.Keys(s.covered))
	p.Uncovered = slices.DeleteFunc(uncovered, func(class string) bool { return s.covered[class] })
	slices.Sort(p.Uncovered)
	if len(p.Uncovered) > 0 {
		p.Needs = new(budget.Raised(needs))
	}
	p.SnapshotsLeftOut = len(p.table.Snapshots) - len(p.snapshots)
	for name, ref := range p.table.Refs {
		if name != "main" && !p.keepsSnapshot(ref.SnapshotID) {
			p.RefsLeftOut++
		}
	}
	return nil
}

func (p *Plan) keep(s *sampler, current *lake.Contents) {
	p.Copied, p.deletes, p.files, p.kept = sizeOf(s.data, s.deletes), s.deletes, map[string]bool{}, s.taken
	for _, f := range s.data {
		p.tasks = append(p.tasks, s.live.Task(f))
	}
	for _, f := range slices.Concat(s.data, s.deletes) {
		p.files[f.Path] = true
	}
	if current.Snapshot != nil {
		p.snapshots = []*lake.Contents{current}
	}
}
