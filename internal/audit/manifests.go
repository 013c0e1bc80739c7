package audit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/avro"
)

var listFieldIDs = map[string]int64{
	"manifest_path":                    500,
	"manifest_length":                  501,
	"partition_spec_id":                502,
	"content":                          517,
	"sequence_number":                  515,
	"min_sequence_number":              516,
	"added_snapshot_id":                503,
	"added_files_count":                504,
	"existing_files_count":             505,
	"deleted_files_count":              506,
	"added_rows_count":                 512,
	"existing_rows_count":              513,
	"deleted_rows_count":               514,
	"partitions":                       507,
	"partitions.element":               508,
	"partitions.element.contains_null": 509,
	"partitions.element.contains_nan":  518,
	"partitions.element.lower_bound":   510,
	"partitions.element.upper_bound":   511,
	"key_metadata":                     519,
	"first_row_id":                     520,
}

var entryFieldIDs = func() map[string]int64 {
	ids := map[string]int64{
		"status":               0,
		"snapshot_id":          1,
		"data_file":            2,
		"sequence_number":      3,
		"file_sequence_number": 4,
	}
	for name, id := range map[string]int64{
		"content": 134, "file_path": 100, "file_format": 101, "partition": 102, "record_count": 103, "file_size_in_bytes": 104,
		"key_metadata": 131, "split_offsets": 132, "split_offsets.element": 133, "equality_ids": 135, "equality_ids.element": 136,
		"sort_order_id": 140, "first_row_id": 142, "referenced_data_file": 143, "content_offset": 144, "content_size_in_bytes": 145,
	} {
		ids["data_file."+name] = id
	}
	for name, id := range map[string][2]int64{
		"column_sizes": {108, 117}, "value_counts": {109, 119}, "null_value_counts": {110, 121},
		"nan_value_counts": {137, 138}, "lower_bounds": {125, 126}, "upper_bounds": {128, 129},
	} {
		name = "data_file." + name
		ids[name], ids[name+".element.key"], ids[name+".element.value"] = id[0], id[1], id[1]+1
	}
	return ids
}()

func checkFieldIDs(at site, fields []avro.Field, ids map[string]int64) {
	for _, f := range fields {
		if id, ok := ids[f.Path]; ok {
			expect(at, "manifest-field-ids", f.Path, lake.Some(id), f.ID)
		}
	}
}

var statusNames = [3]string{lake.Existing: "existing", lake.Added: "added", lake.Deleted: "deleted"}

// checkList compares a manifest list with its manifests. A wrong record is
// copied from list to list, so the manifest is the subject.
func (a *auditor) checkList(v *view) {
	s := v.Snapshot
	if s.ManifestList == "" {
		return
	}
	checkFieldIDs(a.in(s.ManifestList), v.ListFields, listFieldIDs)
	for _, m := range v.Manifests {
		key := listRecord{m.ManifestRef, fmt.Sprint(m.Summaries), s.SequenceNumber.Value > 0}
		if m.Err == nil && !a.records[key] {
			a.records[key] = true
			a.checkListRecord(s, m)
			a.checkSummaries(s, m)
		}
	}
}

type listRecord struct {
	lake.ManifestRef
	summaries string
	v2        bool
}

func (a *auditor) checkListRecord(s *lake.Snapshot, m *lake.Listed) {
	const rule = "manifest-list-accurate"
	at, v2 := a.in(s.ManifestList).about(m.Path), s.SequenceNumber.Value > 0
	check := func(field string, actual int64, recorded lake.Optional) {
		if recorded.Set || v2 {
			expect(at, rule, field, lake.Some(actual), recorded)
		}
	}
	var files, rows [3]int64
	var oldest lake.Optional
	for f := range m.Entries() {
		files[f.Status]++
		rows[f.Status] += f.Rows
		if f.Live() && (!oldest.Set || f.Sequence < oldest.Value) {
			oldest = lake.Some(f.Sequence)
		}
	}
	check("manifest_length", m.Manifest.Size, m.Length)
	for status, name := range statusNames {
		check(name+"_files_count", files[status], m.Files[status])
		check(name+"_rows_count", rows[status], m.Rows[status])
	}
	if oldest.Set {
		check("min_sequence_number", oldest.Value, m.MinSequence)
	}
	if m.AddedSnapshotID == lake.Some(s.ID) {
		check("sequence_number", s.SequenceNumber.Value, m.Sequence)
	}
	if entries := m.Manifest.Entries; len(entries) > 0 {
		check("content", int64(min(entries[0].Content, 1)), m.Content)
	}
	if m.Content.Value != int64(lake.Data) && m.FirstRowID.Set {
		at.report("deletes-no-row-id", "first_row_id", "null", m.FirstRowID)
	}
}

