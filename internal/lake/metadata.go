package lake

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// MaxFormatVersion is the newest table format that this package reads.
const MaxFormatVersion = 3

// Table is one metadata file of a table. It is immutable and safe for concurrent use.
type Table struct {
	// MetadataLocation is where the file was read, and Raw its JSON, after any gzip.
	MetadataLocation string `json:"-"`
	Raw              []byte `json:"-"`

	FormatVersion int               `json:"format-version"`
	UUID          string            `json:"table-uuid"`
	Location      string            `json:"location"`
	Properties    map[string]string `json:"properties"`
	// CurrentSnapshotID is 0 when the table has no current snapshot.
	CurrentSnapshotID   int64           `json:"-"`
	Snapshots           []Snapshot      `json:"snapshots"`
	Refs                map[string]Ref  `json:"refs"` // as stored: main may be absent
	LastSequenceNumber  int64           `json:"last-sequence-number"`
	NextRowID           Optional        `json:"next-row-id"`
	Schemas             []Schema        `json:"schemas"`
	CurrentSchemaID     int             `json:"current-schema-id"`
	Specs               []Spec          `json:"partition-specs"`
	DefaultSpecID       int             `json:"default-spec-id"`
	SortOrders          []Spec          `json:"sort-orders"`           // only their fields' sources and transforms
	DefaultSortOrderID  int             `json:"default-sort-order-id"` // 0 is unsorted
	EncryptionKeys      []EncryptionKey `json:"encryption-keys"`
	Statistics          []Statistics    `json:"-"`
	PartitionStatistics []Statistics    `json:"-"`
	MetadataLog         []LogEntry      `json:"metadata-log"`
	// BadStatistics gives the key of each list of statistics that is not as the spec has it. No row depends on them.
	BadStatistics []string `json:"-"`

	store     Store
	current   Optional
	snapshots map[int64]*Snapshot
}

// LogEntry names an earlier metadata file.
type LogEntry struct {
	File string `json:"metadata-file"`
}

// Statistics names a file of statistics about one snapshot.
type Statistics struct {
	SnapshotID int64  `json:"snapshot-id"`
	Path       string `json:"statistics-path"`
	Size       int64  `json:"file-size-in-bytes"`
}

// Snapshot is a snapshot as the metadata file stores it.
type Snapshot struct {
	ID             int64             `json:"snapshot-id"`
	ParentID       Optional          `json:"parent-snapshot-id"`
	SequenceNumber Optional          `json:"sequence-number"`
	TimestampMS    int64             `json:"timestamp-ms"`
	ManifestList   string            `json:"manifest-list"`
	Manifests      []string          `json:"manifests"` // v1 only
	Summary        map[string]string `json:"summary"`
	SchemaID       Optional          `json:"schema-id"`
	FirstRowID     Optional          `json:"first-row-id"`
	AddedRows      Optional          `json:"added-rows"`
	KeyID          string            `json:"key-id"`
}

// Operation is append, replace, overwrite or delete, or empty in some v1 snapshots.
func (s *Snapshot) Operation() string { return s.Summary["operation"] }

// Ref is a branch or a tag.
type Ref struct {
	SnapshotID int64  `json:"snapshot-id"`
	Type       string `json:"type"`
}

// EncryptionKey is an entry of encryption-keys.
type EncryptionKey struct {
	ID       string `json:"key-id"`
	Metadata string `json:"encrypted-key-metadata"`
}

// Load reads a metadata file, which may be gzipped.
func Load(ctx context.Context, files Store, uri string) (*Table, error) {
	f, err := files.Open(ctx, uri)
	if err != nil {
		return nil, decode.Blame(uri, err)
	}
	return parseFile(files, uri, f)
}

// Load reads another of the table's metadata files, which may have been fetched ahead of time.
func (r *Reader) Load(ctx context.Context, uri string) (*Table, error) {
	f, err := r.open(ctx, uri)
	if err != nil {
		return nil, err
	}
	return parseFile(r.store, uri, f)
}

func parseFile(files Store, uri string, f store.File) (*Table, error) {
	defer release(f)
	data, err := decode.ReadRange(f, 0, f.Info().Size, maxMetadataBytes)
	if err != nil {
		return nil, decode.Blame(uri, err)
	}
	return Parse(files, uri, data)
}

// Parse is Load for a metadata file whose bytes are at hand.
func Parse(files Store, uri string, data []byte) (*Table, error) {
	t, err := parseMetadata(data)
	if err != nil {
		return nil, decode.Blame(uri, err)
	}
	t.MetadataLocation, t.store = uri, files
	return t, nil
}

// On returns the table with its files in another store.
func (t *Table) On(files Store) *Table {
	moved := *t
	moved.store = files
	return &moved
}

// LoadOther reads another metadata file from the table's store, such as one from its log.
func (t *Table) LoadOther(ctx context.Context, metadataLocation string) (*Table, error) {
	return Load(ctx, t.store, metadataLocation)
}

func gunzip(data []byte) ([]byte, error) {
	unzip, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	// Measuring first keeps a small, hostile file from costing the whole limit.
	size, err := io.Copy(io.Discard, io.LimitReader(unzip, maxMetadataBytes+1))
	if err != nil {
		return nil, err
	} else if size > maxMetadataBytes {
		return nil, decode.OverLimit("the unzipped size", maxMetadataBytes)
	}
	if err := unzip.Reset(bytes.NewReader(data)); err != nil {
		return nil, err
	}
	plain := make([]byte, size)
	_, err = io.ReadFull(unzip, plain)
	return plain, err
}

