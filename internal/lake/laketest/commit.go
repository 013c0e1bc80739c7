package laketest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Commit describes a new snapshot. The Edit hooks may be nil. They change what
// is stored, and leave the builder's own accounts as the spec would have them.
type Commit struct {
	// Operation defaults to append.
	Operation   string
	Branch      string
	Add, Remove []*File
	// RewriteManifests writes every manifest anew, not only those that lose a file.
	RewriteManifests bool

	EditEntry    func(entry, dataFile Object)
	EditHeader   func(header map[string]string)
	EditSchema   func(avroSchema string) string
	EditList     func(manifests []Object)
	EditSnapshot func(snapshot Object)
	// EditTable runs last, before the metadata is saved.
	EditTable func(meta Object)
}

const (
	existing = iota
	added
	deleted
)

// manifestEntries is about what a writer fits in a manifest of the default size.
const manifestEntries = 20_000

type entry struct {
	file       *File
	status     int
	snapshot   int64
	sequence   int64
	firstRowID any // int64 or nil
}

type manifest struct {
	record  Object // in the manifest list
	entries []entry
}

func (e entry) rows() int64 { return e.file.Fields["record_count"].(int64) }

func (f *File) isDelete() bool { return f.Fields["content"] != 0 }

// Append commits data files and returns the snapshot's id.
func (t *Table) Append(files ...*File) int64 { return t.Commit(Commit{Add: files}) }

// Delete commits delete files or vectors, and returns the snapshot's id.
func (t *Table) Delete(files ...*File) int64 {
	return t.Commit(Commit{Operation: "delete", Add: files})
}

// Commit adds a snapshot, saves the table, and returns the snapshot's id.
func (t *Table) Commit(c Commit) int64 {
	sequence := t.Meta["last-sequence-number"].(int64)
	if t.version() > 1 {
		sequence++
	}
	id, branch := int64(1001+len(t.manifests)), cmp.Or(c.Branch, "main")
	snapshot := Object{
		"snapshot-id":     id,
		"sequence-number": sequence,
		"timestamp-ms":    epoch + id,
		"schema-id":       t.Meta["current-schema-id"],
		"summary":         Object{"operation": cmp.Or(c.Operation, "append")},
	}
	var parent []*manifest
	if ref, ok := t.Meta["refs"].(Object)[branch].(Object); ok {
		snapshot["parent-snapshot-id"], parent = ref["snapshot-id"], t.manifests[ref["snapshot-id"].(int64)]
	}
	manifests := t.writeManifests(c, id, sequence, parent)
	if t.version() >= 3 {
		first := t.Meta["next-row-id"].(int64)
		next := assignRowIDs(manifests, first)
		snapshot["first-row-id"], snapshot["added-rows"], t.Meta["next-row-id"] = first, next-first, next
	}
	records := make([]Object, len(manifests))
	for i, m := range manifests {
		records[i] = maps.Clone(m.record)
	}
	if c.EditList != nil {
		c.EditList(records)
	}
	header := map[string]string{}
	if t.ForEngines {
		header["format-version"] = fmt.Sprint(t.version())
	}
	snapshot["manifest-list"], _ = t.writeAvro(listSchema(t.ForEngines, t.version()), header, records)
	if c.EditSnapshot != nil {
		c.EditSnapshot(snapshot)
	}
	t.manifests[id], t.Meta["last-sequence-number"] = manifests, sequence
	t.push("snapshots", snapshot)
	t.SetRef(branch, "branch", id)
	if t.ForEngines && branch == "main" {
		t.push("snapshot-log", Object{"snapshot-id": id, "timestamp-ms": snapshot["timestamp-ms"]})
		t.Meta["last-updated-ms"] = snapshot["timestamp-ms"]
	}
	if c.EditTable != nil {
		c.EditTable(t.Meta)
	}
	t.Save()
	return id
}