// checkManifestOnce applies the rules that need only a manifest, and notes its files.
func (a *auditor) checkManifestOnce(s *lake.Snapshot, m *lake.Listed) {
	key := listing{m.Path, m.FirstRowID}
	if _, done := a.manifests[key]; done || !a.ok(m.Err) {
		return
	}
	a.manifests[key] = s.ID
	a.noteFile(m.Path, -1)
	a.checkHeader(m)
	a.checkPartitionSchema(m)
	checkFieldIDs(a.in(m.Path), m.Manifest.Fields, entryFieldIDs)
	for f := range m.Entries() {
		if (f.Content == lake.Data) != (m.Manifest.Entries[0].Content == lake.Data) {
			a.in(m.Path).report("manifest-one-kind", "content", "data files or delete files", "both")
		}
		a.checkEntry(s, f)
	}
}

// writtenAsV2 reports whether a manifest is held to the rules of v2 and later.
func writtenAsV2(m *lake.Listed) bool { return m.Sequence.Value > 0 && !m.Manifest.IsV1() }

func (a *auditor) checkHeader(m *lake.Listed) {
	const rule = "manifest-header"
	at, header := a.in(m.Path), m.Manifest.Header
	required := []string{"schema", "partition-spec"}
	if writtenAsV2(m) {
		required = append(required, "partition-spec-id", "format-version", "content")
		if header["schema-id"] == "" {
			at.about(wholeTable).report("header-without-schema-id", "schema-id", "a value, by the spec", "none")
		}
	}
	for _, key := range required {
		if header[key] == "" {
			at.report(rule, key, "a value", "none")
		}
	}
	if entries := m.Manifest.Entries; header["content"] != "" && len(entries) > 0 {
		expect(at, rule, "content", []string{"data", "deletes", "deletes"}[entries[0].Content], header["content"])
	}
	if id := header["partition-spec-id"]; id != "" {
		expect(at, rule, "partition-spec-id", strconv.Itoa(m.SpecID), id)
	}
	if text := header["format-version"]; text != "" {
		if version, err := strconv.Atoi(text); err != nil || version < 1 || version > a.table.FormatVersion {
			at.report(rule, "format-version", fmt.Sprint("1 to ", a.table.FormatVersion), text)
		}
	}
}

func (a *auditor) checkPartitionSchema(m *lake.Listed) {
	at, spec := a.in(m.Path), a.table.Spec(m.SpecID)
	if spec == nil {
		// Expiry may drop a spec that only deleted entries still use.
		if slices.ContainsFunc(m.Manifest.Entries, func(e lake.Entry) bool { return e.Live() }) {
			at.report("manifest-one-kind", "partition_spec_id", "a spec of the table", m.SpecID)
		}
		return
	}
	var stored []avro.Field
	for _, f := range m.Manifest.Fields {
		if strings.HasPrefix(f.Path, "data_file.partition.") {
			stored = append(stored, f)
		}
	}
	if len(stored) != len(spec.Fields) {
		at.report("manifest-one-kind", "data_file.partition",
			fmt.Sprintf("the %d fields of spec %d", len(spec.Fields), spec.ID), len(stored))
		return
	}
	for i, f := range spec.Fields {
		if f.FieldID.Set && writtenAsV2(m) {
			expect(at, "manifest-field-ids", stored[i].Path, f.FieldID, stored[i].ID)
		}
	}
}
