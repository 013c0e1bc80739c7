package mirror

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/avro"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/store"
)

// planRelocation decides whether the copy can keep the source's paths. A file: or hdfs: path that it kept
// would let an engine read, and an expiry delete, the real file.
func (p *Plan) planRelocation() {
	p.Relocated = p.foreign && !p.Sampled || !store.IsPortable(strings.TrimSuffix(p.table.Location, "/")+"/data")
	for uri := range p.files {
		p.Relocated = p.Relocated || !store.IsPortable(uri)
	}
	for _, f := range p.deletes {
		if p.Relocated && f.IsPositionFile() {
			p.Reencoded++
		}
	}
}

// relocation gives every file of a table a new path in the private store.
type relocation struct {
	files  lake.Store
	reader *lake.Reader
	folder string
	// names gives each old path its new one.
	names map[string]string
	// made holds the files that were written anew, by their new paths.
	made map[string][]byte
}

// relocate rewrites the table at location, which derive may have made. It returns the origin of each file
// that can be copied as it is, and the files that cannot, both by their new paths.
func (p *Plan) relocate(
	ctx context.Context, location, folder string, derived map[string][]byte,
) (origins map[string]string, made map[string][]byte, err error) {
	ours := &store.Memory{}
	for uri, data := range derived {
		ours.Put(uri, data)
	}
	files := store.Mapped(store.Moves{folder: folder}, ours, p.store)
	t, err := lake.Load(ctx, files, location)
	if err != nil {
		return nil, nil, err
	}
	r := &relocation{files: files, reader: t.Reader(), folder: folder + "/table", made: map[string][]byte{}}
	manifests, deletes, err := r.nameFiles(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range deletes {
		// Only an old snapshot can do without a file.
		if err := r.rewriteDeletes(ctx, f); err != nil && (p.files[f.Path] || !errors.Is(err, fs.ErrNotExist)) {
			return nil, nil, err
		}
	}
	for _, uri := range manifests {
		if r.made[r.names[uri]], err = filter(ctx, files, uri, r.rewriteEntry); err != nil {
			return nil, nil, err
		}
	}
	if r.made[location], err = r.rewriteMetadata(ctx, t); err != nil {
		return nil, nil, err
	}
	origins = map[string]string{}
	for uri := range p.files {
		if name, named := r.names[uri]; named && r.made[name] == nil {
			origins[name] = uri
		}
	}
	return origins, r.made, nil
}

// nameFiles chooses a new path for every path that the table holds anywhere. New paths sort as
// the old ones do, so a position delete file stays sorted, or unsorted, with its rows in the same order.
func (r *relocation) nameFiles(
	ctx context.Context,
	t *lake.Table,
) (manifests []string, deletes []lake.Tracked, _ error) {
	metadata, data, read := statisticsFiles(t), []string{}, map[string]bool{}
	for i := range t.Snapshots {
		contents, err := r.reader.Contents(ctx, &t.Snapshots[i])
		if err != nil {
			return nil, nil, err
		}
		metadata = append(metadata, t.Snapshots[i].ManifestList)
		for _, m := range contents.Manifests {
			if read[m.Path] {
				continue
			}
			read[m.Path], manifests = true, append(manifests, m.Path)
			for f := range m.Entries() {
				data = append(data, f.Path, f.Referenced)
				if f.Content == lake.PositionDeletes && f.Live() && !read[f.Path] {
					read[f.Path], deletes = true, append(deletes, f)
				}
			}
		}
	}
	for _, f := range deletes {
		if f.IsVector() {
			continue
		}
		content, err := r.reader.PositionFile(ctx, f)
		if err == nil {
			data = slices.AppendSeq(data, maps.Keys(content.ByPath))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
	}
	r.names = map[string]string{}
	for kind, uris := range map[string][]string{"metadata": slices.Concat(metadata, manifests), "data": data} {
		for i, uri := range slices.Compact(slices.Sorted(slices.Values(uris))) {
			base := unsafeInName.ReplaceAllString(path.Base(uri), "_")
			r.names[uri] = fmt.Sprintf("%s/%s/%08d-%s", r.folder, kind, i, base[max(len(base)-200, 0):])
		}
	}
	delete(r.names, "")
	return manifests, deletes, nil
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// rename rewrites the path under a key, and returns the new one.
func (r *relocation) rename(object record, key string) string {
	old, _ := object[key].(string)
	if old != "" {
		object[key] = r.names[old]
	}
	return r.names[old]
}

func (r *relocation) rewriteDeletes(ctx context.Context, f lake.Tracked) (err error) {
	var data []byte
	if f.IsVector() {
		data, err = r.rewritePuffin(ctx, f.Path)
	} else {
		var rows []decode.Position
		err = r.reader.Positions(ctx, f, func(uri string, position int64) error {
			rows = append(rows, decode.Position{Path: r.names[uri], Position: position})
			return nil
		})
		if err == nil {
			data, err = lake.EncodePositions(ctx, f.Format, rows)
		}
	}
	if err == nil {
		r.made[r.names[f.Path]] = data
	}
	return err
}

// rewritePuffin keeps the vectors at their offsets, and writes a new footer after them.
func (r *relocation) rewritePuffin(ctx context.Context, uri string) ([]byte, error) {
	footer, err := r.reader.Puffin(ctx, uri)
	if err != nil {
		return nil, err
	}
	stored, err := decode.ReadFile(ctx, r.files, uri)
	if err != nil {
		return nil, err
	}
	var blobs []record
	for _, b := range footer.Blobs {
		properties := maps.Clone(b.Properties)
		r.rename(properties, "referenced-data-file")
		blobs = append(blobs, record{
			"type": b.Type, "fields": b.Fields, "snapshot-id": b.SnapshotID, "sequence-number": b.SequenceNumber,
			"offset": b.Offset, "length": b.Length, "properties": properties,
		})
	}
	return endPuffin(stored[:footer.BlobsEnd], blobs)
}

const puffinMagic = "PFA1"

// endPuffin adds the footer to the start of a Puffin file.
func endPuffin(start []byte, blobs []record) ([]byte, error) {
	payload, err := json.Marshal(record{"blobs": blobs})
	const noFlags = "\x00\x00\x00\x00"
	size := binary.LittleEndian.AppendUint32(nil, uint32(len(payload)))
	return slices.Concat(start, []byte(puffinMagic), payload, size, []byte(noFlags+puffinMagic)), err
}

func (r *relocation) rewriteEntry(_ int, entry record) (bool, error) {
	file, _ := entry["data_file"].(record)
	name := r.rename(file, "file_path")
	if name == "" {
		return false, errors.New("an entry has no field named data_file.file_path")
	}
	r.rename(file, "referenced_data_file")
	if data, rewritten := r.made[name]; rewritten {
		file["file_size_in_bytes"], file["split_offsets"], file["column_sizes"] = int64(len(data)), nil, nil
	}
	// A bound that is cut short names no file, and becomes one that holds every data file.
	for key, widest := range map[string]string{"lower_bounds": r.folder + "/data/", "upper_bounds": r.folder + "/data0"} {
		bounds, _ := file[key].([]any)
		for _, bound := range bounds {
			if pair, _ := bound.(record); avro.AsLong(pair["key"]) == lake.Some(decode.FilePathID) {
				old, _ := pair["value"].([]byte)
				pair["value"] = []byte(cmp.Or(r.names[string(old)], widest))
			}
		}
	}
	return true, nil
}

func (r *relocation) rewriteListed(_ int, ref record) (bool, error) {
	name := r.rename(ref, "manifest_path")
	if name == "" {
		return false, errors.New("a record has no field named manifest_path")
	}
	ref["manifest_length"] = int64(len(r.made[name]))
	return true, nil
}

func (r *relocation) rewriteMetadata(ctx context.Context, t *lake.Table) ([]byte, error) {
	metadata, err := parse(t.Raw)
	if err != nil {
		return nil, err
	}
	metadata["location"] = r.folder
	properties, _ := metadata["properties"].(record)
	maps.DeleteFunc(properties, func(key string, _ any) bool { return scenario.IsPathProperty(key) })
	for _, key := range []string{"snapshots", "statistics", "partition-statistics"} {
		items, _ := metadata[key].([]any)
		for _, item := range items {
			object, _ := item.(record)
			r.rename(object, "statistics-path")
			if list, _ := object["manifest-list"].(string); list != "" {
				r.made[r.rename(object, "manifest-list")], err = filter(ctx, r.files, list, r.rewriteListed)
				if err != nil {
					return nil, err
				}
			}
			manifests, _ := object["manifests"].([]any)
			for i, uri := range manifests {
				manifests[i] = r.names[fmt.Sprint(uri)]
			}
		}
	}
	return json.Marshal(metadata)
}