func parseMetadata(data []byte) (_ *Table, err error) {
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		if data, err = gunzip(data); err != nil {
			return nil, err
		}
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	t := &Table{Raw: data}
	stored := struct {
		*Table
		Current  Optional    `json:"current-snapshot-id"`
		V1Schema *Schema     `json:"schema"`
		V1Spec   []SpecField `json:"partition-spec"`

		Statistics          json.RawMessage `json:"statistics"`
		PartitionStatistics json.RawMessage `json:"partition-statistics"`
	}{Table: t}
	err = unmarshalBounded(data, &stored)
	switch {
	case t.FormatVersion > MaxFormatVersion:
		return nil, fmt.Errorf(
			"%w: format version %d is newer than %d", ErrRowsNotChecked, t.FormatVersion, MaxFormatVersion,
		)
	case err != nil:
		return nil, fmt.Errorf("not table metadata: %w", err)
	case t.FormatVersion < 1:
		return nil, errors.New("not table metadata: it has no format-version")
	}
	if len(t.Schemas) == 0 && stored.V1Schema != nil {
		t.Schemas, t.CurrentSchemaID = []Schema{*stored.V1Schema}, stored.V1Schema.ID
	}
	if len(t.Specs) == 0 {
		t.Specs = []Spec{{ID: t.DefaultSpecID, Fields: stored.V1Spec}}
	}
	if t.Schema(t.CurrentSchemaID) == nil {
		return nil, fmt.Errorf("current-schema-id %d is not among the schemas", t.CurrentSchemaID)
	}
	if stored.Current.Set && stored.Current.Value != -1 {
		t.current, t.CurrentSnapshotID = stored.Current, stored.Current.Value
	}
	t.Statistics = t.parseStatistics("statistics", stored.Statistics)
	t.PartitionStatistics = t.parseStatistics("partition-statistics", stored.PartitionStatistics)
	t.snapshots = make(map[int64]*Snapshot, len(t.Snapshots))
	for i := range t.Snapshots {
		t.snapshots[t.Snapshots[i].ID] = &t.Snapshots[i]
	}
	return t, nil
}

// parseStatistics returns the entries that name a file, whatever else is wrong with the list.
func (t *Table) parseStatistics(key string, stored json.RawMessage) []Statistics {
	if stored == nil {
		return nil
	}
	var all []Statistics
	err := json.Unmarshal(stored, &all) // it goes on after a value of the wrong type
	named := slices.DeleteFunc(all, func(s Statistics) bool { return s.Path == "" })
	if err != nil || len(named) < len(all) {
		t.BadStatistics = append(t.BadStatistics, key)
	}
	return named
}

// unmarshalBounded refuses JSON such as [{},{},...], which takes fifty times its size once decoded.
func unmarshalBounded(data []byte, into any) error {
	if bytes.Count(data, []byte("{")) > maxJSONObjects || bytes.Count(data, []byte(",")) > 10*maxJSONObjects {
		return decode.OverLimit("the number of JSON objects", maxJSONObjects)
	}
	return json.Unmarshal(data, into)
}

// InCommitOrder returns the retained snapshots, the oldest first.
func (t *Table) InCommitOrder() []*Snapshot {
	ordered := make([]*Snapshot, len(t.Snapshots))
	for i := range t.Snapshots {
		ordered[i] = &t.Snapshots[i]
	}
	slices.SortStableFunc(
		ordered,
		func(a, b *Snapshot) int { return cmp.Compare(a.SequenceNumber.Value, b.SequenceNumber.Value) },
	)
	return ordered
}

// Snapshot returns a retained snapshot, or nil.
func (t *Table) Snapshot(id int64) *Snapshot { return t.snapshots[id] }

// Current returns the current snapshot. It is nil, with no error, when the table has none.
func (t *Table) Current() (*Snapshot, error) {
	if !t.current.Set {
		return nil, nil
	}
	return t.referenced("current-snapshot-id", t.current.Value)
}

func (t *Table) referenced(by string, id int64) (*Snapshot, error) {
	if s := t.Snapshot(id); s != nil {
		return s, nil
	}
	return nil, &FileError{
		URI: t.MetadataLocation,
		Err: fmt.Errorf("%s names snapshot %d, which the table does not have", by, id),
	}
}

// Schema returns the schema with the given id, or nil.
func (t *Table) Schema(id int) *Schema {
	for i := range t.Schemas {
		if t.Schemas[i].ID == id {
			return &t.Schemas[i]
		}
	}
	return nil
}

// CurrentSchema returns the schema that current-schema-id names.
func (t *Table) CurrentSchema() *Schema { return t.Schema(t.CurrentSchemaID) }

// SchemaOf returns the schema that a snapshot was written with, or else the current one.
func (t *Table) SchemaOf(s *Snapshot) *Schema {
	if schema := t.Schema(int(s.SchemaID.Value)); s.SchemaID.Set && schema != nil {
		return schema
	}
	return t.CurrentSchema()
}

// Spec returns the partition spec with the given id, or nil.
func (t *Table) Spec(id int) *Spec {
	for i := range t.Specs {
		if t.Specs[i].ID == id {
			return &t.Specs[i]
		}
	}
	return nil
}

// Lacks returns the first of some properties that the table does not have, or "". They are given as KEY=VALUE, with
// spaces between.
func (t *Table) Lacks(properties string) string {
	for pair := range strings.FieldsSeq(properties) {
		if key, value, _ := strings.Cut(pair, "="); t.Properties[key] != value {
			return pair
		}
	}
	return ""
}
