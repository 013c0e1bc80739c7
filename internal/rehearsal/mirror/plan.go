// Package mirror copies a table into the run's private store, byte for byte and
// under the same bucket names and keys, and proves that the copy equals it.
//
// Registering the source's own metadata would let engines write beside its
// files, and rewriting paths re-encodes the delete files and may hide faults.
// So paths are rewritten only for a table that the private store cannot hold under its own.
package mirror

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/secret"
	"github.com/icetrial/icetrial/internal/store"
)

// Size counts the live files of a snapshot. Rows includes the deleted ones.
type Size struct {
	DataFiles   int   `json:"data_files"`
	DeleteFiles int   `json:"delete_files"`
	Rows        int64 `json:"rows"`
	Bytes       int64 `json:"bytes"`
}

// Summary says what a copy holds. It names no file, since paths hold partition values.
type Summary struct {
	Source Size `json:"source"`
	Copied Size `json:"copied"`
	// Sampled is set when only some of the files or snapshots are copied.
	Sampled bool `json:"sampled"`
	// SnapshotsLeftOut and RefsLeftOut count the history that a sample lacks.
	SnapshotsLeftOut int `json:"snapshots_left_out,omitempty"`
	RefsLeftOut      int `json:"refs_left_out,omitempty"`
	// HistoryLeftOut is set when a sample lacks snapshots or files that an expiry should meet.
	HistoryLeftOut bool `json:"history_left_out,omitempty"`
	// Covered lists the classes of file that a sample holds, and Uncovered those that did not fit.
	Covered   []string `json:"covered,omitempty"`
	Uncovered []string `json:"uncovered,omitempty"`
	// Needs is a budget that would cover every class, if some did not fit.
	Needs *inventory.Budget `json:"needs,omitempty"`
	// Withheld names the table properties that the copy lacks, as they could lead an engine elsewhere.
	Withheld []string `json:"withheld,omitempty"`
	// Relocated is set when every path was rewritten, so that only data files, equality deletes and
	// statistics are byte for byte the source's. Reencoded counts the live position delete files that were written
	// anew.
	Relocated bool `json:"relocated,omitempty"`
	Reencoded int  `json:"reencoded,omitempty"`
	// Miniature is set for a copy that is not tiny, and whose files can be cut short.
	Miniature bool `json:"miniature,omitempty"`
	// Unseen names the columns of a large copy that fingerprints do not wholly see.
	Unseen []string `json:"unseen,omitempty"`
	// Proof is set once the copy is shown to equal the source.
	Proof *Proof `json:"proof,omitempty"`
}

func (s Summary) String() string {
	text := s.extent()
	if s.Miniature {
		text += " Each operation was made at that size, and the full search on a miniature."
	}
	if len(s.Unseen) > 0 {
		text += " Engines' values were compared only in a few rows for: " + strings.Join(s.Unseen, ", ") + "."
	}
	if !s.Relocated {
		return text
	}
	text += " Its paths were rewritten into the private store, so its metadata and manifests are not " +
		"byte for byte the source's, and its files have other names. Data files and equality deletes are byte for byte."
	if s.Reencoded > 0 {
		text += fmt.Sprintf(
			" Written anew, with the same paths and positions in the same order, and no other column: %s.",
			count(s.Reencoded, "position delete file"),
		)
	}
	return text
}

func (s Summary) extent() string {
	if !s.Sampled {
		return fmt.Sprintf("The whole table, with its history: %s.", s.Source)
	}
	return fmt.Sprintf("A sample: %s. Left out: %s with %s, %s and %s.", s.Copied,
		count(s.Source.DataFiles-s.Copied.DataFiles, "data file"), count(s.Source.Rows-s.Copied.Rows, "row"),
		count(s.SnapshotsLeftOut, "other snapshot"), english.Plural(s.RefsLeftOut, "branch or tag", "branches or tags"))
}

func (s Size) String() string {
	return fmt.Sprintf(
		"%s with %s, and %s, in %s",
		count(s.DataFiles, "data file"),
		count(s.Rows, "row"),
		count(s.DeleteFiles, "delete file"),
		humanize.Bytes(uint64(max(s.Bytes, 0))),
	)
}

func count[N int | int64](n N, noun string) string { return english.Plural(int(n), noun, "") }

func sizeOf(data, deletes []lake.Tracked) Size {
	size := Size{DataFiles: len(data), DeleteFiles: len(deletes)}
	for _, f := range data {
		size.Rows, size.Bytes = size.Rows+f.Rows, size.Bytes+f.Size
	}
	counted := map[string]bool{}
	for _, f := range deletes {
		if !counted[f.Path] {
			counted[f.Path], size.Bytes = true, size.Bytes+f.Size
		}
	}
	return size
}

// Plan is what will be copied.
type Plan struct {
	Summary
	// LargestFile is the size of the source's largest data file.
	LargestFile int64

	table *lake.Table
	store lake.Store
	// tasks are the data files to copy, with the deletes that the source applies to them.
	tasks   []lake.Task
	deletes []lake.Tracked
	// files are copied as they are. The value is false for one that the table can do without.
	files map[string]bool
	// foreign is set when a snapshot names a file, live or not, that the private store cannot hold.
	foreign bool
	// history counts the files that only other snapshots have.
	history inventory.Budget

	// A sample has these snapshots, the current one first, and in them only the files that are kept.
	snapshots []*lake.Contents
	kept      map[lake.FileKey]bool
	// shrunk is set for a miniature.
	shrunk map[lake.FileKey]shrunk

	// Progress, if set, is told how the copy is getting on. It is called from several goroutines.
	Progress func(text string)
}