func (t *Table) writeManifests(c Commit, id, sequence int64, parent []*manifest) []*manifest {
	var fresh []entry
	for _, f := range c.Add {
		fresh = append(fresh, entry{file: f, status: added, snapshot: id, sequence: sequence})
	}
	removed := map[*File]bool{}
	for _, f := range c.Remove {
		removed[f] = true
	}
	var kept []*manifest
	for _, m := range parent {
		if !c.RewriteManifests && !slices.ContainsFunc(m.entries, func(e entry) bool { return removed[e.file] }) {
			kept = append(kept, &manifest{maps.Clone(m.record), m.entries})
			continue
		}
		for _, e := range m.entries {
			if e.status == deleted {
				continue
			}
			e.status = existing
			if removed[e.file] {
				e.status, e.snapshot = deleted, id
			}
			fresh = append(fresh, e)
		}
	}
	groups := map[string][]entry{}
	for _, e := range fresh {
		key := fmt.Sprint(e.file.isDelete(), e.file.spec)
		groups[key] = append(groups[key], e)
	}
	var written []*manifest
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		for entries := range slices.Chunk(groups[key], manifestEntries) {
			written = append(written, t.writeManifest(c, id, sequence, entries))
		}
	}
	return append(written, kept...)
}

func (t *Table) writeManifest(c Commit, id, sequence int64, entries []entry) *manifest {
	first := entries[0].file
	spec := t.Meta["partition-specs"].([]Object)[first.spec]["fields"].([]Object)
	content, contentName := 0, "data"
	if first.isDelete() {
		content, contentName = 1, "deletes"
	}
	header := map[string]string{
		"schema": string(t.json(t.last("schemas"))), "schema-id": fmt.Sprint(t.Meta["current-schema-id"]),
		"partition-spec": string(t.json(spec)), "partition-spec-id": fmt.Sprint(first.spec),
		"format-version": fmt.Sprint(t.version()), "content": contentName,
	}
	var files, rows [3]int64
	oldest, records := sequence, make([]Object, len(entries))
	for i, e := range entries {
		files[e.status]++
		rows[e.status] += e.rows()
		if e.status != deleted {
			oldest = min(oldest, e.sequence)
		}
		records[i] = e.record(spec)
		if c.EditEntry != nil {
			c.EditEntry(records[i], records[i]["data_file"].(Object))
		}
	}
	schema := t.entrySchema(spec)
	if c.EditSchema != nil {
		schema = c.EditSchema(schema)
	}
	if c.EditHeader != nil {
		c.EditHeader(header)
	}
	path, length := t.writeAvro(schema, header, records)
	return &manifest{entries: entries, record: Object{
		"manifest_path":        path,
		"manifest_length":      length,
		"partition_spec_id":    first.spec,
		"content":              content,
		"sequence_number":      sequence,
		"min_sequence_number":  oldest,
		"added_snapshot_id":    id,
		"existing_files_count": files[existing],
		"added_files_count":    files[added],
		"deleted_files_count":  files[deleted],
		"existing_rows_count":  rows[existing],
		"added_rows_count":     rows[added],
		"deleted_rows_count":   rows[deleted],
	}}
}

func (e entry) record(spec []Object) Object {
	file, partition := maps.Clone(e.file.Fields), Object{}
	for i, value := range e.file.Partition {
		partition[spec[i]["name"].(string)] = value
	}
	file["partition"], file["first_row_id"] = partition, e.firstRowID
	record := Object{"status": e.status, "snapshot_id": e.snapshot, "data_file": file}
	if e.status != added {
		record["sequence_number"], record["file_sequence_number"] = e.sequence, e.sequence
	}
	return record
}

func assignRowIDs(manifests []*manifest, next int64) int64 {
	for _, m := range manifests {
		if m.record["content"] != 0 || m.record["first_row_id"] != nil {
			continue
		}
		m.record["first_row_id"], m.entries = next, slices.Clone(m.entries)
		for i, e := range m.entries {
			if e.status != deleted && e.firstRowID == nil {
				m.entries[i].firstRowID = next
				next += e.rows()
			}
		}
	}
	return next
}
