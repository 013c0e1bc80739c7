package audit

import "slices"

// Levels. MustImplied is not spelt out in the spec, but follows from it or is enforced by the reference code.
const (
	Must        = "MUST"
	MustImplied = "MUST*"
	Should      = "SHOULD"
	May         = "MAY"
)

// Rule is one thing that the format demands, advises or permits.
type Rule struct {
	ID      string `json:"id"`
	Level   string `json:"level"`
	Section string `json:"section"`
	// Severity is the usual one. A finding may differ, by what it found.
	Severity Severity `json:"severity,omitempty"`
	// Deep is set when the rule needs the content of data files or position delete files.
	Deep bool   `json:"deep,omitempty"`
	Says string `json:"says"`
	Harm string `json:"harm"`
	// LeftOut is the reason why the audit does not check the rule.
	LeftOut string `json:"left_out,omitempty"`

	order int
}

// Rules lists every rule, with those left out at the end.
func Rules() []Rule {
	return slices.Concat(formatRules, rowIDRules, deleteRules, schemaRules, permitted, leftOut)
}

// RuleByID returns a rule, or the zero Rule.
func RuleByID(id string) Rule { return rulesByID[id] }

var rulesByID = func() map[string]Rule {
	byID := map[string]Rule{}
	for i, r := range Rules() {
		r.order = i
		byID[r.ID] = r
	}
	return byID
}()

func rule(id, level string, severity Severity, section, says, harm string) Rule {
	return Rule{ID: id, Level: level, Severity: severity, Section: section, Says: says, Harm: harm}
}

func (r Rule) deep() Rule {
	r.Deep = true
	return r
}

func (r Rule) omit(reason string) Rule {
	r.LeftOut = reason
	return r
}

var formatRules = []Rule{
	rule(
		"file-exists",
		Must,
		Harm,
		"Table Metadata Fields; Data File Fields",
		"The files of retained snapshots exist, with the recorded size and row count.",
		"Reads of the snapshot fail, or give a wrong count.",
	),
	rule("file-decodes", MustImplied, Harm, "Manifests; Appendix A",
		"Each file is valid in its format and fits the table's schema.", "Reads of the snapshot fail."),
	rule("file-live-once", Must, Harm, "Scan Planning",
		"A file is live at most once in a snapshot.", "Its rows may be read twice."),
	rule("version-monotonic", MustImplied, Violation, "Format Versioning",
		"The format version never drops.", "Older readers open the table and misread its newer files."),
	rule("uuid-stable", MustImplied, Violation, "Table Metadata Fields",
		"The table's uuid survives every commit.", "Clients that hold the table fail when they refresh it."),
	rule(
		"metadata-required-fields",
		Must,
		Violation,
		"Table Metadata Fields; Snapshots",
		"The metadata and its snapshots have every field that their version requires.",
		"Strict readers refuse the table.",
	),
	rule(
		"main-ref-current",
		Must,
		Harm,
		"Table Metadata Fields",
		"The main branch is the current snapshot, and every ref names a retained snapshot.",
		"Engines disagree on which rows are current, or refuse the table.",
	),
	rule(
		"sequence-monotonic",
		Must,
		Harm,
		"Sequence Numbers",
		"Each commit's number is above all earlier ones, and none is above last-sequence-number.",
		"Deletes apply to the wrong rows.",
	),
	rule(
		"v3-fields-absent-in-v2",
		Should,
		Warning,
		"Writer requirements",
		"Metadata of v1 and v2 leaves out the fields of v3.",
		"Some readers refuse the table, and the values may be trusted after an upgrade.",
	),
	rule(
		"operation-matches-change",
		MustImplied,
		Violation,
		"Snapshots",
		"An append only adds data files, and a replace leaves the rows as they were.",
		"Incremental readers and conflict checks miss the change.",
	),
	rule(
		"manifest-header",
		Must,
		Violation,
		"Manifests",
		"A manifest's header gives its schema, partition spec, version and content, and they are true.",
		"Readers that trust the header refuse or misread the manifest.",
	),
	rule(
		"manifest-field-ids",
		Must,
		Violation,
		"Manifests; Manifest Lists; Appendix A",
		"The Avro schemas of manifests and lists carry the spec's field ids.",
		"Readers that go by id see nulls, or fail.",
	),
	rule(
		"manifest-one-kind",
		Must,
		Violation,
		"Manifests",
		"A manifest has one known partition spec, and holds data files or delete files.",
		"Readers skip deletes, or read them as data.",
	),
	rule(
		"manifest-list-accurate",
		Must,
		Violation,
		"Manifest Lists",
		"The list's lengths, counts and sequence numbers match the manifests.",
		"Planners skip manifests that matter, and writers drop live deletes.",
	),
	rule("partition-summaries-match", Must, Harm, "Manifest Lists",
		"The list's bounds and flags for each partition field cover the manifest's live entries.",
		"Filtered reads skip manifests that matter, and with them rows or deletes."),
	rule(
		"entry-sequence-explicit",
		Must,
		Violation,
		"Sequence Number Inheritance",
		"Existing and deleted entries store both sequence numbers.",
		"Readers fail, or take old files for new and skip their deletes.",
	),
	rule("entry-sequence-stable", Must, Harm, "Manifest Entry Fields", "A file's sequence numbers never change.",
		"Deletes start or stop applying, and rows seem to have been updated."),
	rule("metrics-match-rows", Must, Harm, "Field-level Metrics and Statistics",
		"A data or delete file's bounds and counts are true of its rows, at any depth, and a string's bound is UTF-8.",
		"Filtered reads skip rows that match, or deleted rows come back.").deep(),
	rule("partition-statistics-match", MustImplied, Violation, "Partition Statistics File",
		"The current snapshot's partition statistics add up to its data files and their rows.",
		"Planners that use them estimate wrongly.").deep(),
	rule("field-ids-or-mapping", MustImplied, Violation, "Column Projection; Appendix A",
		"A file has field ids, or the table has a name mapping for it.",
		"By the spec its columns are null. Engines read them by name or by position, or fail.").deep(),
	rule(
		"partition-matches-rows",
		Must,
		Harm,
		"Partitioning",
		"Every row of a data file belongs to the file's partition.",
		"Filtered reads and deletes miss the rows.",
	).deep(),
	rule(
		"summary-counters",
		Should,
		Warning,
		"Appendix F",
		"The totals in a snapshot's summary, if given, are true.",
		"Tools that trust the summary report wrong sizes and counts.",
	),
}

