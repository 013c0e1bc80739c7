package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unique"

	"github.com/icetrial/icetrial/internal/lake/avro"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

// Status says what a manifest entry does with its file.
type Status int8

// The statuses of the spec.
const (
	Existing Status = iota
	Added
	Deleted
)

// Content is the kind of a file. A manifest's is Data, or 1 for any deletes.
type Content int8

// The kinds of content of the spec.
const (
	Data Content = iota
	PositionDeletes
	EqualityDeletes
)

// ManifestList is a manifest list as stored.
type ManifestList struct {
	Fields    []avro.Field
	Manifests []ManifestRef
	summaries [][]PartitionSummary // by manifest
}

// PartitionSummary is a manifest list's account of one partition field in one manifest, as stored.
type PartitionSummary struct {
	// NoNulls and NoNaNs are set when the list says that there are none.
	NoNulls, NoNaNs bool
	// The bounds are nil when the list has none.
	Lower, Upper []byte
}

// ManifestRef is one record of a manifest list, as stored.
type ManifestRef struct {
	Path            string
	Length          Optional
	SpecID          int
	Content         Optional
	Sequence        Optional
	MinSequence     Optional
	AddedSnapshotID Optional
	Files, Rows     [3]Optional // by Status
	FirstRowID      Optional
	Encrypted       bool
}

// Manifest is a manifest as stored, with nothing inherited.
type Manifest struct {
	Size    int64
	Header  map[string]string
	Fields  []avro.Field
	Entries []Entry
}

// IsV1 reports whether the manifest has the form of v1, which stays lawful in later versions.
// Spark's add_files writes such manifests even into a v2 table.
func (m *Manifest) IsV1() bool {
	return !slices.ContainsFunc(
		m.Fields,
		func(f avro.Field) bool { return f.Path == "sequence_number" || f.Path == "data_file.content" },
	)
}

// Entry is one manifest entry as stored, with nothing inherited.
type Entry struct {
	Status    Status
	Content   Content
	Encrypted bool

	SnapshotID         Optional
	StoredSequence     Optional
	StoredFileSequence Optional
	StoredFirstRowID   Optional

	Path        string
	Format      string // in the case that the writer chose
	Partition   *Partition
	Rows, Size  int64
	SortOrderID Optional

	// DeleteFields is never nil. The entries that store none of them share one, which saves a third of their memory.
	*DeleteFields
}

// DeleteFields are the fields that only the entry of a delete file should store.
type DeleteFields struct {
	EqualityIDs []int
	// The data file that a position delete is confined to, and a vector's place in its Puffin file.
	Referenced     string
	Offset, Length Optional
	// paths is set for a position delete file that has both bounds of file_path, and is confined to no data file.
	paths *pathBounds
}

var noDeleteFields = &DeleteFields{}

type pathBounds struct{ lower, upper string }

// Live reports whether the file is part of the snapshot.
func (e *Entry) Live() bool { return e.Status != Deleted }

// Is reports whether the file has the given format, in either case.
func (e *Entry) Is(format string) bool { return strings.EqualFold(e.Format, format) }

// IsVector reports whether the entry is a deletion vector.
func (e *Entry) IsVector() bool { return e.Is("puffin") }

// IsData reports whether the entry is a data file. A vector is none, whatever its content says.
func (e *Entry) IsData() bool { return e.Content == Data && !e.IsVector() }

// IsPositionFile reports whether the entry is a position delete file of v2.
func (e *Entry) IsPositionFile() bool { return e.Content == PositionDeletes && !e.IsVector() }

// FileKey identifies a file across snapshots. Vectors share Puffin files, so their offset counts.
type FileKey struct {
	Path   string
	Offset int64
}

// Key returns the file's identity.
func (e *Entry) Key() FileKey {
	if e.IsVector() {
		return FileKey{e.Path, e.Offset.Value}
	}
	return FileKey{Path: e.Path}
}

