package audit

var permitted = []Rule{
	rule(
		"format-case",
		May,
		Note,
		"Data File Fields",
		"file_format may be in lower case, though the reference code writes upper case.",
		"A reader that compares exactly refuses the file.",
	),
	rule("header-without-schema-id", May, Note, "Manifests",
		"The spec lists schema-id for a manifest's header, but the reference code leaves it out.", "None."),
	rule("puffin-shared", May, Note, "Deletion Vectors", "Several live vectors may share a Puffin file.",
		"An engine that knows a vector by its path alone loses the others."),
	rule("position-deletes-superseded", May, Note, "Scan Planning",
		"A position delete file may stay live beside the vector that supersedes it.", "None."),
	rule("position-deletes-dangling", May, Note, "Scan Planning",
		"A position delete file may stay live when no data file that it names is.", "None.").deep(),
	rule("delete-without-vector", May, Note, "Delete Formats",
		"A delete on v3 may drop or rewrite files, or use equality deletes.", "None."),
	rule("row-id-gap", May, Note, "Snapshot Row IDs",
		"A snapshot may reserve more row ids than it hands out.", "None."),
	rule("update-as-new-row", May, Note, "Row lineage assignment",
		"An update may be a delete and an insert, which gives the row a new id.", "None.").deep(),
}

const byReading = "It binds readers, so no file can show it. The reference reader follows it, and a run compares each engine's answer."

var leftOut = []Rule{
	rule(
		"version-too-new-rejected",
		Must, "", "Table Metadata Fields", "An engine without v3 refuses a v3 table.", "It returns wrong rows.",
	).omit("It binds engines, so no file can show it. A run judges the engine's answer."),
	rule(
		"equality-delete-scope",
		Must,
		"",
		"Scan Planning",
		"An equality delete applies to older files of its partition, or of all if its spec is unpartitioned.",
		"Rows are lost or come back.",
	).omit(byReading),
	rule(
		"initial-default-read",
		Must,
		"",
		"Column Projection",
		"A column that a file lacks reads as its partition value, mapped column, initial-default or null.",
		"Old rows have wrong values.",
	).omit(byReading),
}