var rowIDRules = []Rule{
	rule("next-row-id-above-all", Must, Harm, "Table Metadata Fields",
		"next-row-id is above every assigned row id.", "The next writer hands out ids that rows already have."),
	rule(
		"next-row-id-advances",
		Must,
		Harm,
		"Appendix E, Version 3",
		"next-row-id grows by at least the ids that a commit hands out.",
		"The next writer hands out the same ids again.",
	),
	rule("row-id-unique", Must, Harm, "Row Lineage",
		"The visible rows of a snapshot have distinct ids.", "Change tracking takes different rows for one.").deep(),
	rule("row-id-ranges-disjoint", MustImplied, Violation, "First Row ID Assignment",
		"The id ranges of live data files do not overlap.", "Rows that inherit their ids may share them."),
	rule("upgrade-next-row-id-zero", Should, Warning, "Row Lineage for Upgraded Tables",
		"An upgrade starts next-row-id at 0.", "Ids are skipped."),
	rule(
		"upgrade-snapshots-untouched",
		Must,
		Violation,
		"Row Lineage for Upgraded Tables",
		"A committed snapshot stays as it was, and gains no first-row-id.",
		"Time travel gives other rows or ids than it did.",
	),
	rule(
		"snapshot-first-row-id",
		Must,
		Violation,
		"Snapshot Row IDs",
		"Each v3 snapshot has a first-row-id, equal to next-row-id just before it.",
		"Ids repeat, or are never assigned.",
	),
	rule(
		"snapshot-added-rows",
		Must,
		Violation,
		"Snapshot Row IDs",
		"Each v3 snapshot has added-rows, which covers all the ids that it hands out.",
		"The catalog advances next-row-id by too little.",
	),
	rule("manifest-row-id-assigned", Must, Violation, "Row Lineage for Upgraded Tables",
		"In a v3 snapshot every data manifest has a first_row_id, even one written on v2.", "Its rows have no ids."),
	rule("manifest-row-id-kept", Must, Harm, "First Row ID Assignment",
		"A manifest that is carried forward keeps its first_row_id.", "Unchanged rows get new ids."),
	rule(
		"manifest-row-id-ranges",
		Must,
		Harm,
		"First Row ID Assignment",
		"Newly assigned manifests get ranges that follow one another from the snapshot's first-row-id.",
		"Rows share ids.",
	),
	rule("deletes-no-row-id", Must, Violation, "First Row ID Assignment; First Row ID Inheritance",
		"Delete manifests and delete files have no first_row_id.", "Strict readers refuse the manifest."),
	rule("entry-row-id-null-when-added", Must, Violation, "First Row ID Inheritance",
		"A new data file is stored with a null first_row_id.", "After a retried commit its ids belong to other rows."),
	rule("entry-row-id-carried", Must, Harm, "First Row ID Inheritance",
		"A rewritten entry stores the first_row_id that its file had.", "Unchanged rows get new ids."),
	rule("lineage-null-before-upgrade", Must, Violation, "Row Lineage for Upgraded Tables",
		"Snapshots from before the upgrade give no row ids.", "Rows have ids that next-row-id does not account for."),
	rule(
		"lineage-new-row-null",
		Must,
		Harm,
		"Row lineage assignment",
		"An inserted row stores null in both lineage columns.",
		"A new row passes for an old one, or takes an id that is handed out later.",
	).deep(),
	rule(
		"lineage-kept-on-move",
		Must,
		Harm,
		"Row lineage assignment",
		"An unchanged row keeps both lineage values when it moves to another file.",
		"Change tracking reports deletes, inserts or updates that never happened.",
	).deep(),
	rule(
		"lineage-update-sequence",
		Must,
		Violation,
		"Row lineage assignment",
		"A changed row that keeps its id stores a null last-updated number.",
		"Change tracking misses the update.",
	).deep(),
	rule(
		"lineage-equality-new-row",
		MustImplied,
		Violation,
		"Row Lineage",
		"A row that is replaced through an equality delete gets a fresh id.",
		"Change tracking sees an update where the format promises a new row.",
	).deep(),
}

