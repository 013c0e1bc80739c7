format: 1
failures:
  - id: no-v3-writes
    about: It cannot write rows to a v3 table.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    format-versions: [3]
    error: 'Cannot write manifest (list )?for table version: 3'
    seen: {scenario: first-commit-insert, step: 4}

  - id: no-upgrade
    about: It cannot upgrade a table to v3.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [upgrade]
    error: 'Unsupported table format version: 3'
    seen: {scenario: each-upgrader, step: 5}

  - id: no-row-lineage
    about: It cannot read the row lineage columns.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: "Could not find (column: '|field with name )(_row_id|_last_updated_sequence_number)"
    seen: {scenario: first-commit-insert, step: 7}

  - id: trino-position-deletes
    about: With PyArrow 27, it cannot decode the position delete files that Trino writes.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'DecodeArrow of DictAccumulator for DeltaLengthByteArrayDecoder'
    seen: {scenario: deletes-survive-upgrade, step: 6, roles: {earlier: [trino]}}
