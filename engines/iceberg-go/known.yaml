format: 1
failures:
  - id: forgotten-position-deletes
    about: A new deletion vector leaves out the file's position deletes from v2, so those rows come back.
    remedies: [remedy-compact-first, remedy-rewrite-deletes-first]
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: [rows-returned, rows-added]
    operations: [delete]
    rules: [dv-merges-position-deletes]
    trigger: {states: [position-deletes]}
    seen: {scenario: deletes-survive-upgrade, step: 6}

  - id: rewrite-ignores-deletes
    about: A copy-on-write delete rewrites a file without applying its earlier deletes, so those rows come back.
    remedies: [remedy-compact-before-rewrite]
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: [rows-returned, rows-added]
    operations: [delete]
    rules: [rewrite-keeps-deletes]
    trigger: {states: [copy-on-write]}
    seen: {scenario: rewrite-delete-over-vector, step: 7}

  - id: delete-in-wrong-partition
    about: After the partitioning changes, a position delete for an older file is filed under the new spec, where it does not apply.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: rows-returned
    operations: [delete]
    rules: [position-delete-scope]
    trigger: {states: [on-v2, mixed-partition-specs]}
    on-v2: true
    seen: {scenario: repartition-then-delete-on-v2, step: 5}

  - id: second-vector
    about: It overlooks a deletion vector that DuckDB wrote and adds a second one, which makes the table unreadable.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: unreadable
    operations: [delete]
    # The second vector also leaves out any position deletes, as in forgotten-position-deletes.
    rules: [dv-one-per-file, dv-merges-position-deletes]
    error: more than one deletion vector
    roles: {"*": [duckdb]}
    trigger: {written-by: {duckdb: [delete, update, merge]}}
    seen: {scenario: delete-over-vector, step: 7, roles: {earlier: [duckdb]}}

  - id: half-null-filter
    about: A filter skips a row group in which exactly half of the values in its column are null.
    versions: ["0.7.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [numbers]
    steps: [7, 8]
    rows: {missing: [1, 2]}
    on-v2: true
    trigger: {operations: [read]}
    seen: {scenario: numbers, step: 7, roles: {writer: [spark, trino, pyiceberg, iceberg-go]}}

  - id: half-null-filter
    about: A filter skips a row group in which exactly half of the values in its column are null.
    versions: ["0.7.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [fixed-values]
    steps: [7]
    rows: {missing: [2]}
    trigger: {types: [fixed]}
    on-v2: true
    seen: {scenario: fixed-values, step: 7, roles: {writer: [spark, trino, pyiceberg, iceberg-go]}}

  - id: half-null-filter
    about: A filter skips a row group in which exactly half of the values in its column are null.
    versions: ["0.7.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [nanosecond-instants]
    steps: [6]
    rows: {missing: [2]}
    trigger: {types: [timestamptz_ns]}
    seen: {scenario: nanosecond-instants, step: 6}

  - id: unsorted-position-deletes
    about: A position delete file that covers several data files is not sorted by path, so Trino misses some of its deletes.
    versions: ["0.7.0"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [delete]
    rules: [position-delete-sorted]
    trigger: {states: [on-v2]}
    on-v2: true
    seen: {scenario: delete-across-files-on-v2, step: 8}
    # The order can be right by chance.
    intermittent: true

  - id: dangling-vector
    about: A delete or overwrite that drops or rewrites a data file leaves its deletion vector live.
    versions: ["0.7.0"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [delete, overwrite]
    rules: [dv-removed-with-data-file]
    seen: {scenario: delete-rest-of-file, step: 7}

  - id: stored-unknown
    about: A column of type unknown is stored in the data file, which Spark then refuses.
    versions: ["0.7.0"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [insert, delete, overwrite, compact]
    rules: [unknown-optional-unstored]
    trigger: {types: [unknown]}
    seen: {scenario: unknown-values, step: 2}
    trips-others: true
    trips-error: 'Unsupported primitive type: unknown|schema visitor: .*nil pointer|Unsupported Trino column type .* optional int32|Unsupported logical type: null|unhandled bound reference type: unknown'

  - id: geometry-as-binary
    about: Geometry and geography are stored with no logical type, which Spark and DuckDB refuse.
    versions: ["0.7.0"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [insert, delete, overwrite, compact]
    rules: [parquet-type-matches]
    trigger: {types: [geometry, geography]}
    seen: {scenario: geometry-values, step: 2}
    trips-others: true
    trips-error: 'Unimplemented type for cast \(BLOB -> GEOMETRY|\[B cannot be cast to class \S+Geo(metry|graphy)Val|IllegalArgumentException: (argument type mismatch|java.lang.ClassCastException)'

  - id: lower-case-format
    about: It cannot read a file whose format is spelt in lower case in the manifest, as DuckDB spells it.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'only parquet format is implemented, got (parquet|puffin)'
    trigger: {written-by: {duckdb: [insert, delete, update, merge]}}
    seen: {scenario: update-and-merge, step: 10, roles: {merger: [duckdb]}}
    on-v2: true

  - id: no-changelog-with-deletes
    about: It cannot read the changelog of a table that has deletion vectors or delete files.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'changelog scan range references a delete manifest'
    trigger: {operations: [read-changelog], states: [deletion-vectors]}
    on-v2: true
    seen: {scenario: appends-and-changes, step: 13}

  - id: no-lineage-filters
    about: It cannot filter on a row lineage column.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'could not bind reference ''(_row_id|_last_updated_sequence_number)'''
    trigger: {operations: [read-lineage]}
    seen: {scenario: incremental-read, step: 9}

  - id: widened-column-filter
    about: It cannot filter on a column that was widened from int to long.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [read, delete]
    error: 'expected 8 bytes for int64 value, got 4'
    trigger: {states: [widened-columns]}
    on-v2: true
    seen: {scenario: widen-columns, step: 12}

  - id: date-defaults
    about: It cannot read a column whose default is a date, a time or a timestamp.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'unsupported write-default value type string for numeric iceberg type'
    trigger: {types: [date, timestamptz], states: [default-values]}
    seen: {scenario: defaults-of-many-types, step: 9}

  - id: date-defaults
    about: It cannot read a column whose default is a date, a time or a timestamp.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'unsupported write-default value type string for numeric iceberg type'
    trigger: {types: [timestamp], states: [default-values]}
    seen: {scenario: timestamp-default, step: 6}

  - id: date-defaults
    about: It cannot read a column whose default is a date, a time or a timestamp.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'unsupported write-default value type string for numeric iceberg type'
    trigger: {types: [time], states: [default-values]}
    seen: {scenario: time-default, step: 6}

  - id: date-defaults
    about: It cannot read a column whose default is a date, a time or a timestamp.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'unsupported write-default value type string for numeric iceberg type'
    trigger: {types: [timestamp_ns], states: [default-values]}
    seen: {scenario: nanosecond-default, step: 6}

  - id: decimal-defaults
    about: It sends a decimal default in a form that the catalog cannot parse, or takes it for another precision.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [add-column, set-default]
    scenarios: [defaults-of-many-types, decimal-default-stored, small-decimal-default]
    error: 'commit failed due to unknown reason|default value type mismatch: decimal'
    trigger: {types: [decimal], states: [default-values]}
    seen: {scenario: defaults-of-many-types, step: 5}

  - id: no-foreign-geometry
    about: It cannot read a geometry or geography that has its Parquet logical type.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'cannot promote binary to (geometry|geography)'
    trigger: {types: [geometry, geography]}
    seen: {scenario: geometry-values, step: 5, roles: {writer: [spark]}}

  - id: no-added-variant
    about: It cannot add a variant column.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [add-column]
    error: 'invalid field type: iceberg.VariantType'
    trigger: {types: [variant]}
    seen: {scenario: variant-added-after-upgrade, step: 6}

  - id: no-variant-filters
    about: It cannot test a variant for null.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'was extension<arrow.parquet.variant>, but should have been binary'
    trigger: {types: [variant]}
    seen: {scenario: variant-values, step: 6, roles: {writer: [spark]}}

  - id: no-variant-collections
    about: It cannot read a list or map of variants.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    scenarios: [variant-nested]
    error: 'cannot explicitly project list or map types'
    trigger: {types: [variant], within: [list, map]}
    seen: {scenario: variant-nested, step: 5, roles: {writer: [spark]}}

  - id: no-trino-variants
    about: It cannot read a variant that Trino wrote.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    scenarios: ["variant-*"]
    error: '(?s)cannot convert metadata: type=binary.*missing field_id'
    trigger: {types: [variant], written-by: {trino: [insert, update, merge]}}
    seen: {scenario: variant-values, step: 5, roles: {writer: [trino]}}

  - id: no-orc
    about: It cannot read ORC files.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'only parquet format is implemented, got ORC'
    trigger: {states: [orc-files]}
    seen: {scenario: orc-files, step: 7}

  - id: no-avro
    about: It cannot read Avro files.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'only parquet format is implemented, got AVRO'
    trigger: {states: [avro-files]}
    seen: {scenario: avro-files, step: 7}

  - id: parquet-writes-only
    about: It fails on a nil pointer when it writes to a table whose write format is ORC or Avro.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [insert, delete, overwrite, compact, equality-delete]
    scenarios: ["orc-*", mixed-formats]
    error: 'file writing: .*nil pointer'
    trigger: {states: [orc-files]}
    on-v2: true
    seen: {scenario: orc-files, step: 10}

  - id: parquet-writes-only
    about: It fails on a nil pointer when it writes to a table whose write format is ORC or Avro.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [insert, delete, overwrite, compact, equality-delete]
    scenarios: ["avro-*", mixed-formats]
    error: 'file writing: .*nil pointer'
    trigger: {states: [avro-files]}
    on-v2: true
    seen: {scenario: avro-files, step: 10}

  - id: v2-manifests
    about: It cannot read an upgraded table once a v3 snapshot lists a manifest that was written on v2.
    versions: ["0.6.0"]
    outcome: refused
    symptom: error
    format-versions: [3]
    error: 'metadata indicates version 2, but entry from manifest list indicates version 3'
    seen: {scenario: read-each-stage, step: 9}

  - id: position-deletes-on-v3
    about: It writes a position delete file to a v3 table, where the format demands a deletion vector.
    versions: ["0.6.0"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [delete]
    rules: [no-new-position-delete-files]
    seen: {scenario: deletes-survive-upgrade, step: 6}

  - id: uuid-partition-order
    about: A filter misses a uuid partition that Spark or Trino wrote, as the two order uuids differently.
    versions: ["0.7.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [partition-by-uuid]
    rows: {missing: [3]}
    trigger: {states: [partitioned-by-uuid]}
    on-v2: true
    seen: {scenario: partition-by-uuid, step: 5, roles: {writer: [spark]}}

  - id: no-date-promotion
    about: It cannot promote a date column to a timestamp, as v3 allows.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [widen-column]
    error: 'cannot promote date to timestamp'
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 5}

  - id: date-promotion
    about: It cannot read the old files of a column that was promoted from date to timestamp.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    scenarios: ["promote-date*"]
    error: 'cannot promote date to timestamp|expected 8 bytes for timestamp value, got 4'
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 6, roles: {changer: [duckdb]}}

  - id: float-promotion
    about: It cannot filter on a column that was widened from float to double.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'expected 8 bytes for float64 value, got 4'
    trigger: {types: [float, double], states: [widened-columns]}
    on-v2: true
    seen: {scenario: promote-float, step: 8}

  - id: empty-string-partition
    about: It gives no lower bound for partitions that include the empty string, so other engines' filters miss all their rows.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, delete, overwrite, rewrite-manifests]
    rules: [partition-summaries-match]
    scenarios: [partition-by-empty-string]
    trigger: {states: [partitioned-by-string]}
    on-v2: true
    seen: {scenario: partition-by-empty-string, step: 2}

  - id: rounded-default
    about: A change of the schema rounds a long default beyond 2^53, which changes the older rows for every reader.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: wrong-metadata
    operations: [add-column, drop-column, rename-column, widen-column, set-default]
    rules: [initial-default-fixed]
    scenarios: [large-long-default]
    trigger: {states: [default-values]}
    seen: {scenario: large-long-default, step: 7}

  - id: rounded-default
    about: It reads a long default beyond 2^53 as the nearest double.
    versions: ["0.7.0"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [large-long-default]
    trigger: {states: [default-values]}
    seen: {scenario: large-long-default, step: 6}

  - id: struct-field-filter
    about: A filter for the default of a struct's field misses the rows from before the field existed.
    versions: ["0.7.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [struct-field-default]
    trigger: {types: [struct], states: [default-values]}
    seen: {scenario: struct-field-default, step: 7, roles: {changer: [duckdb]}}

  - id: dropped-partition-source
    about: A delete has no effect on a file whose partition came from a column that has been dropped since.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: no-effect
    operations: [delete]
    scenarios: [drop-former-partition-source]
    rules: [dv-applies, position-delete-scope]
    trigger: {states: [mixed-partition-specs, dropped-columns]}
    on-v2: true
    seen: {scenario: drop-former-partition-source, step: 9}

  - id: decimal-null-test
    about: A test for null on a decimal column panics in a goroutine of its own, which ends the process.
    versions: ["0.7.0"]
    outcome: crashed
    symptom: died
    operations: [read, delete]
    scenarios: [decimal-null-filter]
    trigger: {types: [decimal]}
    seen: {scenario: decimal-null-filter, step: 5}
    on-v2: true

  - id: rewrite-ignores-deletes
    about: An overwrite of some of a file's rows rewrites it without applying its earlier deletes, in either mode.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: [rows-returned, rows-added]
    operations: [delete, overwrite]
    rules: [rewrite-keeps-deletes]
    trigger: {operations: [overwrite]}
    seen: {scenario: rewrite-delete-over-vector, step: 7}

  - id: half-null-filter
    about: A filter skips a row group in which exactly half of the values in its column are null.
    versions: ["0.7.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [struct-field-filter]
    steps: [7]
    rows: {missing: [1]}
    trigger: {types: [struct]}
    seen: {scenario: struct-field-filter, step: 7}
    on-v2: true

  - id: unselected-struct-filter
    about: It cannot filter on a struct's field unless the struct is selected too.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'index out of range: indices=\.field'
    trigger: {types: [struct]}
    seen: {scenario: struct-field-filter, step: 8}
    on-v2: true

  - id: no-nested-null-tests
    about: It cannot test a struct, a list or a map for null.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [read, delete]
    error: 'failed to build manifest evaluator for spec \d+: (invalid schema|.*unhandled bound reference type)|metrics evaluator: .*unhandled bound reference type'
    trigger: {types: [struct, list, map]}
    seen: {scenario: struct-field-filter, step: 9}
    on-v2: true

  - id: lower-case-format
    about: On v2, a delete from a file that DuckDB wrote panics in a goroutine of its own, which ends the process.
    versions: ["0.7.0"]
    outcome: crashed
    symptom: died
    operations: [delete]
    scenarios: [delete-from-other-writer]
    roles: {"*": [duckdb]}
    trigger: {states: [on-v2], written-by: {duckdb: [insert, update, merge]}}
    seen: {scenario: delete-from-other-writer, step: 4, roles: {earlier: [duckdb]}}
    on-v2: true

  - id: unparsable-defaults
    about: It sends a date, time or timestamp default, or a float default with no fraction, in a form that the catalog cannot parse. It has no literal for a default with a time zone.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [add-column, set-default]
    scenarios: [date-default-filter, nanosecond-default, time-default, timestamp-default]
    error: 'commit failed due to unknown reason|default value type mismatch: timestamp(_ns)? != timestamptz|value of type timestamp(_ns)? does not match column type timestamptz'
    trigger: {types: [date, time, timestamp, timestamptz, timestamp_ns, timestamptz_ns, float, double], states: [default-values]}
    seen: {scenario: time-default, step: 4}

  - id: stale-name-mapping
    about: It adds a file without mapping a column that DuckDB or iceberg-go has added since the last one, so every reader gives null for that.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: rows-changed
    operations: [add-files]
    scenarios: [add-files-after-added-column]
    trigger: {states: [added-columns], written-by: {duckdb: [add-column], iceberg-go: [add-column]}}
    seen: {scenario: add-files-after-added-column, step: 4, roles: {changer: [duckdb, iceberg-go]}}
    on-v2: true

  - id: half-null-filter
    about: A delete skips a row group in which exactly half of the values in its column are null, and reports success.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: [no-effect, rows-returned, rows-added]
    operations: [delete]
    scenarios: [delete-among-nulls]
    trigger: {operations: [delete]}
    seen: {scenario: delete-among-nulls, step: 5}
    on-v2: true

  - id: null-text-partition
    about: It puts a null and the text "null" in one partition, whose value readers then give for both.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, overwrite]
    rules: [partition-matches-rows]
    scenarios: [partition-by-the-word-null]
    trigger: {states: [partitioned-by-string]}
    seen: {scenario: partition-by-the-word-null, step: 2}
    on-v2: true

  - id: no-boolean-ranges
    about: It cannot compare booleans with < or >.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [read, delete]
    error: 'has no kernel matching input types \(bool, bool\)'
    trigger: {types: [boolean]}
    seen: {scenario: boolean-range-filter, step: 5}
    on-v2: true

  - id: compaction-unclustered
    about: It cannot compact files of an earlier partition spec whose rows are not in the order of the new partitions.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [compact]
    error: 'incoming records violate the clustering assumption'
    trigger: {states: [mixed-partition-specs]}
    seen: {scenario: compact-after-repartition, step: 6}
    on-v2: true

  - id: same-default-refused
    about: It cannot set the float default that a column has already.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [set-default]
    error: 'Cannot set last added schema: no schema has been added'
    trigger: {types: [float], states: [default-values]}
    seen: {scenario: same-default-twice, step: 5}

  - id: compaction-of-split-files
    about: It cannot compact a file that is larger than one split.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [compact]
    error: 'delete data file paths must be unique'
    seen: {scenario: compact-split-file, step: 6}
    on-v2: true

  - id: uuid-partition-order
    about: A delete misses a uuid partition that Spark or Trino wrote, as the two order uuids differently, and reports success.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: [no-effect, rows-returned]
    operations: [delete, overwrite]
    scenarios: [delete-uuid-partition]
    trigger: {states: [partitioned-by-uuid]}
    seen: {scenario: delete-uuid-partition, step: 5}
    on-v2: true

  - id: no-geometry-filters
    about: It cannot test a geometry or a geography for null.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'was extension_type<storage=binary>, but should have been binary'
    trigger: {types: [geometry, geography]}
    seen: {scenario: geometry-null-test, step: 4, roles: {writer: [iceberg-go]}}

  - id: rounded-default
    about: A change of the schema rounds a default near the least or the greatest long to one that the catalog cannot parse.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [add-column, drop-column, rename-column, widen-column, set-default]
    scenarios: [least-long-default]
    error: 'commit failed due to unknown reason'
    trigger: {types: [long], states: [default-values]}
    seen: {scenario: least-long-default, step: 5}

  - id: no-rewrite-of-empty-manifests
    about: It cannot rewrite manifests that have no live file.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    operations: [rewrite-manifests]
    error: 'empty manifest file has been written'
    seen: {scenario: rewrite-empty-manifests, step: 6}
    on-v2: true

  - id: rounded-default
    about: A rewrite stores a long default beyond 2^53 as the nearest double.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: rows-changed
    operations: [compact]
    rules: [operation-matches-change]
    scenarios: [compact-large-long-default]
    trigger: {types: [long], states: [default-values]}
    seen: {scenario: compact-large-long-default, step: 6}

  - id: no-absent-unknown
    about: It cannot read a file from before a struct with a field of type unknown was added.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'arrayofnull not implemented for type null'
    trigger: {types: [unknown], within: [struct]}
    seen: {scenario: added-struct-with-unknown, step: 5}

  - id: struct-field-not-equal
    about: A filter with <> on a text field of a struct can panic in a goroutine of its own, which ends the process.
    versions: ["0.7.0"]
    outcome: crashed
    symptom: died
    operations: [read]
    scenarios: [struct-field-not-equal]
    trigger: {types: [struct]}
    seen: {scenario: struct-field-not-equal, step: 5, roles: {writer: [iceberg-go]}}
    on-v2: true
