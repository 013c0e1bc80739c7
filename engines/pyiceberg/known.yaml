format: 1
failures:
  - id: rewrite-ignores-equality
    about: On v2, a delete rewrites a file without applying an equality delete that its filter rules out, so those rows come back.
    versions: ["0.12.0"]
    outcome: corrupt
    symptom: rows-returned
    operations: [delete]
    format-versions: [2]
    scenarios: [equality-then-delete-on-v2]
    rows: {unexpected: [1]}
    trigger: {states: [on-v2, equality-deletes]}
    on-v2: true
    seen: {scenario: equality-then-delete-on-v2, step: 5}

  - id: no-v3-writes
    about: It cannot write rows to a v3 table.
    versions: ["0.9.1", "0.12.0"]
    outcome: refused
    symptom: error
    format-versions: [3]
    error: 'Cannot write manifest (list )?for table version: 3'
    trigger: {operations: [insert, delete, update, merge, overwrite, add-files]}
    seen: {scenario: first-commit-insert, step: 4}

  - id: no-upgrade
    about: It cannot upgrade a table to v3.
    versions: ["0.8.1", "0.9.1", "0.12.0"]
    outcome: refused
    symptom: error
    operations: [upgrade]
    error: 'Unsupported table format version: 3'
    trigger: {states: [on-v2]}
    seen: {scenario: each-upgrader, step: 5}

  - id: no-row-lineage
    about: It cannot read the row lineage columns.
    versions: ["0.9.1", "0.12.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'Could not find (column: ''|field with name )(_row_id|_last_updated_sequence_number)'
    trigger: {operations: [read-lineage]}
    seen: {scenario: first-commit-insert, step: 7}

  - id: trino-position-deletes
    about: With PyArrow 27, it cannot decode the position delete files that Trino writes.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'DecodeArrow of DictAccumulator for DeltaLengthByteArrayDecoder'
    trigger: {states: [position-deletes], written-by: {trino: [delete, update, merge]}}
    on-v2: true
    seen: {scenario: deletes-survive-upgrade, step: 6, roles: {earlier: [trino]}}

  - id: no-equality-deletes
    about: It cannot read a table with an equality delete.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'does not yet support equality deletes'
    trigger: {states: [equality-deletes]}
    on-v2: true
    seen: {scenario: equality-on-v3, step: 10, roles: {deleter: [iceberg-go]}}

  - id: no-variant
    about: It cannot open a table with a variant column.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'Unsupported field type: ''variant'''
    trigger: {types: [variant]}
    seen: {scenario: variant-values, step: 5}

  - id: no-geography
    about: It cannot open a table with a geography column that Spark created.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'Could not parse geography\(.*\) into a GeographyType'
    trigger: {types: [geography]}
    seen: {scenario: geography-values, step: 5}

  - id: no-geometry
    about: It cannot read or write a geometry or a geography.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'Cannot promote an binary to (geometry|geography)|unsupported type: extension<geoarrow\.wkb'
    trigger: {types: [geometry, geography]}
    seen: {scenario: geometry-values, step: 5}

  - id: no-nanosecond-filters
    about: It cannot filter on a nanosecond timestamp.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'Cannot convert \w+Literal into timestamp(tz)?_ns'
    trigger: {types: [timestamp_ns, timestamptz_ns]}
    seen: {scenario: nanosecond-timestamps, step: 6}

  - id: no-uuid-filters
    about: It cannot filter on a uuid in a file that it or iceberg-go wrote.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'has no kernel matching input types \(extension<arrow\.uuid>'
    trigger: {types: [uuid], written-by: {pyiceberg: [insert, update, merge], iceberg-go: [insert, delete, compact]}}
    on-v2: true
    seen: {scenario: uuid-values, step: 7, roles: {writer: [pyiceberg]}}

  - id: no-uuid-filters
    about: It cannot delete by a uuid, whoever wrote the file.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [delete]
    error: 'has no kernel matching input types \(extension<arrow\.uuid>'
    trigger: {types: [uuid]}
    on-v2: true
    seen: {scenario: delete-by-uuid, step: 5}

  - id: no-multi-argument-transforms
    about: It cannot open a table that has a partition transform of several columns, even an unused one.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'Multi argument transforms are not yet supported'
    trigger: {states: [multi-argument-transforms]}
    seen: {scenario: multi-argument-transform, step: 7}

  - id: no-avro
    about: It cannot read or write Avro data and delete files.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: '(format not supported:|Unsupported file format:|No writer registered for) FileFormat.AVRO'
    trigger: {states: [avro-files]}
    seen: {scenario: avro-files, step: 7}

  - id: no-orc-writes
    about: It cannot write ORC files.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'No writer registered for FileFormat.ORC'
    trigger: {operations: [insert, delete, update, merge], states: [orc-files]}
    on-v2: true
    seen: {scenario: orc-files, step: 8}

  - id: no-v3
    about: It cannot open a v3 table.
    versions: ["0.8.1"]
    outcome: refused
    symptom: error
    format-versions: [3]
    error: 'Input tag ''3'' found using ''format_version'''
    seen: {scenario: read-each-stage, step: 7}

  - id: no-deletion-vectors
    about: It cannot read a table that has a deletion vector.
    versions: ["0.9.1"]
    outcome: refused
    symptom: error
    error: '''PUFFIN'' is not a valid FileFormat'
    trigger: {states: [deletion-vectors]}
    seen: {scenario: read-each-stage, step: 12}

  - id: uuid-partition-order
    about: A filter misses a uuid partition that Spark or Trino wrote, as the two order uuids differently.
    versions: ["0.12.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [partition-by-uuid]
    rows: {missing: [3]}
    trigger: {states: [partitioned-by-uuid]}
    on-v2: true
    seen: {scenario: partition-by-uuid, step: 5, roles: {writer: [spark]}}

  - id: no-uuid-partitions
    about: It cannot write to a table that is partitioned by a uuid.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge]
    error: 'Keys of type extension<arrow\.uuid>'
    trigger: {states: [partitioned-by-uuid]}
    on-v2: true
    seen: {scenario: partition-by-uuid, step: 2}

  - id: no-date-promotion
    about: It cannot promote a date column to a timestamp, as v3 allows.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [widen-column]
    error: 'Cannot change column type: .*: date -> timestamp'
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 5}

  - id: date-promotion
    about: It cannot read the old files of a column that was promoted from date to timestamp.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    scenarios: ["promote-date*"]
    error: 'has no attribute ''tz''|Cannot promote date to timestamp|unpack requires a buffer of 8 bytes'
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 6, roles: {changer: [duckdb]}}

  - id: no-v3-metadata
    about: With a catalog that is not REST it writes the metadata file itself, and cannot do so on v3.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [set-properties, "*-column", set-default, repartition, expire-snapshots, branch, rollback]
    catalogs: [hive, glue, sql]
    error: 'Writing V3 is not yet supported'
    seen: {scenario: shared-puffin-expiry, step: 9}

  - id: no-nanosecond-defaults
    about: It cannot read a nanosecond timestamp column that has a default.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'Cannot deserialize bytes, type timestamp(tz)?_ns not supported'
    trigger: {types: [timestamp_ns], states: [default-values]}
    seen: {scenario: nanosecond-default, step: 6}

  - id: date-default-filter
    about: A filter on a date or timestamp column with a default misses the rows from before the column existed.
    versions: ["0.12.0"]
    outcome: wrong
    symptom: [rows-lost, rows-added, wrong-count]
    operations: [read]
    scenarios: [date-default-filter]
    steps: [8]
    trigger: {types: [date, timestamp, timestamptz], states: [default-values]}
    seen: {scenario: date-default-filter, step: 8}

  - id: date-default-filter
    about: A filter on a time column with a default misses the rows from before the column existed.
    versions: ["0.12.0"]
    outcome: wrong
    symptom: [rows-lost, rows-added, wrong-count]
    operations: [read]
    scenarios: [date-default-filter]
    steps: [10]
    trigger: {types: [time], states: [default-values]}
    seen: {scenario: date-default-filter, step: 10}

  - id: field-default-filter
    about: A filter for the default of a struct's field also gives the older rows whose struct is null.
    versions: ["0.12.0"]
    outcome: wrong
    symptom: rows-added
    operations: [read]
    scenarios: [struct-field-default]
    trigger: {types: [struct], states: [default-values]}
    seen: {scenario: struct-field-default, step: 7, roles: {changer: [duckdb]}}

  - id: null-collection-of-structs
    about: It reads a null list or map of structs as an empty one.
    versions: ["0.12.0"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [collection-fields-change]
    trigger: {types: [struct], within: [list, map]}
    on-v2: true
    seen: {scenario: collection-fields-change, step: 10, roles: {changer: [spark]}}

  - id: infinity-filter
    about: A filter for infinity misses its row in a column that is stored as a float.
    versions: ["0.12.0"]
    outcome: wrong
    symptom: [rows-lost, wrong-count]
    operations: [read]
    scenarios: [infinity-filter]
    trigger: {types: [float, double]}
    on-v2: true
    seen: {scenario: infinity-filter, step: 5}

  - id: zeros-repeat-rows
    about: A write with both 0 and -0 as partition values stores each of those rows twice.
    versions: ["0.12.0"]
    outcome: corrupt
    symptom: rows-added
    operations: [insert, update, merge, overwrite]
    rules: [partition-matches-rows]
    scenarios: [partition-by-zeros]
    trigger: {states: [partitioned-by-double]}
    seen: {scenario: partition-by-zeros, step: 2}
    on-v2: true

  - id: no-nan-partitions
    about: It cannot write a row whose partition value is NaN.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge, overwrite]
    scenarios: [partition-by-nan, merge-into-nan-partition]
    error: 'ZeroDivisionError'
    trigger: {states: [partitioned-by-double]}
    seen: {scenario: partition-by-nan, step: 2}
    on-v2: true

  - id: no-nan-partitions
    about: It cannot write a row whose partition value is NaN.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge, overwrite]
    scenarios: [partition-by-float-nan]
    error: 'ZeroDivisionError'
    trigger: {states: [partitioned-by-float]}
    seen: {scenario: partition-by-float-nan, step: 2}
    on-v2: true

  - id: branch-has-old-schema
    about: It reads a branch with the schema of the branch's last commit, so it lacks a column that was added since.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [read]
    scenarios: [branch-after-added-column]
    error: 'Could not find (column|field)'
    trigger: {states: [branches, added-columns]}
    seen: {scenario: branch-after-added-column, step: 7}
    on-v2: true

  - id: uuid-default-filter
    about: A filter on a uuid column with a default misses the rows from before the column existed.
    versions: ["0.12.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [uuid-default-filter]
    trigger: {types: [uuid], states: [default-values]}
    seen: {scenario: uuid-default-filter, step: 6}

  - id: no-uuid-metadata
    about: It cannot list the files of a table with a uuid column.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'ArrowNotImplementedError: extension'
    trigger: {operations: [read-metadata], types: [uuid]}
    seen: {scenario: files-with-uuid, step: 5}
    on-v2: true

  - id: decimal-partition-without-scale
    about: It cannot read a manifest that gives no scale for a decimal partition, as iceberg-go does for a scale of 0.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: "KeyError: 'scale'"
    trigger: {states: [partitioned-by-decimal], written-by: {iceberg-go: [insert]}}
    seen: {scenario: partition-by-whole-decimal, step: 5, roles: {writer: [iceberg-go]}}
    on-v2: true

  - id: no-truncated-binary
    about: It cannot write rows in the table's own Arrow schema to the truncate partitions of a binary column.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge, overwrite]
    error: 'Unsupported data type for truncate transform: LargeBinary'
    trigger: {states: [truncate-partitions, partitioned-by-binary]}
    seen: {scenario: truncate-binary, step: 2}
    on-v2: true

  - id: no-dynamic-overwrite-of-transforms
    about: It cannot make a dynamic overwrite where a partition field is not an identity.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [overwrite]
    error: 'dynamic overwrite does not support a table with non-identity-transform'
    trigger: {states: [partitioned]}
    seen: {scenario: overwrite-days, step: 3}
    on-v2: true

  - id: stale-name-mapping
    about: It adds a file without mapping a column that DuckDB or iceberg-go has added since the last one, so every reader gives null for that.
    versions: ["0.12.0"]
    outcome: corrupt
    symptom: rows-changed
    operations: [add-files]
    scenarios: [add-files-after-added-column]
    trigger: {states: [added-columns], written-by: {duckdb: [add-column], iceberg-go: [add-column]}}
    seen: {scenario: add-files-after-added-column, step: 4, roles: {changer: [duckdb, iceberg-go]}}
    on-v2: true

  - id: inexact-float-filter
    about: A filter for a float such as 0.1 compares it with a file's bounds as a double, and misses its row.
    versions: ["0.12.0"]
    outcome: wrong
    symptom: [rows-lost, wrong-count]
    operations: [read]
    scenarios: [inexact-float-filter]
    trigger: {types: [float]}
    seen: {scenario: inexact-float-filter, step: 4}
    on-v2: true

  - id: inexact-float-filter
    about: A delete by a float such as 0.1 compares it with a file's bounds as a double, misses its row, and reports success.
    versions: ["0.12.0"]
    outcome: corrupt
    symptom: no-effect
    operations: [delete]
    scenarios: [inexact-float-filter]
    trigger: {types: [float]}
    seen: {scenario: inexact-float-filter, step: 5}
    on-v2: true

  - id: no-collection-null-tests
    about: It cannot test a list or a map for null.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [read, delete]
    error: 'Cannot explicitly project List or Map types'
    trigger: {types: [list, map]}
    seen: {scenario: collection-null-tests, step: 5}
    on-v2: true

  - id: no-deletes-by-field
    about: It cannot delete some of a file's rows by a field of a struct.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [delete]
    error: 'Cannot find field, might be nested or missing'
    trigger: {types: [struct]}
    seen: {scenario: delete-by-struct-field, step: 4}
    on-v2: true

  - id: no-time-buckets
    about: It cannot write to the buckets of a time column.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge, overwrite, delete]
    error: '''int'' object has no attribute ''hour'''
    trigger: {states: [bucket-partitions, partitioned-by-time]}
    seen: {scenario: partition-by-time-bucket, step: 2}
    on-v2: true

  - id: no-nanosecond-hours
    about: It cannot write to the hours of a nanosecond timestamp.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge, overwrite]
    error: 'Unsupported data type for hour transform: Timestamp\(Nanosecond'
    trigger: {states: [time-partitions, partitioned-by-timestamp_ns]}
    seen: {scenario: partition-by-nanosecond-hours, step: 2}

  - id: upsert-after-schema-change
    about: It cannot merge into a table whose columns have changed since its last snapshot.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [merge]
    error: 'Target schema''s field names are not matching'
    seen: {scenario: merge-after-dropped-column, step: 5}
    on-v2: true

  - id: no-orc-fixed
    about: It cannot read a fixed or a uuid column from an ORC file.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    scenarios: [orc-fixed]
    error: 'Cannot promote an binary to fixed|Cannot promote an binary to uuid'
    trigger: {types: [fixed, uuid], states: [orc-files]}
    seen: {scenario: orc-fixed, step: 5}
    on-v2: true

  - id: orc-timestamp-range
    about: It cannot read a timestamp beyond 2262 from an ORC file.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'ORC timestamp .* is out of range for nanosecond resolution'
    trigger: {types: [timestamp, timestamptz], states: [orc-files]}
    seen: {scenario: orc-far-future, step: 5}
    on-v2: true

  - id: no-unknown-in-lists
    about: It cannot write a list of structs that have a field of type unknown.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge, overwrite]
    error: 'has length smaller than expected for struct array'
    trigger: {types: [unknown], within: [list, map]}
    seen: {scenario: unknown-in-list-of-structs, step: 2}

  - id: same-default-refused
    about: It cannot set the float default that a column has already.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [set-default]
    error: 'Cannot set last added schema: no schema has been added'
    trigger: {types: [float], states: [default-values]}
    seen: {scenario: same-default-twice, step: 5}

  - id: uuid-partition-order
    about: A delete misses a uuid partition that Spark or Trino wrote, as the two order uuids differently, and reports success.
    versions: ["0.12.0"]
    outcome: corrupt
    symptom: [no-effect, rows-returned]
    operations: [delete, overwrite]
    scenarios: [delete-uuid-partition]
    trigger: {states: [partitioned-by-uuid]}
    seen: {scenario: delete-uuid-partition, step: 5}
    on-v2: true

  - id: orc-instants-on-v3
    about: On v3, it cannot read a timestamp with a zone from an ORC file.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    error: 'Unsupported schema projection from timestamp\[ns'
    trigger: {types: [timestamptz], states: [orc-files]}
    seen: {scenario: orc-instants, step: 5}
    format-versions: [3]

  - id: range-over-null-partition
    about: A filter with OR fails if one side is a range of a partition's source, and some partition is null.
    versions: ["0.12.0"]
    outcome: refused
    symptom: error
    operations: [read, delete]
    error: 'not supported between instances of ''NoneType'' and'
    trigger: {states: [null-partitions]}
    seen: {scenario: or-beside-null-partition, step: 5}
    on-v2: true

  - id: branch-has-old-schema
    about: It reads a branch with the schema of the branch's last commit, so a struct has the fields of that time.
    versions: ["0.12.0"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [branch-after-renamed-field]
    trigger: {types: [struct], states: [branches]}
    seen: {scenario: branch-after-renamed-field, step: 7}
    on-v2: true