func decodeManifestList(f store.File) (*ManifestList, int64, error) {
	file, err := avro.Open(f)
	if err != nil {
		return nil, 0, err
	}
	list := &ManifestList{Fields: file.Fields()}
	weight := int64(2048)
	err = file.Each(func(r *avro.Record) error {
		ref := ManifestRef{
			Path:            r.Text(500, "manifest_path", true),
			Length:          r.Optional(501, "manifest_length"),
			SpecID:          int(r.Long(502, "partition_spec_id")),
			Content:         r.Optional(517, "content"),
			Sequence:        r.Optional(515, "sequence_number"),
			MinSequence:     r.Optional(516, "min_sequence_number"),
			AddedSnapshotID: r.Optional(503, "added_snapshot_id"),
			Files: [3]Optional{
				r.Optional(505, "existing_files_count"),
				r.Optional(504, "added_files_count"),
				r.Optional(506, "deleted_files_count"),
			},
			Rows: [3]Optional{
				r.Optional(513, "existing_rows_count"),
				r.Optional(512, "added_rows_count"),
				r.Optional(514, "deleted_rows_count"),
			},
			FirstRowID: r.Optional(520, "first_row_id"),
			Encrypted:  hasBytes(r.Get(519, "key_metadata")),
		}
		var summaries []PartitionSummary
		for _, field := range r.Records(507, "partitions") {
			s := PartitionSummary{
				NoNulls: field.Get(509, "contains_null") == false,
				NoNaNs:  field.Get(518, "contains_nan") == false,
			}
			s.Lower, _ = field.Get(510, "lower_bound").([]byte)
			s.Upper, _ = field.Get(511, "upper_bound").([]byte)
			summaries, weight = append(summaries, s), weight+int64(60+len(s.Lower)+len(s.Upper))
		}
		list.Manifests, list.summaries = append(list.Manifests, ref), append(list.summaries, summaries)
		return grow(&weight, 250+len(ref.Path))
	})
	return list, weight, err
}

func hasBytes(v any) bool {
	b, _ := v.([]byte)
	return len(b) > 0
}

// grow tallies the memory that one file's decoded content takes.
func grow(weight *int64, by int) error {
	if *weight += int64(by); *weight > maxDecodedBytes {
		return decode.OverLimit("the decoded size in bytes", maxDecodedBytes)
	}
	return nil
}

// The ids of an entry's bounds, and of its other metrics and split offsets.
var (
	boundIDs  = []int64{125, 128}
	metricIDs = []int64{108, 109, 110, 137, 111, 132}
)

var errNeedsBounds = errors.New("a position delete file needs its bounds")

// decodeManifest first tries without the bounds, which are most of the far larger manifests of data files.
func decodeManifest(f store.File) (*Manifest, int64, error) {
	m, weight, err := decodeEntries(f, slices.Concat(metricIDs, boundIDs))
	if errors.Is(err, errNeedsBounds) {
		return decodeEntries(f, metricIDs)
	}
	return m, weight, err
}

func decodeEntries(f store.File, unwanted []int64) (*Manifest, int64, error) {
	file, err := avro.Open(f, unwanted...)
	if err != nil {
		return nil, 0, err
	}
	m := &Manifest{Size: f.Info().Size, Header: file.Header, Fields: file.Fields()}
	weight := int64(4096 + len(file.Header["schema"]))
	partitions := map[string]*Partition{}
	err = file.Each(func(r *avro.Record) error {
		e, err := decodeEntry(r)
		if err != nil {
			return err
		} else if e.IsPositionFile() && file.Skips(boundIDs[0]) {
			return errNeedsBounds
		}
		if known, ok := partitions[e.Partition.Key]; ok {
			e.Partition = known
		} else {
			partitions[e.Partition.Key] = e.Partition
			weight += int64(100 + 2*len(e.Partition.Key) + 32*len(e.Partition.Values))
		}
		m.Entries = append(m.Entries, e)
		return grow(&weight, e.weight())
	})
	m.Entries = slices.Clone(m.Entries) // without the room to grow
	return m, weight, err
}

// weight is about how many bytes the entry takes in memory.
func (e *Entry) weight() int {
	bytes := 160 + len(e.Path) + len(e.Format)
	if e.DeleteFields != noDeleteFields {
		bytes += 80 + len(e.Referenced) + 8*len(e.EqualityIDs)
	}
	if e.paths != nil {
		bytes += 32 + len(e.paths.lower) + len(e.paths.upper)
	}
	return bytes
}

