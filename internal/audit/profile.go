package audit

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/store"
)

// Profile describes a table. Its counts are of the current snapshot's live files.
type Profile struct {
	FormatVersion int    `json:"format_version"`
	UUID          string `json:"uuid"`
	Location      string `json:"location"`
	Snapshot      int64  `json:"snapshot,omitempty"`
	Snapshots     int    `json:"snapshots"`
	// Refs gives "branch" or "tag" for each name.
	Refs map[string]string `json:"refs,omitempty"`
	// Types are the kinds in the current schema, at any depth.
	Types       []table.Kind `json:"types"`
	PartitionBy []string     `json:"partition_by,omitempty"`
	// LiveSpecs counts the partition specs that live files use.
	LiveSpecs int      `json:"live_specs"`
	Formats   []string `json:"formats"`
	// Features are those of v3 in use: deletion-vectors, row-lineage, default-values,
	// multi-argument-transforms, encryption, and the names of v3 types.
	Features []string `json:"features"`

	Data            Count `json:"data"`
	PositionDeletes Count `json:"position_deletes"`
	EqualityDeletes Count `json:"equality_deletes"`
	Vectors         Count `json:"deletion_vectors"`
	// SharedPuffins counts the Puffin files that hold several live vectors.
	SharedPuffins int `json:"shared_puffins"`
	// FilesWithoutRowIDs counts the data files of a v3 table that have none yet.
	FilesWithoutRowIDs int `json:"files_without_row_ids"`
	// EqualityKeys are the dotted names of the columns that equality deletes match on.
	EqualityKeys []string `json:"equality_keys,omitempty"`
	Writers      []Writer `json:"writers"`

	nestedKeys, droppedKeys, lowerCase bool
	// uncounted is the number of data manifests whose rows the manifest list does not count.
	uncounted int
}

// Count sums live entries. For deletes, Rows is the number of deleted positions or keys.
type Count struct {
	Files int   `json:"files"`
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
}

// Writer is a program that committed retained snapshots, in its own words.
type Writer struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Library is the Iceberg library that the summary names, if any.
	Library string `json:"library,omitempty"`
	// FileName is how a writer that signs nothing names its delete files, with UUID for the part that varies.
	FileName  string `json:"-"`
	Snapshots int    `json:"snapshots"`
	// Commits are those snapshots, the latest first.
	Commits []*lake.Snapshot `json:"-"`
}

// String names the writer, or else its library.
func (w Writer) String() string {
	if w.Name == "unnamed" && w.Library != "" {
		return w.Library
	}
	if w.FileName != "" {
		return "an unnamed writer of files like " + w.FileName
	}
	return strings.TrimSpace(w.Name + " " + w.Version)
}

func (a *auditor) profile(head *view) *Profile {
	t := a.table
	p := &Profile{
		FormatVersion: t.FormatVersion,
		UUID:          t.UUID,
		Location:      t.Location,
		Snapshot:      t.CurrentSnapshotID,
		Snapshots:     len(t.Snapshots),
		Refs:          map[string]string{},
		Writers:       a.writers(),
	}
	for name, ref := range t.Refs {
		p.Refs[name] = ref.Type
	}
	for _, f := range t.PartitionBy() {
		p.PartitionBy = append(p.PartitionBy, f.String())
	}
	types, features := map[table.Kind]bool{}, map[string]bool{"encryption": len(t.EncryptionKeys) > 0}
	for f := range t.CurrentSchema().All() {
		types[f.Type.Kind] = true
		features[string(f.Type.Kind)] = !f.Type.Nested() && f.Type.NeedsV3()
		features["default-values"] = features["default-values"] || f.InitialDefault != nil || f.WriteDefault != nil
	}
	features["multi-argument-transforms"] = slices.ContainsFunc(
		slices.Concat(t.Specs, t.SortOrders),
		func(s lake.Spec) bool {
			return slices.ContainsFunc(s.Fields, func(f lake.SpecField) bool { return len(f.SourceIDs) > 1 })
		},
	)
	p.countFiles(t, head)
	features["deletion-vectors"] = p.Vectors.Files > 0
	features["row-lineage"] = t.FormatVersion >= 3 && p.FilesWithoutRowIDs < p.Data.Files
	p.Types, p.Features = members(types), members(features)
	return p
}

// members never returns nil, so that JSON has a list.
func members[K cmp.Ordered](set map[K]bool) []K {
	maps.DeleteFunc(set, func(_ K, in bool) bool { return !in })
	return append([]K{}, slices.Sorted(maps.Keys(set))...)
}

