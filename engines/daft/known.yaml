format: 1
failures:
  - id: ignores-defaults
    about: The rows from before a column was added read null in place of its default.
    versions: ["0.7.26"]
    outcome: wrong
    symptom: [rows-changed, rows-lost, rows-added, wrong-count]
    operations: [read]
    scenarios: [initial-default, default-filter, default-through-rewrite, defaults-of-many-types, write-default, date-default-filter, large-long-default]
    trigger: {states: [default-values]}
    seen: {scenario: initial-default, step: 5, roles: {changer: [trino, duckdb]}}

  - id: count-ignores-filter
    about: A count ignores a filter on a column that the table is partitioned by.
    versions: ["0.7.26"]
    outcome: wrong
    symptom: wrong-count
    operations: [read]
    scenarios: ["partition-by-*", partitions-in-a-list, promote-partition-source, "*-beside-null-partition"]
    trigger: {states: [partitioned]}
    seen: {scenario: partition-by-dates, step: 5, roles: {writer: [spark]}}

  - id: no-deletion-vectors
    about: It cannot read a table that has a deletion vector.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: '\.puffin is not a valid parquet file'
    trigger: {states: [deletion-vectors]}
    seen: {scenario: read-each-stage, step: 12}

  - id: no-row-lineage
    about: It cannot read the row lineage columns.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'Column col\((_row_id|_last_updated_sequence_number)\) not found'
    trigger: {operations: [read-lineage]}
    seen: {scenario: lineage-null-until-first-commit, step: 7}

  - id: no-equality-deletes
    about: It cannot read a table with an equality delete.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'does not yet support equality deletes'
    trigger: {states: [equality-deletes]}
    seen: {scenario: equality-renamed-key, step: 7}

  - id: no-variant
    about: It cannot open a table with a variant column.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'Unsupported field type: ''variant'''
    trigger: {types: [variant]}
    seen: {scenario: variant-values, step: 5}

  - id: no-geography
    about: It cannot open a table with a geography column that Spark created.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'Could not parse geography\(.*\) into a GeographyType'
    trigger: {types: [geography]}
    seen: {scenario: geography-values, step: 5}

  - id: no-multi-argument-transforms
    about: It cannot open a table that has a partition transform of several columns, even an unused one.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'Multi argument transforms are not yet supported'
    trigger: {states: [multi-argument-transforms]}
    seen: {scenario: multi-argument-transform, step: 7}

  - id: no-nanosecond-filters
    about: It cannot filter on a nanosecond timestamp.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'Cannot convert \w+Literal into timestamp(tz)?_ns'
    trigger: {types: [timestamp_ns, timestamptz_ns]}
    seen: {scenario: nanosecond-timestamps, step: 6}

  - id: no-orc
    about: It cannot read ORC files.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'FileFormat.ORC for iceberg not implemented'
    trigger: {states: [orc-files]}
    seen: {scenario: orc-files, step: 7}

  - id: no-avro
    about: It cannot read Avro files.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'FileFormat.AVRO for iceberg not implemented'
    trigger: {states: [avro-files]}
    seen: {scenario: avro-files, step: 7}

  - id: branch-has-old-schema
    about: It reads a branch with the schema of the branch's last commit, so it lacks a column that was added since.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    operations: [read]
    scenarios: [branch-after-added-column]
    error: 'Column col\(\w+\) not found'
    trigger: {states: [branches, added-columns]}
    seen: {scenario: branch-after-added-column, step: 7}

  - id: no-added-field-filters
    about: It cannot filter on a struct's field that an older file lacks.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'Field \w+ not found in schema'
    trigger: {types: [struct], states: [added-columns]}
    seen: {scenario: struct-fields-change, step: 11}

  - id: dropped-partition-source
    about: It cannot read a table with a file whose partition came from a column that has been dropped since.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'Could not find field with id'
    trigger: {states: [mixed-partition-specs, dropped-columns]}
    seen: {scenario: drop-former-partition-source, step: 8}

  - id: infinity-filter
    about: A filter for infinity on a float column misses its row.
    versions: ["0.7.26"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [infinity-filter]
    trigger: {types: [float]}
    seen: {scenario: infinity-filter, step: 5}

  - id: decimal-bucket
    about: A filter on a decimal looks in the wrong bucket, and misses the row.
    versions: ["0.7.26"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [partition-by-buckets]
    steps: [5, 8]
    trigger: {states: [bucket-partitions, partitioned-by-decimal]}
    seen: {scenario: partition-by-buckets, step: 5, roles: {writer: [spark]}}

  - id: filter-before-1970
    about: An equality filter on a timestamp just before 1970 misses its row in a partition by hour.
    versions: ["0.7.26"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [partition-by-calendar]
    steps: [9]
    rows: {missing: [1]}
    trigger: {types: [timestamptz], states: [time-partitions]}
    seen: {scenario: partition-by-calendar, step: 9, roles: {writer: [spark]}}

  - id: no-name-mapping
    about: It cannot read an added Parquet file that has no field ids.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'carries no parquet field IDs'
    trigger: {written-by: {trino: [add-files], pyiceberg: [add-files], iceberg-go: [add-files]}}
    seen: {scenario: add-files-after-added-column, step: 7}

  - id: no-time-buckets
    about: It cannot filter on a time column that has buckets.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: 'murmur3 hashable, got Time'
    trigger: {states: [bucket-partitions, partitioned-by-time]}
    seen: {scenario: partition-by-time-bucket, step: 5}

  - id: inexact-float-filter
    about: A filter for a float such as 0.1 misses its row.
    versions: ["0.7.26"]
    outcome: wrong
    symptom: [rows-lost, wrong-count]
    operations: [read]
    scenarios: [inexact-float-filter]
    trigger: {types: [float]}
    seen: {scenario: inexact-float-filter, step: 4}

  - id: branch-has-old-schema
    about: It reads a branch with the schema of the branch's last commit, so a struct has the fields of that time.
    versions: ["0.7.26"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [branch-after-renamed-field]
    trigger: {types: [struct], states: [branches]}
    seen: {scenario: branch-after-renamed-field, step: 7}

  - id: range-over-null-partition
    about: A filter with OR fails if one side is a range of a partition's source, and some partition is null.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'not supported between instances of ''NoneType'' and'
    trigger: {states: [null-partitions]}
    seen: {scenario: or-beside-null-partition, step: 5}
