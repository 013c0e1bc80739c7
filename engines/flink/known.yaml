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
    symptom: rows-changed
    operations: [read]
    scenarios: [time-values]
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
