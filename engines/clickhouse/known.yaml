format: 1
failures:
  - id: lineage-filter
    about: A filter on _last_updated_sequence_number misses a row that an update rewrote.
    versions: ["4.5.1"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [incremental-read]
    steps: [9]
    trigger: {operations: [read-lineage], states: [rewritten-rows]}
    seen: {scenario: incremental-read, step: 9, roles: {writer: [spark]}}

  - id: equality-drops-nulls
    about: An equality delete also hides every row whose key is null.
    versions: ["4.5.1"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [equality-renamed-key, equality-dropped-key]
    trigger: {states: [equality-deletes]}
    seen: {scenario: equality-renamed-key, step: 7}

  - id: no-nested-nulls
    about: A null list or map is read as empty, and a null struct as a struct of nulls.
    versions: ["4.5.1"]
    outcome: wrong
    symptom: [rows-changed, rows-added, rows-lost, wrong-count]
    operations: [read]
    scenarios: [nested-values, nanosecond-nested, variant-nested, struct-fields-change, collection-fields-change, collection-null-tests]
    trigger: {types: [struct, list, map]}
    seen: {scenario: nested-values, step: 6, roles: {writer: [spark]}}

  - id: ignores-defaults
    about: The rows from before a column was added read null in place of its default.
    versions: ["4.5.1"]
    outcome: wrong
    symptom: [rows-changed, rows-lost, rows-added]
    operations: [read]
    scenarios: [initial-default, default-filter, default-through-rewrite, defaults-of-many-types, write-default, date-default-filter, large-long-default]
    trigger: {states: [default-values]}
    seen: {scenario: initial-default, step: 5, roles: {changer: [trino, duckdb]}}

  - id: null-lineage-after-duckdb
    about: After a commit by DuckDB, the lineage columns are null wherever a file does not store them.
    versions: ["4.5.1"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    roles: {"*": [duckdb]}
    scenarios: ["rewrite-*", interleaved-inserts, lineage-through-update, large-file, several-files-one-commit, several-row-groups, created-as-v3, v1-to-v2-to-v3]
    trigger: {operations: [read-lineage], written-by: {duckdb: [insert, delete, update, merge]}}
    seen: {scenario: rewrite-update-over-vector, step: 8, roles: {writer: [duckdb]}}

  - id: no-unknown
    about: It cannot open a table with a column of type unknown.
    versions: ["4.5.1"]
    outcome: refused
    symptom: error
    error: 'Unknown Iceberg type: unknown'
    trigger: {types: [unknown]}
    seen: {scenario: unknown-values, step: 5}

  - id: no-geometry-in-catalog
    about: Through a catalog it cannot open a table with a geometry or geography column, even with allow_geo_types_in_iceberg on.
    versions: ["4.5.1"]
    outcome: refused
    symptom: error
    error: 'not allowed without enabled allow_geo_types_in_iceberg'
    trigger: {types: [geometry, geography]}
    seen: {scenario: geometry-values, step: 5}

  - id: no-added-variant
    about: It cannot read the rows from before a variant column was added.
    versions: ["4.5.1"]
    outcome: refused
    symptom: error
    scenarios: [variant-added-after-upgrade]
    error: 'Cannot add a column with id \d+ with required values'
    trigger: {types: [variant]}
    seen: {scenario: variant-added-after-upgrade, step: 10}

  - id: no-nested-equality
    about: It cannot apply an equality delete that is keyed on a struct's field.
    versions: ["4.5.1"]
    outcome: refused
    symptom: error
    scenarios: [equality-nested-key]
    error: 'Not found column \S+ in block'
    trigger: {states: [nested-equality-keys]}
    seen: {scenario: equality-nested-key, step: 6}

  - id: no-orc-deletes
    about: It cannot apply a position delete to an ORC file.
    versions: ["4.5.1"]
    outcome: refused
    symptom: error
    error: 'Position deletes are only supported .* but got ORC'
    trigger: {states: [orc-files, position-deletes]}
    seen: {scenario: orc-files, step: 7}

  - id: no-avro-deletes
    about: It cannot apply a position delete to an Avro file.
    versions: ["4.5.1"]
    outcome: refused
    symptom: error
    error: 'Position deletes are only supported .* but got AVRO'
    trigger: {states: [avro-files, position-deletes]}
    seen: {scenario: avro-files, step: 7}

  - id: no-shredded-variants
    about: It cannot read a shredded variant.
    versions: ["4.5.1"]
    outcome: refused
    symptom: error
    error: 'is a shredded variant'
    trigger: {types: [variant], written-by: {duckdb: [insert, update, merge], spark: [set-properties]}}
    seen: {scenario: variant-shredding-ends, step: 5}

  - id: stored-lineage-ignored
    about: It ignores the lineage columns that a rewrite has stored in an ORC file.
    versions: ["4.5.1"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [orc-files]
    steps: [11]
    trigger: {operations: [read-lineage], states: [orc-files, rewritten-rows]}
    seen: {scenario: orc-files, step: 11, roles: {compactor: [spark]}}

  - id: stored-lineage-ignored
    about: It ignores the lineage columns that a rewrite has stored in an Avro file.
    versions: ["4.5.1"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [avro-files]
    steps: [11]
    trigger: {operations: [read-lineage], states: [avro-files, rewritten-rows]}
    seen: {scenario: avro-files, step: 11, roles: {compactor: [spark]}}

  - id: changed-field-filter
    about: It cannot filter on a field of a struct whose fields have changed since a file was written.
    versions: ["4.5.1"]
    outcome: refused
    symptom: error
    error: 'Not found column or subcolumn'
    trigger: {types: [struct]}
    seen: {scenario: filter-renamed-field, step: 7}

  - id: truncated-wide-decimal
    about: It cannot read a table with truncate partitions of a decimal of 38 digits.
    versions: ["4.5.1"]
    outcome: refused
    symptom: error
    error: 'Second argument must be of native integer type.*icebergTruncate'
    trigger: {states: [truncate-partitions, partitioned-by-decimal]}
    seen: {scenario: truncate-null-decimal, step: 6}