var deleteRules = []Rule{
	rule("dv-one-per-file", Must, Harm, "Deletion Vectors",
		"A data file has at most one live vector.", "Readers refuse the table, or apply only one of them."),
	rule("dv-merges-previous-dv", Must, Harm, "Delete Formats",
		"A vector holds every position of the one that it replaces.", "Deleted rows come back."),
	rule("dv-merges-position-deletes", Must, Harm, "Scan Planning; Appendix E, Version 3",
		"A vector holds every position that position delete files held for its data file.", "Deleted rows come back."),
	rule("dv-kept", MustImplied, Harm, "Delete Formats",
		"A vector stays until it is replaced or its data file is removed.", "Deleted rows come back."),
	rule(
		"position-deletes-kept",
		Must,
		Harm,
		"Appendix E, Version 3",
		"A position delete file stays until other deletes cover it for every live data file.",
		"Deleted rows come back.",
	).deep(),
	rule("rewrite-keeps-deletes", MustImplied, Harm, "Scan Planning",
		"A rewrite of a data file leaves out the rows that were deleted from it.", "Deleted rows come back.").deep(),
	rule(
		"dv-applies",
		MustImplied,
		Harm,
		"Scan Planning",
		"A vector has its data file's partition, and a sequence number no lower.",
		"It deletes nothing by the spec, though some readers apply it.",
	),
	rule(
		"position-delete-scope",
		Must,
		Harm,
		"Scan Planning",
		"A position delete file is in scope for each live data file that it names.",
		"It deletes nothing by the spec, though some readers apply it.",
	).deep(),
	rule("position-delete-path-matches", Must, Harm, "Position Delete Files",
		"A position delete names its data file by exactly the path in the manifest.",
		"It deletes nothing, so deleted rows come back.").deep(),
	rule("dv-not-in-v2", Must, Violation, "Delete Formats",
		"No vector is committed before the table is v3.", "Readers of v2 fail, or return the deleted rows."),
	rule("no-new-position-delete-files", Must, Violation, "Delete Formats",
		"A v3 snapshot adds no position delete file.", "Readers ignore it wherever the data file has a vector."),
	rule(
		"dv-removed-with-data-file",
		Must,
		Violation,
		"Delete Formats",
		"A vector is removed together with its data file.",
		"Its Puffin file is never cleaned up, and counts from metadata are wrong.",
	),
	rule(
		"dv-entry-fields",
		Must,
		Violation,
		"Data File Fields",
		"A vector's entry has content 1, format puffin, a data file, an offset and a size.",
		"Readers cannot find the vector.",
	),
	rule(
		"dv-range-matches-footer",
		Must,
		Violation,
		"Data File Fields",
		"A vector's offset and size are those of a blob in the footer, and its file size is the whole file's.",
		"Readers that use the footer fail.",
	),
	rule(
		"dv-cardinality",
		Must,
		Violation,
		"Data File Fields; Puffin",
		"record_count, the cardinality property and the number of set bits agree.",
		"Readers refuse the vector, or give a wrong count.",
	),
	rule(
		"dv-position-in-range",
		MustImplied,
		Warning,
		"Deletion Vectors",
		"Each position is below the data file's row count.",
		"Counts from metadata are wrong, and the writer may have meant other rows.",
	),
	rule("puffin-container", Must, Violation, "Puffin: File structure",
		"A Puffin file has its magic, blobs and footer.", "Readers that use the footer refuse the table."),
	rule("dv-blob-layout", Must, Harm, "Puffin: deletion-vector-v1",
		"A vector's blob has the right length, magic and checksum.", "Reads of the data file fail."),
	rule("dv-bitmap-format", Must, Harm, "Puffin: deletion-vector-v1",
		"A vector is a portable 64-bit Roaring bitmap with ascending keys.", "Reads fail, or delete other rows."),
	rule(
		"dv-blob-metadata",
		Must,
		Violation,
		"Puffin: BlobMetadata; deletion-vector-v1",
		"A vector's blob has its type, fields, -1 for snapshot and sequence number, and no codec.",
		"Strict readers refuse the Puffin file.",
	),
	rule(
		"dv-blob-properties",
		Must,
		Violation,
		"Puffin: deletion-vector-v1",
		"A vector's blob names its data file and its cardinality, as strings.",
		"Readers that use the footer apply it to no file, or to another.",
	),
	rule(
		"position-delete-sorted",
		Must,
		Violation,
		"Position Delete Files",
		"A position delete file is ordered by path, then position.",
		"Readers that merge it while scanning miss deletes.",
	).deep(),
	rule(
		"equality-ids",
		Must,
		Violation,
		"Data File Fields; Equality Delete Files",
		"An equality delete names key columns that it holds: primitive, not floating, and outside lists and maps.",
		"Readers fail, or delete other rows.",
	),
}