// NewPlan chooses the whole table if it fits the budget, and else a sample, which prefers files that may have the keys.
// It reads no rows.
func NewPlan(
	ctx context.Context, t *lake.Table, files lake.Store, budget inventory.Budget, keys ...Keys,
) (*Plan, error) {
	snapshot, err := t.Current()
	if err != nil {
		return nil, err
	}
	r := t.Reader()
	contents, err := r.Contents(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	if err := contents.Err(); err != nil {
		return nil, err
	}
	live := t.Plan(contents)
	for _, f := range slices.Concat(live.Data, live.Deletes) {
		if err := f.Supported(); err != nil {
			return nil, err
		}
	}
	p := &Plan{table: t, store: files, files: map[string]bool{}}
	p.Source = sizeOf(live.Data, live.Deletes)
	for _, f := range live.Data {
		p.LargestFile = max(p.LargestFile, f.Size)
	}
	for key, value := range t.Properties {
		// A fork drops the path properties. What follows ".column." is a column's name, such as region.
		setting, _, _ := strings.Cut(key, ".column.")
		private := source.Connects(setting, value) || len(secret.In(setting, value)) > 0
		if !scenario.IsPathProperty(key) && private && key != "comment" {
			p.Withheld = append(p.Withheld, key)
		}
	}
	slices.Sort(p.Withheld)
	whole := budget.Allows(inventory.Budget{
		Files: len(live.Data) + len(live.Deletes), Rows: p.Source.Rows, Bytes: p.Source.Bytes,
	})
	if whole {
		if whole, err = p.addHistory(ctx, r, budget); err != nil {
			return nil, err
		}
	}
	p.Sampled = !whole
	if whole {
		p.Copied, p.deletes = p.Source, live.Deletes
		for _, f := range live.Data {
			p.tasks = append(p.tasks, live.Task(f))
		}
	} else if err := p.sample(ctx, r, contents, budget, keys); err != nil {
		return nil, err
	}
	p.planRelocation()
	p.Miniature = (p.Large() || p.Values() > fewValues || len(p.tasks) > fewFiles) &&
		!slices.ContainsFunc(p.tasks, func(task lake.Task) bool {
			return !canShrink(task.Tracked) ||
				slices.ContainsFunc(task.EqualityFiles, func(f lake.Tracked) bool { return !canShrink(f) })
		})
	for _, c := range t.Columns() {
		if c.Type.Has(fingerprint.Unseen...) && p.Large() {
			p.Unseen = append(p.Unseen, c.Name)
		}
	}
	// A file that is missing is the audit's to report, and the copy's.
	if err := t.CheckAccess(ctx); !damaged(err) && err != nil {
		return nil, err
	}
	return p, nil
}

// Bytes returns the size of the data and delete files to copy.
func (p *Plan) Bytes() int64 { return p.Copied.Bytes + p.history.Bytes }

// historyFactor is how many times the budget's files and rows a table may take with its history.
// It may take twice the bytes.
const historyFactor = 5

// addHistory lists the files of every snapshot, and reports false if they are too many or some cannot be listed.
func (p *Plan) addHistory(ctx context.Context, r *lake.Reader, budget inventory.Budget) (bool, error) {
	var used inventory.Budget
	budget = inventory.Budget{
		Files: historyFactor * budget.Files, Rows: historyFactor * budget.Rows, Bytes: 2 * budget.Bytes,
	}
	for i := range p.table.Snapshots {
		s := &p.table.Snapshots[i]
		contents, err := r.Contents(ctx, s)
		if err == nil {
			err = contents.Err()
		}
		if damaged(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		if s.ManifestList != "" {
			p.files[s.ManifestList] = true
		}
		for _, m := range contents.Manifests {
			p.files[m.Path] = true
			// An expiry deletes the files of deleted entries too.
			p.foreign = p.foreign || slices.ContainsFunc(m.Manifest.Entries, func(e lake.Entry) bool {
				return !store.IsPortable(e.Path)
			})
		}
		for f := range contents.Live() {
			if _, listed := p.files[f.Path]; !listed {
				used = plus(used, f)
			}
			p.files[f.Path] = p.files[f.Path] || s.ID == p.table.CurrentSnapshotID
		}
		used.Files = len(p.files)
		if !budget.Allows(used) {
			return false, nil
		}
	}
	for _, uri := range statisticsFiles(p.table) {
		p.files[uri] = false
	}
	p.history = inventory.Budget{Rows: max(used.Rows-p.Source.Rows, 0), Bytes: max(used.Bytes-p.Source.Bytes, 0)}
	return true, nil
}

// object splits an S3 URI. A key is the URI's plain text.
func object(uri string) (bucket, key string) {
	_, rest, _ := strings.Cut(uri, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	return bucket, key
}
