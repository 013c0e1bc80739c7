format: 1
failures:
  - id: ignores-write-default
    about: An insert that leaves a column out stores null in place of its default.
    versions: ["2.1.0+1.12.0"]
    outcome: corrupt
    symptom: rows-changed
    operations: [insert]
    scenarios: [write-default]
    trigger: {states: [default-values]}
    seen: {scenario: write-default, step: 7}

  - id: ignores-defaults
    about: The rows from before a column was added read null in place of its default.
    versions: ["2.1.0+1.12.0"]
    outcome: wrong
    symptom: [rows-changed, rows-lost, rows-added]
    operations: [read]
    scenarios: [initial-default, default-filter, default-through-rewrite, defaults-of-many-types, write-default, date-default-filter, large-long-default]
    trigger: {states: [default-values]}
    seen: {scenario: initial-default, step: 5, roles: {changer: [trino, duckdb]}}

  - id: nested-equality
    about: With an equality delete that is keyed on a struct's field, a bare count is wrong.
    versions: ["2.1.0+1.12.0"]
    outcome: wrong
    symptom: wrong-count
    operations: [read]
    scenarios: [equality-nested-key]
    trigger: {states: [nested-equality-keys]}
    seen: {scenario: equality-nested-key, step: 6}

  - id: time-in-milliseconds
    about: A time is cut to milliseconds.
    versions: ["2.1.0+1.12.0"]
    outcome: wrong
    symptom: [rows-changed, rows-lost]
    operations: [read]
    scenarios: [time-values, partition-by-time-bucket]
    trigger: {types: [time]}
    seen: {scenario: time-values, step: 6, roles: {writer: [duckdb]}}

  - id: stale-v2-upsert
    about: An upsert job that was started on v2 fails after the upgrade, once a key comes twice in a checkpoint.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [merge]
    scenarios: [cached-upsert]
    error: 'Must use DVs for position deletes in V3|Concurrent table upgrade to V3 is not supported'
    trigger: {states: [on-v2, keeps-running]}
    seen: {scenario: cached-upsert, step: 6}

  - id: no-row-changes
    about: Its SQL cannot delete or update rows.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [delete, update]
    error: 'has not yet implemented .*SupportsRowLevel(Delete|Update)'
    seen: {scenario: delete-nothing, step: 6}

  - id: no-v3-compaction
    about: Its rewriteDataFiles action refuses a v3 table.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [compact]
    error: 'does not support compaction on row lineage enabled tables'
    seen: {scenario: compact-then-expire, step: 7}

  - id: no-row-lineage
    about: Its SQL cannot read the row lineage columns.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'Column ''(_row_id|_last_updated_sequence_number)'' not found'
    trigger: {operations: [read-lineage]}
    seen: {scenario: lineage-null-until-first-commit, step: 7}

  - id: equality-dropped-key
    about: It cannot read a table once an equality delete's key column is dropped.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    scenarios: [equality-dropped-key]
    error: 'Cannot find required field for ID'
    trigger: {states: [dropped-equality-keys]}
    seen: {scenario: equality-dropped-key, step: 7}

  - id: no-variant-filters
    about: It cannot test a variant for null.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'Cannot cast org.apache.flink.types.variant.BinaryVariant'
    trigger: {types: [variant]}
    seen: {scenario: variant-values, step: 6, roles: {writer: [spark, flink]}}

  - id: no-geometry
    about: It cannot open a table with a geometry or geography column.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    error: 'Cannot convert unknown type to Flink: (geometry|geography)'
    trigger: {types: [geometry, geography]}
    seen: {scenario: geometry-values, step: 5}

  - id: no-unknown
    about: It cannot open a table with a column of type unknown.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    scenarios: ["unknown-*"]
    error: 'The null type is reserved for representing untyped NULL'
    trigger: {types: [unknown]}
    seen: {scenario: unknown-values, step: 5}

  - id: no-multi-argument-transforms
    about: It cannot open a table that has a partition transform of several columns, even an unused one.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    error: 'Cannot parse missing int: source-id'
    trigger: {states: [multi-argument-transforms]}
    seen: {scenario: multi-argument-transform, step: 7}

  - id: no-uuid-filters
    about: It cannot filter on a uuid.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'Invalid value for conversion to type uuid'
    trigger: {types: [uuid]}
    seen: {scenario: uuid-values, step: 7}

  - id: stale-v2-upsert
    about: An upsert job that was started on v2 fails after the upgrade, once a key comes twice in a checkpoint.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [feed-stream]
    scenarios: [stream-upserts-running]
    error: 'Must use DVs for position deletes in V3|Concurrent table upgrade to V3 is not supported'
    trigger: {operations: [merge], states: [on-v2, keeps-running]}
    seen: {scenario: stream-upserts-running, step: 6}

  - id: v2-files-in-checkpoint
    about: An upsert job cannot be restored on v3 from a checkpoint whose position deletes were not yet committed.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [resume-stream]
    scenarios: [stream-upserts-killed]
    error: 'Must use DVs for position deletes in V3|Concurrent table upgrade to V3 is not supported'
    trigger: {operations: [merge], states: [on-v2, killed-stream]}
    seen: {scenario: stream-upserts-killed, step: 6}

  - id: late-commit-repeats-rows
    about: A restored job commits its files again if the killed job's commit lands after it has looked for that.
    versions: ["2.1.0+1.12.0"]
    outcome: corrupt
    symptom: rows-added
    operations: [resume-stream]
    rules: [file-live-once]
    scenarios: [stream-late-commit]
    trigger: {operations: [insert], states: [killed-stream]}
    seen: {scenario: stream-late-commit, step: 7}

  - id: upsert-after-repartition
    about: After the partitioning changes, an upsert leaves the older row beside the new one.
    versions: ["2.1.0+1.12.0"]
    outcome: corrupt
    symptom: [rows-returned, rows-added]
    operations: [merge]
    scenarios: [upsert-after-repartition]
    trigger: {states: [mixed-partition-specs]}
    seen: {scenario: upsert-after-repartition, step: 7}

  - id: retry-renumbers-rows
    about: An insert that loses the race to be the first commit after the upgrade gives every older row a new id.
    versions: ["2.1.0+1.12.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert]
    rules: [manifest-row-id-kept]
    scenarios: [first-insert-against-insert]
    trigger: {states: [row-ids-unassigned, keeps-running]}
    seen: {scenario: first-insert-against-insert, step: 4}

  - id: retry-renumbers-rows
    about: A compaction that began on v2, and lands after the first commit on v3, gives its rows new ids.
    versions: ["2.1.0+1.12.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [compact]
    rules: [entry-row-id-carried, lineage-kept-on-move]
    scenarios: [compaction-across-upgrade]
    trigger: {states: [on-v2, keeps-running]}
    seen: {scenario: compaction-across-upgrade, step: 5}

  - id: fixed-partition
    about: It writes the value of a fixed-length partition with a length before it, so other readers misread the manifest.
    versions: ["2.1.0+1.12.0"]
    outcome: corrupt
    symptom: [broken-rule, unreadable]
    operations: [insert, merge]
    rules: [file-decodes, file-exists, manifest-list-accurate, partition-matches-rows, partition-summaries-match]
    scenarios: [partition-by-fixed]
    trigger: {states: [partitioned-by-fixed]}
    seen: {scenario: partition-by-fixed, step: 2}

  - id: orc-last-second
    about: In an ORC file, it stores a timestamp within the last second of 1969 one second too late.
    versions: ["2.1.0+1.12.0"]
    outcome: corrupt
    symptom: rows-changed
    operations: [insert, merge, overwrite, compact]
    scenarios: [orc-before-1970]
    trigger: {types: [timestamp, timestamptz], states: [orc-files]}
    seen: {scenario: orc-before-1970, step: 3}

  - id: no-date-promotion
    about: It cannot promote a date column to a timestamp, as v3 allows.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [widen-column]
    error: 'Cannot change column type: .*: date -> timestamp'
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 5}

  - id: no-unknown-promotion
    about: It cannot give a type to a column of type unknown.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [widen-column]
    error: 'Cannot change column type: .*: unknown -> '
    trigger: {types: [unknown]}
    seen: {scenario: promote-unknown, step: 4}

  - id: non-finite-partition
    about: It cannot read a partition whose value is NaN or infinite.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    error: 'Cannot parse default as a (float|double) value'
    trigger: {states: [partitioned-by-double]}
    seen: {scenario: partition-by-nan, step: 5}

  - id: infinity-filter
    about: It cannot filter for infinity.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'NumberFormatException: Infinite or NaN'
    trigger: {types: [float, double]}
    seen: {scenario: infinity-filter, step: 5}

  - id: dropped-partition-source
    about: It cannot read a table with a file whose partition came from a column that has been dropped since.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    error: 'Type: unknown is not supported'
    trigger: {states: [mixed-partition-specs, dropped-columns]}
    seen: {scenario: drop-former-partition-source, step: 8}

  - id: upsert-key-lacks-partition
    about: It cannot upsert by a key that leaves out a partition column.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [merge]
    error: 'In UPSERT mode, source column .* should be included in equality fields'
    trigger: {states: [partitioned]}
    seen: {scenario: merge-into-partitions, step: 6}

  - id: orc-null-struct-count
    about: In an ORC file, it counts no null for a field whose struct is null, so tests for null skip the file.
    versions: ["2.1.0+1.12.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, merge, overwrite, compact]
    rules: [metrics-match-rows]
    scenarios: [orc-null-struct]
    trigger: {types: [struct], states: [orc-files]}
    seen: {scenario: orc-null-struct, step: 3}

  - id: no-collection-null-tests
    about: It cannot test a list or a map for null.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'Cannot cast \S+ to java\.util\.(List|Map)'
    trigger: {types: [list, map]}
    seen: {scenario: collection-null-tests, step: 5}

  - id: orc-last-second
    about: In an ORC file, it stores a timestamp within the last second of 1969 one second too late.
    versions: ["2.1.0+1.12.0"]
    outcome: corrupt
    symptom: rows-changed
    operations: [insert, merge, overwrite, compact]
    rules: [partition-matches-rows, operation-matches-change]
    scenarios: [orc-partition-before-1970]
    trigger: {types: [timestamp, timestamptz], states: [orc-files]}
    seen: {scenario: orc-partition-before-1970, step: 3}

  - id: binary-in-list
    about: An IN filter on a binary column misses its rows.
    versions: ["2.1.0+1.12.0"]
    outcome: wrong
    symptom: [rows-lost, wrong-count]
    operations: [read]
    scenarios: [binary-list-and-extremes]
    trigger: {types: [binary, fixed]}
    seen: {scenario: binary-list-and-extremes, step: 5}

  - id: no-binary-extremes
    about: It cannot give the least or greatest value of a fixed or binary column.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'aggregate function does not support type: ..(VAR)?BINARY'
    trigger: {types: [binary, fixed, uuid]}
    seen: {scenario: binary-list-and-extremes, step: 6}

  - id: no-rename-of-partition-source
    about: It cannot rename a column that the table is partitioned by.
    versions: ["2.1.0+1.12.0"]
    outcome: refused
    symptom: error
    operations: [rename-column]
    error: 'is used as the partition keys'
    trigger: {states: [partitioned]}
    seen: {scenario: rename-partition-source, step: 5}