var schemaRules = []Rule{
	rule("v3-types-not-in-v2", Must, Violation, "Primitive Types",
		"A schema has no type of v3 before the table is v3.", "Readers of v2 cannot parse the table."),
	rule(
		"defaults-not-in-v2",
		MustImplied,
		Violation,
		"Appendix E, Version 3",
		"No field has an initial-default before the table is v3.",
		"Readers of v2 give null where others give the default.",
	),
	rule("initial-default-fixed", Must, Harm, "Schema Evolution",
		"A field's initial-default never changes.", "Old rows change their values."),
	rule("required-add-has-defaults", Must, Violation, "Schema Evolution",
		"A required field that is added later has both defaults.", "Old files cannot be read."),
	rule("default-null-types", Must, Violation, "Default values",
		"Unknown, variant, geometry and geography fields have only null defaults.", "Readers refuse the schema."),
	rule("struct-default-empty", Must, Violation, "Default values",
		"A struct's own default is null or empty.", "Readers disagree on its fields' values."),
	rule("default-matches-type", Must, Violation, "Appendix D",
		"A default is a JSON value of its field's type.", "Readers refuse the schema."),
	rule(
		"write-default-stored",
		Must,
		Violation,
		"Default values; Writing data files",
		"A new data file holds every column that its writer knew.",
		"Its rows read as the initial default, not as what was written.",
	).deep(),
	rule(
		"unknown-optional-unstored",
		Must,
		Violation,
		"Primitive Types; Appendix A",
		"An unknown column is optional and is not stored.",
		"The stored column clashes with the type that it is later promoted to.",
	).deep(),
	rule(
		"parquet-type-matches",
		MustImplied,
		Violation,
		"Appendix A",
		"Fixed and uuid columns are stored with a fixed length, and geometry and geography with their logical type.",
		"Readers refuse the file.",
	).deep(),
	rule("promotion-allowed", Must, Harm, "Schema Evolution",
		"A type changes only by one of the spec's promotions.", "Old files cannot be read, or give other values."),
	rule("promotion-partition-safe", Must, Harm, "Schema Evolution",
		"A partition's source is not promoted if its partition values would change.", "Filtered reads skip old files."),
	rule(
		"transform-source-ids",
		Must,
		Violation,
		"Appendix C",
		"A transform has source-id for one argument, or source-ids for several, the latter only in v3.",
		"Readers cannot parse the spec.",
	),
	rule(
		"transform-unknown",
		Must,
		Violation,
		"Partitioning",
		"No file is committed under a transform that the spec does not define.",
		"Nobody can tell whether its partition values are right.",
	),
	rule(
		"encryption-key-fields",
		Must,
		Violation,
		"Encryption Keys",
		"Each key has an id and base64 metadata, and a snapshot's key-id names one of them.",
		"The snapshot cannot be decrypted.",
	),
}
