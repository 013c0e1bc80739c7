format: 1
failures:
  - id: no-row-lineage
    about: It cannot read the row lineage columns.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    error: 'unable to find column "(_row_id|_last_updated_sequence_number)"'
    trigger: {operations: [read-lineage]}
    seen: {scenario: lineage-null-until-first-commit, step: 7}

  - id: no-equality-deletes
    about: It cannot read a table with an equality delete.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    error: 'does not yet support equality deletes'
    trigger: {states: [equality-deletes]}
    seen: {scenario: equality-renamed-key, step: 7}

  - id: no-variant
    about: It cannot open a table with a variant column.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    error: 'Unsupported field type: ''variant'''
    trigger: {types: [variant]}
    seen: {scenario: variant-values, step: 5}

  - id: no-geography
    about: It cannot open a table with a geography column that Spark created.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    error: 'Could not parse geography\(.*\) into a GeographyType'
    trigger: {types: [geography]}
    seen: {scenario: geography-values, step: 5}

  - id: no-geometry
    about: It cannot read a geometry.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    scenarios: ["geometry-*"]
    error: 'LogicalType union has no variant set|incoming: Extension.*geoarrow'
    trigger: {types: [geometry]}
    seen: {scenario: geometry-values, step: 5, roles: {writer: [spark]}}

  - id: no-multi-argument-transforms
    about: It cannot open a table that has a partition transform of several columns, even an unused one.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    error: 'Multi argument transforms are not yet supported'
    trigger: {states: [multi-argument-transforms]}
    seen: {scenario: multi-argument-transform, step: 7}

  - id: no-avro
    about: It cannot read Avro data and delete files.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    error: '(format not supported|Unsupported file format): FileFormat.AVRO'
    trigger: {states: [avro-files]}
    seen: {scenario: avro-files, step: 7}

  - id: branch-has-old-schema
    about: It reads a branch with the schema of the branch's last commit, so it lacks a column that was added since.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    operations: [read]
    scenarios: [branch-after-added-column]
    error: 'unable to find column'
    trigger: {states: [branches, added-columns]}
    seen: {scenario: branch-after-added-column, step: 7}

  - id: no-orc-fixed
    about: It cannot read a fixed or a uuid column from an ORC file.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    scenarios: [orc-fixed]
    error: 'Cannot promote an binary to (fixed|uuid)'
    trigger: {types: [fixed, uuid], states: [orc-files]}
    seen: {scenario: orc-fixed, step: 5}

  - id: orc-timestamp-range
    about: It cannot read a timestamp beyond 2262 from an ORC file.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    error: 'ORC timestamp .* is out of range for nanosecond resolution'
    trigger: {types: [timestamp, timestamptz], states: [orc-files]}
    seen: {scenario: orc-far-future, step: 5}

  - id: branch-has-old-schema
    about: It reads a branch with the schema of the branch's last commit, so a struct has the fields of that time.
    versions: ["2.2.0"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [branch-after-renamed-field]
    trigger: {types: [struct], states: [branches]}
    seen: {scenario: branch-after-renamed-field, step: 7}

  - id: orc-instants-on-v3
    about: On v3, it cannot read a timestamp with a zone from an ORC file.
    versions: ["2.2.0"]
    outcome: refused
    symptom: error
    error: 'Unsupported schema projection from timestamp\[ns'
    trigger: {types: [timestamptz], states: [orc-files]}
    seen: {scenario: orc-instants, step: 5}
    format-versions: [3]