func decodeEntry(r *avro.Record) (Entry, error) {
	file := r.Record(2, "data_file")
	status, content := r.Long(0, "status"), file.Optional(134, "content").Value
	if status < 0 || status > int64(Deleted) {
		return Entry{}, fmt.Errorf("status %d is not defined", status)
	}
	if content < 0 || content > int64(EqualityDeletes) {
		return Entry{}, fmt.Errorf("content %d is not defined", content)
	}
	e := Entry{
		Status:             Status(status),
		Content:            Content(content),
		Encrypted:          hasBytes(file.Get(131, "key_metadata")),
		SnapshotID:         r.Optional(1, "snapshot_id"),
		StoredSequence:     r.Optional(3, "sequence_number"),
		StoredFileSequence: r.Optional(4, "file_sequence_number"),
		StoredFirstRowID:   file.Optional(142, "first_row_id"),
		Path:               file.Text(100, "file_path", true),
		Format:             unique.Make(file.Text(101, "file_format", true)).Value(),
		Rows:               file.Long(103, "record_count"),
		Size:               file.Long(104, "file_size_in_bytes"),
		SortOrderID:        file.Optional(140, "sort_order_id"),
	}
	e.DeleteFields = decodeDeleteFields(file, e.IsPositionFile())
	var err error
	e.Partition, err = decodePartition(file)
	return e, err
}

func decodeDeleteFields(file *avro.Record, isPositionFile bool) *DeleteFields {
	d := DeleteFields{
		Referenced: file.Text(143, "referenced_data_file", false),
		Offset:     file.Optional(144, "content_offset"),
		Length:     file.Optional(145, "content_size_in_bytes"),
	}
	for _, id := range file.List(135, "equality_ids") {
		d.EqualityIDs = append(d.EqualityIDs, int(avro.AsLong(id).Value))
	}
	if isPositionFile && d.Referenced == "" {
		lower := metricMap[[]byte](file.List(125, "lower_bounds"))[decode.FilePathID]
		upper := metricMap[[]byte](file.List(128, "upper_bounds"))[decode.FilePathID]
		if len(lower) > 0 && len(upper) > 0 {
			d.paths = &pathBounds{string(lower), string(upper)}
		}
	}
	if d.Referenced == "" && !d.Offset.Set && !d.Length.Set && d.EqualityIDs == nil && d.paths == nil {
		return noDeleteFields
	}
	return new(d)
}

// Metrics are the statistics that an entry stores about its file, by field id.
type Metrics struct {
	Values, Nulls, NaNs map[int]int64
	Lower, Upper        map[int][]byte
}

// Metrics visits the statistics of each live entry of a manifest. They are kept
// out of Entry because they can outweigh the rest many times over.
func (r *Reader) Metrics(ctx context.Context, manifest string, visit func(path string, m Metrics) error) error {
	f, err := r.open(ctx, manifest)
	if err != nil {
		return err
	}
	defer release(f)
	file, err := avro.Open(f)
	if err != nil {
		return decode.Blame(manifest, err)
	}
	return decode.Blame(manifest, file.Each(func(entry *avro.Record) error {
		if entry.Long(0, "status") == int64(Deleted) {
			return nil
		}
		data := entry.Record(2, "data_file")
		return visit(data.Text(100, "file_path", true), Metrics{
			Values: metricMap[int64](data.List(109, "value_counts")),
			Nulls:  metricMap[int64](data.List(110, "null_value_counts")),
			NaNs:   metricMap[int64](data.List(137, "nan_value_counts")),
			Lower:  metricMap[[]byte](data.List(125, "lower_bounds")),
			Upper:  metricMap[[]byte](data.List(128, "upper_bounds")),
		})
	}))
}

func metricMap[V any](pairs []any) map[int]V {
	metrics := make(map[int]V, len(pairs))
	for _, pair := range pairs {
		pair, _ := pair.(map[string]any)
		if value, ok := pair["value"].(V); ok {
			metrics[int(avro.AsLong(pair["key"]).Value)] = value
		}
	}
	return metrics
}
