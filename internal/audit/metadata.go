package audit

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/lake"
)

// The beginnings of subjects inside a metadata file.
const (
	snapshotSubject   = "snapshot "
	fieldSubject      = "field "
	transitionSubject = "commit "
)

func (a *auditor) inSnapshot(s *lake.Snapshot) site {
	a.snapshot = s.ID
	return a.inMetadata(fmt.Sprint(snapshotSubject, s.ID))
}

// present is true once a key holds anything but null.
type present bool

func (p *present) UnmarshalJSON(data []byte) error {
	*p = string(data) != "null"
	return nil
}

func requiredKeys(version int) []string {
	keys := []string{"location", "last-updated-ms", "last-column-id"}
	if version >= 2 {
		keys = append(keys, "table-uuid", "last-sequence-number", "schemas", "current-schema-id", "partition-specs",
			"default-spec-id", "last-partition-id", "sort-orders", "default-sort-order-id")
	}
	if version >= 3 {
		keys = append(keys, "next-row-id")
	}
	return keys
}

// checkMetadata applies the rules that one metadata file can show.
func (a *auditor) checkMetadata() {
	t, table := a.table, a.inMetadata(wholeTable)
	var keys map[string]present
	if !a.ok(json.Unmarshal(t.Raw, &keys)) {
		return
	}
	for _, key := range requiredKeys(t.FormatVersion) {
		if !keys[key] {
			table.report("metadata-required-fields", key, "a value", "none")
		}
	}
	for _, key := range []string{"next-row-id", "encryption-keys"} {
		if t.FormatVersion < 3 && bool(keys[key]) {
			table.report("v3-fields-absent-in-v2", key, "no such key", "a value")
		}
	}
	for _, key := range t.BadStatistics {
		table.report("metadata-required-fields", key, "a list of statistics files", "a missing path or a wrong type")
	}
	a.checkRefs()
	a.checkTransforms()
	a.checkSchemas()
	for i, key := range t.EncryptionKeys {
		at := a.inMetadata(fmt.Sprint("key ", key.ID))
		if key.ID == "" {
			at.report("encryption-key-fields", "key-id", "a value", fmt.Sprint("none in key ", i+1))
		}
		if _, err := base64.StdEncoding.DecodeString(key.Metadata); err != nil || key.Metadata == "" {
			at.report("encryption-key-fields", "encrypted-key-metadata", "base64 text", "something else")
		}
	}
	for i := range t.Snapshots {
		a.checkSnapshotFields(&t.Snapshots[i])
	}
	a.snapshot = 0
}

func (a *auditor) checkRefs() {
	t := a.table
	if _, err := t.Current(); err != nil {
		a.inMetadata(wholeTable).
			report("main-ref-current", "current-snapshot-id", "a retained snapshot", t.CurrentSnapshotID)
	}
	for name, ref := range t.Refs {
		if t.Snapshot(ref.SnapshotID) == nil {
			a.inMetadata(wholeTable).report("main-ref-current", "refs."+name, "a retained snapshot", ref.SnapshotID)
		} else if name == "main" {
			expect(a.inMetadata(wholeTable), "main-ref-current", "refs.main", t.CurrentSnapshotID, ref.SnapshotID)
		}
	}
}

func (a *auditor) checkTransforms() {
	for kind, specs := range map[string][]lake.Spec{"partition": a.table.Specs, "sort": a.table.SortOrders} {
		for _, spec := range specs {
			for _, f := range spec.Fields {
				at := a.inMetadata(fmt.Sprint(kind, " by ", f.Transform, " of ", f.Source()))
				several := len(f.SourceIDs) > 1
				switch {
				case several && a.table.FormatVersion < 3:
					at.report("transform-source-ids", "source-ids", "one source before v3", f.SourceIDs)
				case several && f.SourceID.Set:
					at.report("transform-source-ids", "source-id", "only source-ids", f.SourceID)
				case !several && !f.SourceID.Set:
					at.report("transform-source-ids", "source-id", "a value", "none")
				case !several && f.SourceIDs != nil:
					at.report("transform-source-ids", "source-ids", "only source-id", f.SourceIDs)
				}
				if kind == "partition" && a.table.FormatVersion >= 2 && !f.FieldID.Set {
					at.report("metadata-required-fields", "field-id", "a value", "none")
				}
			}
		}
	}
}

func (a *auditor) checkSnapshotFields(s *lake.Snapshot) {
	t, at := a.table, a.inSnapshot(s)
	parent := t.Snapshot(s.ParentID.Value)
	// Snapshots from v1 stay as they are, with no number.
	if a.version[s.ID] >= 2 || s.SequenceNumber.Value > 0 || parent != nil && parent.SequenceNumber.Value > 0 {
		for field, has := range map[string]bool{"sequence-number": s.SequenceNumber.Set, "manifest-list": s.ManifestList != ""} {
			if !has {
				at.report("metadata-required-fields", field, "a value", "none")
			}
		}
		if operations := []string{
			"append",
			"replace",
			"overwrite",
			"delete",
		}; !slices.Contains(operations, s.Operation()) {
			at.report(
				"metadata-required-fields",
				"summary.operation", fmt.Sprint("one of ", operations), fmt.Sprintf("%q", s.Operation()),
			)
		}
		if parent != nil && s.SequenceNumber.Set && s.SequenceNumber.Value <= parent.SequenceNumber.Value {
			at.report("sequence-monotonic", "sequence-number",
				fmt.Sprint("more than its parent's ", parent.SequenceNumber), s.SequenceNumber)
		}
	}
	if t.FormatVersion >= 2 && s.SequenceNumber.Value > t.LastSequenceNumber {
		a.inMetadata(wholeTable).
			report("sequence-monotonic", "last-sequence-number", fmt.Sprint("at least ", s.SequenceNumber), t.LastSequenceNumber)
	}
	for field, has := range map[string]bool{"first-row-id": s.FirstRowID.Set, "added-rows": s.AddedRows.Set, "key-id": s.KeyID != ""} {
		if has && t.FormatVersion < 3 {
			at.report("v3-fields-absent-in-v2", field, "no such key", "a value")
		}
	}
	if a.isV3(s) && !s.FirstRowID.Set {
		at.report("snapshot-first-row-id", "first-row-id", "a value", "none")
	}
	if a.isV3(s) && !s.AddedRows.Set {
		at.report("snapshot-added-rows", "added-rows", "a value", "none")
	}
	if s.KeyID != "" &&
		!slices.ContainsFunc(t.EncryptionKeys, func(k lake.EncryptionKey) bool { return k.ID == s.KeyID }) {
		at.report("encryption-key-fields", "key-id", "a key in encryption-keys", s.KeyID)
	}
}
