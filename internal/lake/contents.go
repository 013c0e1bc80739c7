package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/icetrial/icetrial/internal/lake/avro"
)

// Contents are the manifests of one snapshot.
type Contents struct {
	Snapshot *Snapshot
	// ListFields is the manifest list's schema. It is nil for a v1 snapshot that has no list.
	ListFields []avro.Field
	Manifests  []*Listed
}

// Listed is a manifest together with the list's record of it, from which its entries inherit.
type Listed struct {
	ManifestRef
	// Manifest is empty when Err is set: the manifest is then missing or broken.
	Manifest *Manifest
	Err      error
	// Summaries describe the manifest's values of each partition field. A list may leave them out.
	Summaries []PartitionSummary

	// schema is that of the snapshot which lists the manifest.
	schema *Schema
}

// Tracked is an entry together with the values that a reader gives it.
type Tracked struct {
	*Entry
	In           *Listed
	Sequence     int64 // the data sequence number
	FileSequence int64
	FirstRowID   Optional
}

// Contents reads a snapshot's manifest list and manifests. A broken manifest
// does not stop it: see Listed.Err. A nil snapshot has no manifests.
func (r *Reader) Contents(ctx context.Context, s *Snapshot) (*Contents, error) {
	c := &Contents{Snapshot: s}
	if s == nil {
		return c, nil
	}
	list, err := r.manifestList(ctx, s)
	if err != nil {
		return nil, err
	}
	c.ListFields = list.Fields
	loaded := make(map[string]*Manifest, len(list.Manifests))
	for i, ref := range list.Manifests {
		if ref.Encrypted {
			return nil, fmt.Errorf("%w: %s is encrypted", ErrRowsNotChecked, ref.Path)
		}
		r.prefetchManifests(ctx, list, i)
		m := &Listed{
			ManifestRef: ref,
			Manifest:    r.atHand(ref.Path),
			Summaries:   list.summaries[i],
			schema:      r.table.SchemaOf(s),
		}
		if m.Manifest == nil {
			m.Manifest, m.Err = decoded(ctx, r, ref.Path, "manifest", decodeManifest)
		}
		switch {
		case m.Err == nil:
			loaded[ref.Path] = m.Manifest
		case errors.Is(m.Err, ErrUnreadable):
			m.Manifest = &Manifest{}
		default:
			return nil, m.Err
		}
		if s.ManifestList == "" {
			m.SpecID, _ = strconv.Atoi(m.Manifest.Header["partition-spec-id"]) // absent means 0
		}
		c.Manifests = append(c.Manifests, m)
	}
	r.recent = loaded
	return c, nil
}

func (r *Reader) atHand(manifest string) *Manifest {
	return cmp.Or(r.recent[manifest], r.held[manifest])
}

func (r *Reader) manifestList(ctx context.Context, s *Snapshot) (*ManifestList, error) {
	switch {
	case s.KeyID != "":
		return nil, fmt.Errorf("%w: snapshot %d is encrypted", ErrRowsNotChecked, s.ID)
	case s.ManifestList != "":
		return decoded(ctx, r, s.ManifestList, "list", decodeManifestList)
	case s.Manifests == nil:
		return nil, &FileError{URI: r.table.MetadataLocation, Err: fmt.Errorf("snapshot %d has no manifest-list", s.ID)}
	}
	list := &ManifestList{summaries: make([][]PartitionSummary, len(s.Manifests))}
	for _, path := range s.Manifests {
		list.Manifests = append(list.Manifests, ManifestRef{Path: path})
	}
	return list, nil
}

// ManifestBytes returns the size of the current snapshot's manifests, as far as its manifest list gives it.
func (t *Table) ManifestBytes(ctx context.Context) (bytes int64, err error) {
	current, err := t.Current()
	if current == nil {
		return 0, err
	}
	list, err := t.Reader().manifestList(ctx, current)
	if err != nil {
		return 0, err
	}
	for _, m := range list.Manifests {
		bytes += m.Length.Value
	}
	return bytes, nil
}

// Err returns the error of the first manifest that could not be read.
func (c *Contents) Err() error {
	for _, m := range c.Manifests {
		if m.Err != nil {
			return m.Err
		}
	}
	return nil
}

// Live yields the snapshot's data and delete files, in the order stored.
func (c *Contents) Live() iter.Seq[Tracked] {
	return func(yield func(Tracked) bool) {
		for _, m := range c.Manifests {
			for f := range m.Entries() {
				if f.Live() && !yield(f) {
					return
				}
			}
		}
	}
}

// Entries yields every entry, deleted ones too, with inheritance applied.
func (m *Listed) Entries() iter.Seq[Tracked] {
	return func(yield func(Tracked) bool) {
		next := m.FirstRowID
		for i := range m.Manifest.Entries {
			e := &m.Manifest.Entries[i]
			f := Tracked{
				Entry:        e,
				In:           m,
				Sequence:     m.inherit(e.StoredSequence),
				FileSequence: m.inherit(e.StoredFileSequence),
			}
			if e.Content == Data {
				f.FirstRowID = e.StoredFirstRowID
			}
			if next.Set && e.inheritsRowID() {
				f.FirstRowID = next
				next.Value += e.Rows
			}
			if !yield(f) {
				return
			}
		}
	}
}

// inherit applies to entries of any status. Only added ones may rely on it, but
// a v1 manifest, whose number is 0, stores none.
func (m *Listed) inherit(stored Optional) int64 {
	if stored.Set {
		return stored.Value
	}
	return m.Sequence.Value
}

// inheritsRowID leaves out deleted entries. The spec's wording does not, but its
// sum of added and existing rows and the reference code both do.
func (e *Entry) inheritsRowID() bool { return e.Content == Data && e.Live() && !e.StoredFirstRowID.Set }

// InheritingRows counts the rows that get their ids from the manifest's first_row_id.
func (m *Manifest) InheritingRows() (rows int64) {
	for i := range m.Entries {
		if e := &m.Entries[i]; e.inheritsRowID() {
			rows += e.Rows
		}
	}
	return rows
}
