format: 1
failures:
  - id: no-row-lineage
    about: It cannot read the row lineage columns.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    error: 'No field named (_row_id|_last_updated_sequence_number)'
    trigger: {operations: [read-lineage]}
    seen: {scenario: first-commit-insert, step: 7}

  - id: ignores-nested-changes
    about: It gives a struct with the fields that its file has, whatever has been added, dropped or renamed since.
    versions: ["0.11.0"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [list-field-renamed, map-field-dropped]
    trigger: {types: [struct]}
    seen: {scenario: list-field-renamed, step: 6, roles: {changer: [spark]}}

  - id: ignores-nested-changes
    about: It cannot read files from before and after a field was added to a struct, or filter on a renamed one.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    error: 'Incorrect number of arrays for StructArray fields|Field \w+ not found in struct'
    trigger: {types: [struct], states: [added-columns]}
    seen: {scenario: struct-fields-change, step: 10, roles: {changer: [spark]}}

  - id: no-variant
    about: It cannot read a variant column.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    error: 'Reading variant columns is not supported'
    trigger: {types: [variant]}
    seen: {scenario: variant-values, step: 5}

  - id: no-orc
    about: It takes an ORC file for Parquet, and cannot read it.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    scenarios: ["orc-*", mixed-formats]
    error: 'Invalid Parquet file. Corrupt footer'
    trigger: {states: [orc-files]}
    seen: {scenario: orc-files, step: 7}

  - id: no-avro
    about: It takes an Avro file for Parquet, and cannot read it.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    scenarios: ["avro-*", mixed-formats]
    error: 'Invalid Parquet file. Corrupt footer'
    trigger: {states: [avro-files]}
    seen: {scenario: avro-files, step: 7}

  - id: widened-column-filter
    about: It cannot filter on a column that was widened from int to long.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    error: 'panicked with message "primitive array"'
    trigger: {states: [widened-columns]}
    seen: {scenario: widen-with-bloom-filter, step: 6}

  - id: no-unknown
    about: It cannot open a table with a column of type unknown.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    scenarios: ["unknown-*", promote-unknown]
    error: 'untagged enum TableMetadataEnum'
    trigger: {types: [unknown]}
    seen: {scenario: unknown-values, step: 5}

  - id: no-multi-argument-transforms
    about: It cannot open a table that has a partition transform of several columns, even an unused one.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    scenarios: [multi-argument-transform]
    error: 'untagged enum TableMetadataEnum'
    trigger: {states: [multi-argument-transforms]}
    seen: {scenario: multi-argument-transform, step: 7}

  - id: v1-snapshots
    about: It cannot open a v3 table that still has a snapshot from v1.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    scenarios: ["v1-to-*"]
    error: 'untagged enum TableMetadataEnum'
    trigger: {states: [v1-files]}
    seen: {scenario: v1-to-v3, step: 5}

  - id: added-column-before-commit
    about: It cannot read a table between the addition of a column and the next commit of rows.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'Column \S+ not found in table'
    trigger: {states: [added-columns]}
    seen: {scenario: branch-after-added-column, step: 8}

  - id: no-geometry
    about: It cannot open a table with a geometry or geography column.
    versions: ["0.11.0"]
    outcome: refused
    symptom: error
    scenarios: ["geometry-*", "geography-*"]
    error: 'untagged enum TableMetadataEnum'
    trigger: {types: [geometry, geography]}
    seen: {scenario: geometry-null-test, step: 4}
