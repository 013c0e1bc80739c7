format: 1
failures:
  - id: nested-equality
    about: An equality delete that is keyed on a struct's field hides the wrong rows, and not the same each time.
    versions: ["*+1.11.0..1.12.0"]
    outcome: wrong
    symptom: [rows-lost, rows-returned, rows-added, rows-changed, wrong-count]
    operations: [read]
    scenarios: [equality-nested-key]
    trigger: {states: [nested-equality-keys]}
    on-v2: true
    seen: {scenario: equality-nested-key, step: 6}
    intermittent: true

  - id: uuid-filter
    about: A filter on a uuid misses its row in a file with uuids on both sides of the sign bit.
    versions: ["*+1.10.0..1.12.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [uuid-values]
    steps: [7]
    rows: {missing: [2]}
    trigger: {types: [uuid]}
    on-v2: true
    seen: {scenario: uuid-values, step: 7}

  - id: uuid-filter
    about: A delete by a uuid misses its row in a file with uuids on both sides of the sign bit, and reports success.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: no-effect
    operations: [delete]
    scenarios: [delete-by-uuid]
    trigger: {types: [uuid]}
    on-v2: true
    seen: {scenario: delete-by-uuid, step: 5}

  - id: uuid-filter
    about: An update by a uuid misses its row in a file with uuids on both sides of the sign bit, and reports success.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: no-effect
    operations: [update]
    scenarios: [update-by-uuid]
    trigger: {types: [uuid]}
    on-v2: true
    seen: {scenario: update-by-uuid, step: 5}

  - id: no-defaults
    about: It cannot add a column with a default, or change a column's default.
    versions: ["*+1.10.0..1.12.0"]
    outcome: refused
    symptom: error
    operations: [add-column, set-default]
    error: 'setting default values in Spark is currently unsupported|unknown table change: .*UpdateColumnDefaultValue'
    trigger: {states: [default-values]}
    seen: {scenario: initial-default, step: 4}

  - id: no-nanoseconds
    about: It cannot open a table with a nanosecond timestamp column.
    versions: ["*+1.10.0..1.12.0"]
    outcome: refused
    symptom: error
    error: 'Cannot convert (unsupported|unknown) type to Spark: timestamp(tz)?_ns'
    trigger: {types: [timestamp_ns, timestamptz_ns]}
    seen: {scenario: nanosecond-timestamps, step: 5}

  - id: no-time
    about: It cannot create, open or upgrade a table with a time column.
    versions: ["*+1.10.0..1.12.0"]
    outcome: refused
    symptom: error
    error: 'UNSUPPORTED_TIME_TYPE|Spark does not support time fields|Literals of the type "TIME" are not supported'
    trigger: {types: [time]}
    seen: {scenario: time-values, step: 6}
    on-v2: true

  - id: no-time
    about: It cannot add a time column.
    versions: ["4.1.*+1.11.0..1.12.0"]
    outcome: refused
    symptom: error
    operations: [add-column]
    error: UNSUPPORTED_TIME_TYPE
    trigger: {types: [time], states: [default-values]}
    seen: {scenario: time-default, step: 4}

  - id: no-time
    about: It cannot read a nested column from a file that still stores a time column which was dropped.
    versions: ["*+1.12.0"]
    outcome: refused
    symptom: error
    error: 'Unsupported logical type: TIME_MICROS'
    trigger: {types: [struct, list, map], states: [dropped-columns], written-by: {trino: [drop-column], duckdb: [drop-column], pyiceberg: [drop-column], iceberg-go: [drop-column]}}
    seen: {scenario: drop-time-column, step: 7}
    on-v2: true

  - id: nested-variant-projection
    about: A statement that needs none of the nested columns fails on a table with a nested variant.
    versions: ["4.1.2+1.12.0"]
    outcome: refused
    symptom: error
    scenarios: [variant-nested]
    error: 'Only non-nested columns are supported for vectorized reads|Exception thrown in awaitResult'
    trigger: {types: [variant], within: [struct, list, map]}
    seen: {scenario: variant-nested, step: 3, roles: {writer: [spark]}}

  - id: own-shredded-variants
    about: It cannot read the shredded variants that it wrote without bounds, once the table has stopped shredding.
    versions: ["4.1.2+1.12.0"]
    outcome: refused
    symptom: error
    scenarios: [variant-shredding-ends]
    error: 'Unsupported variant: shredded'
    trigger: {types: [variant], written-by: {spark: [set-properties]}}
    seen: {scenario: variant-shredding-ends, step: 5}

  - id: no-shredded-variants
    about: It cannot read a shredded variant, as DuckDB writes them.
    versions: ["4.1.2+1.12.0"]
    outcome: refused
    symptom: error
    error: 'Unsupported variant: shredded'
    trigger: {types: [variant], written-by: {duckdb: [insert, update, merge]}}
    seen: {scenario: variant-values, step: 8, roles: {writer: [spark], rewriter: [duckdb]}}

  - id: rle-booleans
    about: It cannot read the run-length encoded booleans that PyIceberg writes.
    versions: ["4.1.2+1.11.0..1.12.0"]
    outcome: refused
    symptom: error
    error: 'Cannot support vectorized reads for column .* boolean .* with encoding RLE'
    trigger: {types: [boolean], written-by: {pyiceberg: [insert, update, merge]}}
    on-v2: true
    seen: {scenario: numbers, step: 6, roles: {writer: [pyiceberg]}}

  - id: no-multi-argument-transforms
    about: It cannot open a table that has a partition transform of several columns, even an unused one.
    versions: ["*+1.10.0..1.12.0"]
    outcome: refused
    symptom: error
    error: 'Cannot parse missing int: source-id'
    trigger: {states: [multi-argument-transforms]}
    seen: {scenario: multi-argument-transform, step: 7}

  - id: stale-v2-delete
    about: A session that has the table cached from v2 fails its first delete after another engine's upgrade.
    versions: ["4.1.2+1.12.0"]
    outcome: refused
    symptom: error
    operations: [delete]
    scenarios: [cached-writer]
    error: 'Must use DVs for position deletes in V3'
    trigger: {states: [on-v2, keeps-running]}
    seen: {scenario: cached-writer, step: 7, roles: {upgrader: [trino, duckdb, iceberg-go], writer: [spark]}}

  - id: manifests-renumber-rows
    about: Rewriting manifests changes the id of every row.
    versions: ["*+1.10.0..1.11.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [rewrite-manifests]
    rules: [entry-row-id-carried]
    seen: {scenario: lineage-through-manifest-rewrite, step: 6}

  - id: default-filter
    about: A filter on a column with a default misses the rows from before the column existed.
    versions: ["*+1.10.0..1.11.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [default-filter, date-default-filter, uuid-default-filter]
    trigger: {states: [default-values]}
    seen: {scenario: default-filter, step: 7}

  - id: uuid-partition-order
    about: A filter misses a uuid partition that iceberg-go wrote, as the two order uuids differently.
    versions: ["*+1.10.0..1.12.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [partition-by-uuid]
    rows: {missing: [3]}
    trigger: {states: [partitioned-by-uuid]}
    on-v2: true
    seen: {scenario: partition-by-uuid, step: 5, roles: {writer: [iceberg-go]}}

  - id: fixed-partition
    about: It writes the value of a fixed-length partition with a length before it, so other readers misread the manifest.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: [broken-rule, unreadable]
    operations: [insert, update, merge]
    rules: [file-decodes, file-exists, manifest-list-accurate, partition-matches-rows, partition-summaries-match]
    scenarios: [partition-by-fixed]
    trigger: {states: [partitioned-by-fixed]}
    on-v2: true
    seen: {scenario: partition-by-fixed, step: 2}

  - id: fixed-partition
    about: It cannot read the manifest of a fixed-length partition that PyIceberg or iceberg-go wrote.
    versions: ["*+1.10.0..1.12.0"]
    outcome: refused
    symptom: error
    scenarios: [partition-by-fixed]
    error: 'Malformed data. Length is negative|Failed to read next record|Block read partially|Index \d+ out of bounds for length'
    trigger: {states: [partitioned-by-fixed]}
    on-v2: true
    seen: {scenario: partition-by-fixed, step: 5, roles: {writer: [pyiceberg, iceberg-go]}}

  - id: no-date-promotion
    about: It cannot promote a date column to a timestamp, as v3 allows.
    versions: ["*+1.10.0..1.12.0"]
    outcome: refused
    symptom: error
    operations: [widen-column]
    error: 'Cannot change column type: .*: date -> timestamp'
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 5}

  - id: date-promotion
    about: A filter on a column that was promoted from date to timestamp misses the rows from before.
    versions: ["*+1.10.0..1.12.0"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: ["promote-date*"]
    rows: {missing: [2]}
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 7, roles: {changer: [duckdb]}}

  - id: date-promotion
    about: It cannot read the old files of a column that was promoted from date to timestamp.
    versions: ["*+1.10.0..1.12.0"]
    outcome: refused
    symptom: error
    scenarios: ["promote-date*"]
    error: 'TimeStampMicroVector cannot be cast to .*DateDayVector|java.lang.Integer cannot be cast to class java.lang.Long|java.lang.Long cannot be cast to class java.lang.Integer'
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 6, roles: {changer: [duckdb]}}

  - id: no-unknown-promotion
    about: It cannot give a type to a column of type unknown.
    versions: ["*+1.11.0..1.12.0", "4.0.*+1.10.0..1.10.2"]
    outcome: refused
    symptom: error
    operations: [widen-column]
    error: 'Cannot change column type: .*: unknown -> '
    trigger: {types: [unknown]}
    seen: {scenario: promote-unknown, step: 4}

  - id: delete-lands-late
    about: A delete that began on v2 and retries after the upgrade puts a position delete file in the v3 table, where a vector hides it.
    versions: ["*+1.10.0..1.10.1"]
    outcome: corrupt
    symptom: [no-effect, broken-rule]
    operations: [delete, update, merge]
    rules: [no-new-position-delete-files, dv-merges-position-deletes, manifest-row-id-kept]
    scenarios: ["delete-across-upgrade*"]
    trigger: {states: [on-v2, keeps-running]}
    seen: {scenario: delete-across-upgrade-and-vector, step: 3}

  - id: vector-per-task
    about: Each task that deletes from a data file writes a vector of its own for it, which makes the table unreadable.
    versions: ["*+1.10.0..1.10.1"]
    outcome: corrupt
    symptom: unreadable
    operations: [delete, update, merge]
    rules: [dv-one-per-file]
    trigger: {states: [deletion-vectors]}
    seen: {scenario: parallel-delete, step: 6}

  - id: merge-renumbers-rows
    about: A delete that removes a file, and whose commit merges manifests, changes the row ids of other files.
    versions: ["*+1.10.0..1.10.1"]
    outcome: corrupt
    symptom: broken-rule
    operations: [delete]
    rules: [entry-row-id-carried]
    seen: {scenario: merged-manifests-delete, step: 7}

  - id: merge-renumbers-rows
    about: An update that removes a file, and whose commit merges manifests, changes the row ids of other files.
    versions: ["*+1.10.0..1.10.1"]
    outcome: corrupt
    symptom: broken-rule
    operations: [update]
    rules: [entry-row-id-carried]
    trigger: {states: [copy-on-write]}
    seen: {scenario: merged-manifests-update, step: 7}

  - id: merge-renumbers-rows
    about: A merge that removes a file, and whose commit merges manifests, changes the row ids of other files.
    versions: ["*+1.10.0..1.10.1"]
    outcome: corrupt
    symptom: broken-rule
    operations: [merge]
    rules: [entry-row-id-carried]
    trigger: {states: [copy-on-write]}
    seen: {scenario: merged-manifests-merge, step: 7}

  - id: binary-partition
    about: Dropping a binary partition leaves wrong bounds for the others in the manifest list, so filters miss their rows.
    versions: ["*+1.10.0..1.10.2"]
    outcome: corrupt
    symptom: broken-rule
    operations: [delete, update, merge]
    rules: [partition-summaries-match]
    scenarios: [partition-by-binary]
    trigger: {states: [partitioned-by-binary]}
    seen: {scenario: partition-by-binary, step: 6}

  - id: deletes-with-collections
    about: It cannot rewrite the delete files of a table with a list or a map.
    versions: ["*+1.10.0..1.10.2"]
    outcome: refused
    symptom: error
    operations: [rewrite-deletes]
    error: 'Invalid partition field parent'
    trigger: {types: [list, map]}
    seen: {scenario: rewrite-deletes-with-collections, step: 6}

  - id: one-row-id-per-file
    about: It gives every row of an ORC file the same id, and a rewrite stores those.
    versions: ["*+1.10.0..1.10.2", "3.5.*+1.11.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [compact, update, merge]
    rules: [row-id-unique, lineage-new-row-null]
    scenarios: [orc-files, mixed-formats]
    trigger: {states: [orc-files]}
    seen: {scenario: orc-files, step: 10}

  - id: one-row-id-per-file
    about: It gives every row of an Avro file the same id, and a rewrite stores those.
    versions: ["*+1.10.0..1.10.2"]
    outcome: corrupt
    symptom: broken-rule
    operations: [compact, update, merge]
    rules: [row-id-unique, lineage-new-row-null]
    scenarios: [avro-files, mixed-formats]
    trigger: {states: [avro-files]}
    seen: {scenario: avro-files, step: 10}

  - id: one-row-id-per-file
    about: It reads the same id for every row of an ORC file.
    versions: ["*+1.10.0..1.10.2", "3.5.*+1.11.0"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [mixed-formats]
    steps: [14]
    trigger: {operations: [read-lineage], states: [orc-files]}
    seen: {scenario: mixed-formats, step: 14}

  - id: late-sequence-number
    about: After a compaction that is the first commit on v3, it reads that commit's number as each row's last update.
    versions: ["*+1.10.0..1.11.0"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [first-commit-compact]
    trigger: {operations: [read-lineage], states: [row-ids-unassigned], written-by: {spark: [compact]}}
    seen: {scenario: first-commit-compact, step: 9, roles: {first: [spark]}}

  - id: no-unknown
    about: It cannot create or open a table with a column of type unknown.
    versions: ["3.5.*+1.10.0..1.10.2"]
    outcome: refused
    symptom: error
    error: 'Not a supported type: void|Cannot convert unknown type to Spark: unknown'
    trigger: {types: [unknown]}
    seen: {scenario: unknown-values, step: 2}

  - id: decimal-defaults
    about: It cannot read a file that stores a decimal column which has a default.
    versions: ["*+1.10.0..1.11.0"]
    outcome: refused
    symptom: error
    error: 'Cannot cast default value to (int|long|fixed)'
    trigger: {types: [decimal], states: [default-values]}
    seen: {scenario: decimal-default-stored, step: 7}

  - id: drops-row-lineage
    about: Where it writes the metadata file itself, any commit to a v3 table drops the next row id, and other engines can no longer open it.
    versions: ["*+1.8.1"]
    outcome: corrupt
    symptom: broken-rule
    catalogs: [sql, hive, glue]
    rules: [metadata-required-fields, next-row-id-advances, manifest-row-id-assigned, manifest-row-id-kept, snapshot-added-rows, snapshot-first-row-id]
    trigger: {operations: [insert, delete, update, merge, compact, set-properties, add-column]}
    seen: {scenario: commits-keep-v3-metadata, step: 6}

  - id: one-row-id-per-parquet-file
    about: It reads the same id for every row of a Parquet file.
    versions: ["*+1.9.2"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [first-commit-insert, commits-keep-v3-metadata]
    trigger: {operations: [read-lineage]}
    seen: {scenario: first-commit-insert, step: 7}

  - id: no-changelog-with-deletes
    about: It cannot read the changelog of a table that has deletion vectors or delete files.
    versions: ["*+1.10.0..1.12.0"]
    outcome: refused
    symptom: error
    error: 'Delete files are currently not supported in changelog scans'
    trigger: {operations: [read-changelog], states: [deletion-vectors]}
    on-v2: true
    seen: {scenario: appends-and-changes, step: 13}

  - id: retry-renumbers-rows
    about: An insert that loses the race to be the first commit after the upgrade gives every older row a new id.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert]
    rules: [manifest-row-id-kept]
    scenarios: ["first-*-against-insert"]
    trigger: {states: [row-ids-unassigned, keeps-running]}
    seen: {scenario: first-insert-against-insert, step: 4}

  - id: retry-renumbers-rows
    about: A row change that loses the race to be the first commit after the upgrade gives every older row a new id.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [delete, update]
    rules: [manifest-row-id-kept, entry-row-id-carried]
    scenarios: ["first-*-against-insert"]
    trigger: {states: [row-ids-unassigned, keeps-running]}
    seen: {scenario: first-delete-against-insert, step: 4}

  - id: drops-null-partition
    about: A delete whose filter on a partition column is <, <= or <> also removes the partition whose value is null.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: rows-lost
    operations: [delete]
    scenarios: [delete-beside-null-partition]
    rows: {missing: [3]}
    trigger: {states: [null-partitions]}
    on-v2: true
    seen: {scenario: delete-beside-null-partition, step: 6}

  - id: drops-null-partition
    about: An overwrite whose filter on a partition column is <, <= or <> also removes the partition whose value is null.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: rows-lost
    operations: [overwrite]
    scenarios: [overwrite-beside-null-partition]
    rows: {missing: [3]}
    trigger: {states: [null-partitions]}
    on-v2: true
    seen: {scenario: overwrite-beside-null-partition, step: 6}

  - id: stale-v2-delete
    about: A foreachBatch merge that keeps running fails its first batch after the upgrade that changes a row.
    versions: ["*+1.11.0..1.12.0"]
    outcome: refused
    symptom: error
    operations: [feed-stream]
    scenarios: [stream-upserts-running]
    error: 'Must use DVs for position deletes in V3'
    trigger: {operations: [merge], states: [on-v2, keeps-running]}
    seen: {scenario: stream-upserts-running, step: 6}

  - id: late-commit-repeats-rows
    about: A resumed stream commits its batch again if the killed job's commit lands after it has looked for that.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: rows-added
    operations: [resume-stream]
    scenarios: [stream-late-commit]
    trigger: {operations: [insert], states: [killed-stream]}
    on-v2: true
    seen: {scenario: stream-late-commit, step: 7}

  - id: compaction-drops-equality
    about: A compaction drops an equality delete that lands meanwhile, if another commit follows that, so the deleted row comes back.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: rows-returned
    operations: [compact]
    scenarios: [compaction-against-equality]
    rules: [operation-matches-change, rewrite-keeps-deletes]
    trigger: {states: [equality-deletes]}
    on-v2: true
    seen: {scenario: compaction-against-equality, step: 6}

  - id: dropped-partition-source
    about: It cannot delete from a file whose partition came from a column that has been dropped since.
    versions: ["*+1.10.0..1.12.0"]
    outcome: refused
    symptom: error
    operations: [delete, update, merge]
    error: 'Cannot find field \d+: .* optional \w+ in struct'
    trigger: {states: [mixed-partition-specs, dropped-columns]}
    on-v2: true
    seen: {scenario: drop-former-partition-source, step: 9}

  - id: null-struct-count
    about: It counts no null for a float or a double whose struct is null, so tests for null skip the file.
    versions: ["*+1.10.0..1.11.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge, overwrite, compact]
    rules: [metrics-match-rows]
    trigger: {types: [float, double], within: [struct]}
    seen: {scenario: null-struct, step: 3}

  - id: partition-statistics-collapse
    about: Partition statistics that build on earlier ones lose partitions, once a partition field that was not the last has gone.
    versions: ["*+1.10.0..1.12.0"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [compute-partition-stats]
    rules: [partition-statistics-match]
    trigger: {states: [mixed-partition-specs]}
    on-v2: true
    seen: {scenario: partition-statistics-after-repartition, step: 9}

  - id: no-path-rewrite-after-upgrade
    about: It cannot rewrite the path of a v3 table that still has a snapshot from v2.
    versions: ["*+1.10.0..1.12.0"]
    outcome: refused
    symptom: error
    operations: [rewrite-table-path]
    error: 'INTERNAL_ERROR|"firstRowId" is null'
    trigger: {states: [v2-snapshots]}
    seen: {scenario: move-after-upgrade, step: 7}

  - id: orc-last-second
    about: In an ORC file, it stores a timestamp within the last second of 1969 one second too late.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: rows-changed
    operations: [insert, update, merge, overwrite, replace, compact]
    scenarios: [orc-before-1970]
    trigger: {types: [timestamp, timestamptz], states: [orc-files]}
    on-v2: true
    seen: {scenario: orc-before-1970, step: 3}

  - id: commits-then-fails
    about: On a table with a type that it lacks, a procedure commits and then raises an error.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: failed-but-changed
    operations: [rollback, fast-forward, cherry-pick, compute-table-stats, compute-partition-stats, expire-snapshots]
    error: 'Spark does not support time fields|Cannot convert (unsupported|unknown) type to Spark|Unsupported type: variant'
    trigger: {types: [time, timestamp_ns, timestamptz_ns, geometry, geography, variant]}
    seen: {scenario: rollback-with-time-column, step: 7}
    on-v2: true

  - id: path-rewrite-keeps-sizes
    about: A rewrite of the path leaves the old sizes of the manifests and position delete files that it has rewritten.
    versions: ["*+1.10.0..1.11.0"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [rewrite-table-path]
    rules: [file-exists, manifest-list-accurate]
    seen: {scenario: move-before-upgrade, step: 5}

  - id: path-rewrite-lists-expired
    about: A rewrite of the path lists statistics files that have expired, so copying its list fails.
    versions: ["*+1.12.0"]
    outcome: corrupt
    symptom: unreadable
    operations: [rewrite-table-path]
    scenarios: [move-after-expiry]
    error: 'the copy at the new path: file does not exist'
    trigger: {written-by: {spark: [compute-table-stats, compute-partition-stats], trino: [compute-table-stats]}}
    seen: {scenario: move-after-expiry, step: 7}
    on-v2: true

  - id: retry-renumbers-rows
    about: A compaction that began before the first commit on v3, and lands after it, gives its rows new ids.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [compact]
    rules: [entry-row-id-carried, lineage-kept-on-move]
    scenarios: [first-compaction-against-insert, compaction-across-upgrade]
    trigger: {states: [row-ids-unassigned, keeps-running]}
    seen: {scenario: first-compaction-against-insert, step: 6}

  - id: rewrite-drops-equality
    about: A copy-on-write delete drops an equality delete of another row that lands meanwhile, so that row comes back.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: rows-returned
    operations: [delete]
    rules: [rewrite-keeps-deletes]
    scenarios: [rewrite-against-equality]
    trigger: {states: [copy-on-write, equality-deletes]}
    seen: {scenario: rewrite-against-equality, step: 6}

  - id: late-sequence-number
    about: It takes the number of the v2 compaction that wrote a file for each row's last update, and a compaction on v3 stores that.
    versions: ["*+1.10.0..1.11.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [compact]
    rules: [lineage-kept-on-move]
    scenarios: [compaction-on-both-versions]
    trigger: {states: [rewritten-rows]}
    seen: {scenario: compaction-on-both-versions, step: 8}

  - id: null-partition-in-list
    about: An IN filter on a partition column fails if some partition is null.
    versions: ["*+1.11.0"]
    outcome: refused
    symptom: error
    scenarios: [partitions-in-a-list, partition-transforms]
    error: 'INTERNAL_ERROR.*phase optimization'
    trigger: {states: [null-partitions]}
    seen: {scenario: partitions-in-a-list, step: 5}

  - id: no-geometry
    about: It cannot create or open a table with a geometry or geography column.
    versions: ["*+1.10.0..1.11.0"]
    outcome: refused
    symptom: error
    error: '(Not a supported type|Cannot convert unsupported type to Spark): (geometry|geography)|Cannot convert unknown type to Spark: (geometry|geography)'
    trigger: {types: [geometry, geography]}
    seen: {scenario: geometry-values, step: 2}

  - id: no-delta-strings
    about: It cannot read the delta-encoded strings that Trino writes, unless vectorized reads are off.
    versions: ["*+1.10.0..1.10.1"]
    outcome: refused
    symptom: error
    error: 'Cannot support vectorized reads for column .* with encoding DELTA_LENGTH_BYTE_ARRAY'
    trigger: {types: [string, binary], written-by: {trino: [insert, update, merge]}}
    seen: {scenario: strings-and-bytes, step: 6, roles: {writer: [trino]}}

  - id: default-filter
    about: A delete by a column with a default misses the rows from before the column existed, and reports success.
    versions: ["*+1.10.0..1.11.0"]
    outcome: corrupt
    symptom: no-effect
    operations: [delete]
    scenarios: [default-through-rewrite]
    trigger: {states: [default-values]}
    seen: {scenario: default-through-rewrite, step: 7}

  - id: delete-lands-late
    about: A foreachBatch merge that keeps running goes on writing position delete files after the upgrade.
    versions: ["*+1.10.0..1.10.1"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [feed-stream]
    rules: [no-new-position-delete-files]
    scenarios: [stream-upserts-running]
    trigger: {operations: [merge], states: [on-v2, keeps-running]}
    seen: {scenario: stream-upserts-running, step: 6}

  - id: equality-dropped-key
    about: It cannot read a table once an equality delete's key column is dropped.
    versions: ["*+1.10.0..1.10.2"]
    outcome: refused
    symptom: error
    scenarios: [equality-dropped-key]
    error: 'INTERNAL_ERROR.*phase optimization'
    trigger: {states: [dropped-equality-keys]}
    seen: {scenario: equality-dropped-key, step: 7}

  - id: nested-equality
    about: It cannot apply an equality delete that is keyed on a struct's field.
    versions: ["*+1.10.0..1.10.2"]
    outcome: refused
    symptom: error
    scenarios: [equality-nested-key]
    error: 'Cannot find required field for ID'
    trigger: {states: [nested-equality-keys]}
    seen: {scenario: equality-nested-key, step: 6}

  - id: no-path-rewrite-with-vectors
    about: It cannot rewrite the path of a table that has a deletion vector.
    versions: ["*+1.10.0..1.10.2"]
    outcome: refused
    symptom: error
    operations: [rewrite-table-path]
    error: 'Content offset is required for DV'
    trigger: {states: [deletion-vectors]}
    seen: {scenario: move-with-vectors, step: 6}

  - id: no-path-rewrite-with-vectors
    about: It cannot rewrite the path of a table whose deletion vectors share a Puffin file.
    versions: ["*+1.11.0"]
    outcome: refused
    symptom: error
    operations: [rewrite-table-path]
    error: 'Location already exists: \S+\.puffin'
    trigger: {states: [shared-puffins]}
    seen: {scenario: move-with-vectors, step: 6}

  - id: unselected-variant
    about: A statement that needs only some columns fails on a table with a variant.
    versions: ["4.0.*+1.10.0..1.10.2"]
    outcome: refused
    symptom: error
    error: 'Not implemented for variant'
    trigger: {types: [variant]}
    seen: {scenario: variant-values, step: 3, roles: {writer: [spark]}}

  - id: checkpoint-in-table-store
    about: A stream that reads a table keeps its first offset with the table's own FileIO, so it cannot start with a checkpoint elsewhere.
    versions: ["*+1.10.0..1.10.2"]
    outcome: refused
    symptom: error
    operations: [start-stream]
    error: 'Invalid S3 URI, cannot determine scheme: file:'
    trigger: {operations: [read-incremental]}
    seen: {scenario: stream-reads, step: 3}

  - id: sorted-uuid-buckets
    about: It cannot write to the buckets of a uuid in a sorted table.
    versions: ["*+1.10.1..1.12.0"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge, overwrite, compact]
    error: 'Incoming records violate the writer assumption that records are clustered'
    trigger: {states: [partitioned-by-uuid, bucket-partitions, sort-order]}
    seen: {scenario: sorted-uuid-buckets, step: 4}
    on-v2: true

  - id: no-orc-defaults
    about: It cannot read an ORC file that lacks a column with a default.
    versions: ["*+1.11.0..1.12.0"]
    outcome: refused
    symptom: error
    error: 'ORC cannot read default value for field'
    trigger: {states: [orc-files, default-values]}
    seen: {scenario: orc-default, step: 6}

  - id: path-rewrite-omits-files
    about: A rewrite of the path leaves out of its list the live files of a snapshot that expired before the oldest retained metadata file.
    versions: ["*+1.12.0"]
    outcome: corrupt
    symptom: unreadable
    operations: [rewrite-table-path]
    error: 'the copy at the new path: \S+/data/'
    seen: {scenario: move-old-table, step: 8}
    on-v2: true

  - id: orc-null-struct-count
    about: In an ORC file, it counts no null for a field whose struct is null, so tests for null skip the file.
    versions: ["*+1.10.1..1.12.0"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge, overwrite, replace, compact]
    rules: [metrics-match-rows]
    scenarios: [orc-null-struct]
    trigger: {types: [struct], states: [orc-files]}
    seen: {scenario: orc-null-struct, step: 3}
    on-v2: true

  - id: parquet-geometry-only
    about: It cannot write a geometry or a geography to an ORC file.
    versions: ["*+1.12.0"]
    outcome: refused
    symptom: error
    error: 'Unhandled type (GEOMETRY|GEOGRAPHY)'
    trigger: {types: [geometry, geography], states: [orc-files]}
    seen: {scenario: orc-geometry, step: 2}

  - id: parquet-geometry-only
    about: It cannot write a geometry or a geography to an Avro file.
    versions: ["*+1.12.0"]
    outcome: refused
    symptom: error
    error: 'Geo(metry|graphy)Val cannot be cast to class \[B'
    trigger: {types: [geometry, geography], states: [avro-files]}
    seen: {scenario: avro-geometry, step: 2}

  - id: unused-variant
    about: It cannot change a row between the adding of a variant column and the next snapshot.
    versions: ["*+1.12.0"]
    outcome: refused
    symptom: error
    operations: [delete, update, merge]
    scenarios: [update-after-added-variant]
    error: 'INTERNAL_ERROR.*phase optimization'
    trigger: {types: [variant], states: [added-columns]}
    seen: {scenario: update-after-added-variant, step: 6}

  - id: path-rewrite-renumbers-files
    about: A rewrite of the path gives a compaction's files the sequence number of its commit, and not the earlier one that they had.
    versions: ["*+1.12.0"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [rewrite-table-path]
    rules: [manifest-list-accurate]
    scenarios: [move-after-compaction]
    trigger: {written-by: {spark: [compact], trino: [compact], iceberg-go: [compact]}}
    seen: {scenario: move-after-compaction, step: 5}
    on-v2: true

  - id: no-orc-partition-statistics
    about: It cannot compute partition statistics for a table whose write format is ORC.
    versions: ["*+1.10.1..1.12.0"]
    outcome: refused
    symptom: error
    operations: [compute-partition-stats]
    error: 'Cannot write using unregistered internal data format: ORC'
    trigger: {states: [orc-files]}
    seen: {scenario: orc-partition-statistics, step: 5}
    on-v2: true

  - id: no-geospatial-statistics
    about: It cannot compute the statistics of a table with a geometry or a geography.
    versions: ["*+1.12.0"]
    outcome: refused
    symptom: error
    operations: [compute-table-stats]
    error: 'Geo(metry|graphy)Val cannot be cast to class \S+GeospatialBound'
    trigger: {types: [geometry, geography]}
    seen: {scenario: statistics-with-geography, step: 4}

  - id: no-variant
    about: With Spark 3.5, it cannot open a table with a variant column.
    versions: ["3.5.*+1.10.1"]
    outcome: refused
    symptom: error
    error: 'Unsupported type: variant'
    trigger: {types: [variant]}
    seen: {scenario: update-after-added-variant, step: 6}

  - id: orc-last-second
    about: In an ORC file, it stores a timestamp within the last second of 1969 one second too late.
    versions: ["*+1.10.0..1.12.0"]
    outcome: corrupt
    symptom: rows-changed
    operations: [insert, update, merge, overwrite, replace, compact]
    rules: [partition-matches-rows, operation-matches-change]
    scenarios: [orc-partition-before-1970]
    trigger: {types: [timestamp, timestamptz], states: [orc-files]}
    seen: {scenario: orc-partition-before-1970, step: 3}
    on-v2: true

  - id: branch-has-old-schema
    about: It cannot delete from a branch by a column that was added since the branch's last commit.
    versions: ["*+1.11.0..1.12.0"]
    outcome: refused
    symptom: error
    operations: [delete, update, merge]
    scenarios: [branch-delete-by-added-column]
    error: 'ValidationException: Cannot find field ''\w+'' in struct'
    trigger: {states: [branches, added-columns]}
    seen: {scenario: branch-delete-by-added-column, step: 8}
    on-v2: true

  - id: null-passes-filter
    about: A filter with OR and <> on a partition column also returns the partition whose value is null.
    versions: ["*+1.10.1..1.12.0"]
    outcome: wrong
    symptom: [rows-added, wrong-count]
    operations: [read]
    scenarios: [not-equal-beside-null-partition]
    trigger: {states: [null-partitions]}
    seen: {scenario: not-equal-beside-null-partition, step: 5}
    on-v2: true

  - id: no-rewrite-of-uuid-manifests
    about: It cannot rewrite the manifests of a table with uuid partitions.
    versions: ["*+1.10.1..1.12.0"]
    outcome: refused
    symptom: error
    operations: [rewrite-manifests]
    error: 'expected java.lang.CharSequence, but was java.util.UUID'
    trigger: {states: [partitioned-by-uuid]}
    on-v2: true
    seen: {scenario: rewrite-uuid-manifests, step: 6}

  - id: one-row-id-per-file
    about: It reads the same id for every row of an Avro file.
    versions: ["*+1.10.0..1.10.2"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [mixed-formats]
    trigger: {operations: [read-lineage], states: [avro-files]}
    seen: {scenario: mixed-formats, step: 14}
    steps: [14]