func (p *Profile) countFiles(t *lake.Table, head *view) {
	specs, formats, keys, puffins := map[int]bool{}, map[string]bool{}, map[int]bool{}, map[string]int{}
	for _, m := range head.Manifests {
		if m.Content.Value == int64(lake.Data) && (!m.Rows[lake.Added].Set || !m.Rows[lake.Existing].Set) {
			p.uncounted++
		}
	}
	for f := range head.Live() {
		specs[f.In.SpecID], formats[f.Format] = true, true
		count, size := &p.Data, f.Size
		switch {
		case f.IsVector():
			count, size = &p.Vectors, f.Length.Value
			puffins[f.Path]++
			if puffins[f.Path] == 2 {
				p.SharedPuffins++
			}
		case f.Content == lake.PositionDeletes:
			count = &p.PositionDeletes
		case f.Content == lake.EqualityDeletes:
			count = &p.EqualityDeletes
			for _, id := range f.EqualityIDs {
				keys[id] = true
			}
		case t.FormatVersion >= 3 && !f.FirstRowID.Set:
			p.FilesWithoutRowIDs++
		}
		count.Files, count.Rows, count.Bytes = count.Files+1, count.Rows+f.Rows, count.Bytes+size
	}
	lower := map[string]bool{}
	for format := range formats {
		lower[strings.ToLower(format)], p.lowerCase = true, p.lowerCase || format != strings.ToUpper(format)
	}
	p.LiveSpecs, p.Formats = len(specs), members(lower)
	for _, id := range members(keys) {
		if key, known := t.FindField(id); known {
			_, current := t.CurrentSchema().Find(id)
			p.EqualityKeys, p.nestedKeys, p.droppedKeys = append(p.EqualityKeys, key.Path), p.nestedKeys ||
				key.ParentID != 0, p.droppedKeys ||
				!current
		}
	}
}

// maxWriterLookups bounds the files opened to name writers that do not sign their snapshots.
const maxWriterLookups = 100

func (a *auditor) writers() []Writer {
	writers, lookups := []Writer{}, 0
	signature := func(w Writer) string { return w.Name + " " + w.Version + " " + w.Library + w.FileName }
	for _, s := range slices.Backward(a.table.InCommitOrder()) {
		if a.checked[s.ID] {
			continue
		}
		a.snapshot = s.ID
		w := Writer{
			Name:    s.Summary["engine-name"],
			Version: s.Summary["engine-version"],
			Library: s.Summary["iceberg-version"],
		}
		if w.Name == "" {
			w.Name, w.Library = w.Library, ""
		}
		if w.Name == "" && (a.exhaustive || lookups < maxWriterLookups) {
			w.Name, w.FileName = a.createdBy(s)
			lookups++
		}
		w.Name = cmp.Or(w.Name, "unnamed")
		i := slices.IndexFunc(writers, func(other Writer) bool { return signature(other) == signature(w) })
		if i < 0 {
			i, writers = len(writers), append(writers, w)
		}
		writers[i].Snapshots++
		writers[i].Commits = append(writers[i].Commits, s)
	}
	a.snapshot = 0
	slices.SortFunc(writers, func(x, y Writer) int {
		return cmp.Or(y.Snapshots-x.Snapshots, cmp.Compare(signature(x), signature(y)))
	})
	return writers
}

// createdBy returns the signature in one file that the snapshot added, or else the form of a vector's file name.
func (a *auditor) createdBy(s *lake.Snapshot) (name, fileName string) {
	v := a.view(s)
	if v == nil {
		return "", ""
	}
	for _, m := range v.Manifests {
		if m.AddedSnapshotID != lake.Some(s.ID) {
			continue
		}
		for f := range m.Entries() {
			if f.Status == lake.Added {
				name, err := a.signature(f)
				if errors.Is(err, store.ErrUnavailable) {
					a.ok(err)
				}
				if name != "" || !f.IsVector() {
					return name, ""
				}
				fileName = anyNumber.ReplaceAllString(anyUUID.ReplaceAllString(path.Base(f.Path), "UUID"), "N")
				break
			}
		}
	}
	return "", fileName
}

var (
	anyUUID   = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	anyNumber = regexp.MustCompile(`\d+`)
)

func (a *auditor) signature(f lake.Tracked) (string, error) {
	if f.IsVector() {
		puffin, err := a.reader.Puffin(a.ctx, f.Path)
		if err != nil {
			return "", err
		}
		name, _ := puffin.Properties["created-by"].(string)
		return name, nil
	}
	if !f.Is("parquet") {
		return "", nil // only Parquet names its writer
	}
	footer, err := a.reader.Footer(a.ctx, f)
	if err != nil {
		return "", err
	}
	return footer.CreatedBy, nil
}
