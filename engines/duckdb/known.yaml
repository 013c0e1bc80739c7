format: 1
failures:
  - id: sibling-vector
    about: Replacing one deletion vector drops the others in its Puffin file, so their deleted rows come back.
    remedies: [remedy-compact-shared-vectors]
    versions: ["1.5.3", "1.5.5"]
    outcome: corrupt
    symptom: [rows-returned, rows-added]
    operations: [delete, update, merge, truncate]
    rules: [dv-kept, row-id-unique]
    trigger: {states: [shared-puffins]}
    seen: {scenario: shared-puffin-delete, step: 7, roles: {earlier: [spark, trino]}}

  - id: cached-wrong-vector
    about: Its file cache may give it another file's vector from the same Puffin file, when one vector is longer than all that follows it or they are read out of order. Deleted rows come back, and live ones go missing.
    unless-set: {enable_external_file_cache: "false"}
    versions: ["1.5.5"]
    outcome: wrong
    symptom: [rows-returned, rows-added, rows-lost, rows-changed]
    operations: [read]
    scenarios: [shared-puffin-uneven, shared-puffin-two-specs, shared-puffin-rewritten-manifests, shared-puffin-cached-travel, shared-puffin-cached-rollback]
    trigger: {states: [shared-puffins]}
    seen: {scenario: shared-puffin-two-specs, step: 8}
    intermittent: true

  - id: repeated-row-ids
    about: The first commit after an upgrade leaves next-row-id too low, so later rows repeat the ids of older ones.
    remedies: [remedy-other-engine-commits-first]
    versions: ["1.5.3", "1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, delete, update, merge, truncate]
    rules: [next-row-id-above-all, next-row-id-advances, snapshot-added-rows]
    trigger: {states: [row-ids-unassigned]}
    seen: {scenario: first-commit-insert, step: 4}

  - id: merge-misses-matches
    about: A merge that is the first commit after an upgrade matches no row, and inserts the new rows beside the old.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: [rows-returned, rows-added]
    operations: [merge]
    rules: [next-row-id-above-all, next-row-id-advances]
    trigger: {states: [row-ids-unassigned]}
    seen: {scenario: first-commit-merge, step: 5}

  - id: vector-in-wrong-partition
    about: After the partitioning changes, a vector for an older file is filed under the new spec, where it does not apply.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: [rows-returned, rows-added, no-effect]
    operations: [delete, update, merge, truncate]
    rules: [dv-applies, manifest-one-kind, manifest-field-ids, partition-summaries-match, manifest-header]
    trigger: {states: [mixed-partition-specs]}
    seen: {scenario: repartition-with-deletes, step: 8}

  - id: delete-in-wrong-partition
    about: After the partitioning changes, a position delete for an older file is filed under the new spec, where it does not apply.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: rows-returned
    operations: [delete]
    rules: [position-delete-scope]
    trigger: {states: [on-v2, mixed-partition-specs]}
    on-v2: true
    seen: {scenario: repartition-then-delete-on-v2, step: 5}

  - id: raw-variant
    about: A variant that Trino wrote is read as its raw bytes, which an update then stores.
    versions: ["1.5.5"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [variant-values]
    roles: {"*": [trino]}
    rows: {missing: [0, 1, 2, 3, 4, 5], unexpected: [0, 1, 2, 3, 4, 5]}
    trigger: {types: [variant], written-by: {trino: [insert, update, merge]}}
    seen: {scenario: variant-values, step: 5, roles: {writer: [trino]}}

  - id: raw-variant
    about: A variant that Trino wrote is read as its raw bytes, which an update then stores.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: rows-changed
    operations: [update]
    scenarios: [variant-values]
    roles: {writer: [trino]}
    rows: {missing: [0], unexpected: [0]}
    trigger: {types: [variant], written-by: {trino: [insert, update, merge]}}
    seen: {scenario: variant-values, step: 7, roles: {writer: [trino]}}

  - id: raw-variant
    about: A nested variant that Trino wrote cannot be read.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    error: 'Can''t change source type \(STRUCT\(metadata BLOB, "value" BLOB\)\) to target type \(VARIANT\)'
    trigger: {types: [variant], within: [struct, list, map], written-by: {trino: [insert, update, merge]}}
    seen: {scenario: variant-nested, step: 5, roles: {writer: [trino]}}

  - id: null-becomes-variant
    about: A null in a variant column is stored as a variant that holds null.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: rows-changed
    operations: [insert]
    scenarios: [variant-values]
    rows: {missing: [98, 99], unexpected: [98, 99]}
    trigger: {types: [variant]}
    seen: {scenario: variant-values, step: 2}

  - id: filtered-row-ids
    about: When a filter skips some files of a manifest, the rows of its later files get the wrong _row_id.
    versions: ["1.5.5"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [several-files-one-commit]
    steps: [8]
    rows: {missing: [21, 22, 23, 24, 25, 26, 27, 28, 29, 30], unexpected: [21, 22, 23, 24, 25, 26, 27, 28, 29, 30]}
    trigger: {operations: [read-lineage]}
    seen: {scenario: several-files-one-commit, step: 8}

  - id: stores-wrong-row-id
    about: When an update's filter skips some files of a manifest, the updated row is stored with another row's _row_id.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [update]
    rules: [row-id-unique, lineage-new-row-null]
    seen: {scenario: update-in-later-file, step: 5}

  - id: stores-wrong-row-id
    about: When a merge's keys skip some files of a manifest, the updated row is stored with another row's _row_id.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [merge]
    rules: [row-id-unique, lineage-new-row-null]
    seen: {scenario: merge-in-later-file, step: 5}

  - id: fixed-becomes-binary
    about: A change to the schema turns a fixed column into binary, after which other engines cannot read the table.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: wrong-metadata
    operations: [add-column, drop-column, rename-column, widen-column, set-default]
    rules: [promotion-allowed]
    error: 'binary.*not .*fixed'
    trigger: {types: [fixed]}
    on-v2: true
    seen: {scenario: rename-beside-fixed, step: 4}

  - id: equality-crosses-partitions
    about: An equality delete is applied in other partitions than its own.
    versions: ["1.5.5"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [equality-partitioned]
    rows: {missing: [1]}
    trigger: {states: [equality-deletes, partitioned]}
    on-v2: true
    seen: {scenario: equality-partitioned, step: 9}

  - id: equality-drops-nulls
    about: An equality delete also hides every row whose key is null.
    versions: ["1.5.5"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [equality-renamed-key]
    rows: {missing: [3]}
    trigger: {states: [equality-deletes]}
    on-v2: true
    seen: {scenario: equality-renamed-key, step: 7}

  - id: merge-row-id-range
    about: The second snapshot of a merge states a first-row-id above the ids that its rows get.
    versions: ["1.5.3", "1.5.5"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [merge]
    rules: [manifest-row-id-ranges, snapshot-first-row-id]
    seen: {scenario: update-and-merge, step: 9}

  - id: swapped-sequence-numbers
    about: The entry that retires a deletion vector has its two sequence numbers swapped.
    versions: ["1.5.5"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [delete, update, merge]
    rules: [entry-sequence-stable]
    trigger: {states: [deletion-vectors]}
    seen: {scenario: remedy-rewrite-deletes-first, step: 8}

  - id: fixed-as-binary
    about: A fixed column is stored with no fixed length, which Spark, PyIceberg and iceberg-go refuse.
    versions: ["1.5.5"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [insert, update, merge]
    rules: [parquet-type-matches]
    trigger: {types: [fixed]}
    seen: {scenario: fixed-values, step: 2}
    trips-others: true
    trips-error: 'Cannot promote an binary to fixed|FixedSizeBinaryVector cannot be cast|cannot promote binary to fixed'

  - id: any-format-version
    about: It reads a table of a format version that it cannot know.
    versions: ["1.5.5"]
    outcome: nonconforming
    symptom: accepted
    rules: [version-too-new-rejected]
    trigger: {states: [unknown-version]}
    seen: {scenario: version-99-refused, step: 7}

  - id: any-format-version
    about: It writes to a table of a format version that it cannot know, and puts that version in its manifest.
    versions: ["1.5.5"]
    outcome: nonconforming
    symptom: accepted
    operations: [insert]
    rules: [manifest-header]
    error: 'no engine knows format version'
    trigger: {states: [unknown-version]}
    seen: {scenario: version-99-refused, step: 8}

  - id: v1-manifests
    about: It cannot read a v3 table whose current snapshot was written on v1.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    format-versions: [3]
    error: 'required field ''sequence_number'' is NULL'
    trigger: {states: [v1-snapshot]}
    seen: {scenario: v1-to-v3, step: 5}

  - id: no-copy-on-write
    about: It cannot delete, update, merge or truncate in copy-on-write mode.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [delete, update, merge, truncate]
    error: 'only supports merge-on-read for updates/deletes'
    trigger: {states: [copy-on-write]}
    on-v2: true
    seen: {scenario: rewrite-delete-over-vector, step: 7}

  - id: no-nanosecond-instants
    about: It cannot add a timestamptz_ns column, or open a table with one.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    error: 'Unrecognized primitive type: timestamptz_ns|Type with name TIMESTAMPTZ_NS does not exist'
    trigger: {types: [timestamptz_ns]}
    seen: {scenario: nanosecond-instants, step: 5}

  - id: no-unknown
    about: It cannot add a column of type unknown, or open a table with one.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    error: 'Unrecognized primitive type: unknown|Column type NULL is not a valid Iceberg Type'
    trigger: {types: [unknown]}
    seen: {scenario: unknown-values, step: 5}

  - id: no-geography
    about: It cannot add a geography column, or open a table with one.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    error: 'Not implemented Error: Geography support|Type with name GEOGRAPHY does not exist'
    trigger: {types: [geography]}
    seen: {scenario: geography-values, step: 5}

  - id: no-nested-variant-writes
    about: It cannot write a variant inside a struct, list or map.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge]
    error: 'ColumnWriter of type ''VARIANT'' requires a transform'
    trigger: {types: [variant], within: [struct, list, map]}
    seen: {scenario: variant-nested, step: 2}

  - id: no-added-variant
    about: It cannot add a variant column.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [add-column]
    error: 'ADD COLUMN for Nested Types not supported'
    trigger: {types: [variant]}
    seen: {scenario: variant-added-after-upgrade, step: 6}

  - id: equality-dropped-key
    about: It cannot read a table once an equality delete's key column is dropped.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    scenarios: [equality-dropped-key]
    error: 'Attempted to access index \d+ within vector of size'
    trigger: {states: [dropped-equality-keys]}
    on-v2: true
    seen: {scenario: equality-dropped-key, step: 7}

  - id: no-nested-equality
    about: It cannot apply an equality delete that is keyed on a struct's field.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    error: 'must apply equality deletes, but no schema has a column with that field id'
    trigger: {states: [nested-equality-keys]}
    on-v2: true
    seen: {scenario: equality-nested-key, step: 6}

  - id: no-orc
    about: It cannot read ORC files.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    error: "File format 'ORC' not supported"
    trigger: {states: [orc-files]}
    on-v2: true
    seen: {scenario: orc-files, step: 7}

  - id: no-avro
    about: It cannot read Avro files.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    error: "File format 'AVRO' not supported"
    trigger: {states: [avro-files]}
    on-v2: true
    seen: {scenario: avro-files, step: 7}

  - id: no-multi-argument-transforms
    about: It cannot open a table that has a partition transform of several columns, even an unused one.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    error: 'PartitionField required property ''source-id'' is missing'
    trigger: {states: [multi-argument-transforms]}
    seen: {scenario: multi-argument-transform, step: 7}

  - id: bare-vector
    about: A deletion vector is written as a bare blob, not a Puffin file, in a delete manifest whose header says data.
    versions: ["1.5.3"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [delete, update, merge]
    rules: [puffin-container, manifest-header]
    seen: {scenario: dense-vector, step: 5}
    trips-others: true
    trips-error: '(?i)puffin|magic|manifest'

  - id: two-vectors
    about: A merge on a data file that has a deletion vector adds a second one, which makes the table unreadable.
    versions: ["1.5.3"]
    outcome: corrupt
    symptom: unreadable
    operations: [merge]
    rules: [dv-one-per-file, dv-merges-position-deletes]
    error: 'more than one deletion vector'
    seen: {scenario: two-merges-one-file, step: 6}

  # Last, so that a cell which shows another fault as well goes by that one.
  - id: delete-manifest-row-id
    about: Delete manifests get a first_row_id, often from uninitialised memory, where the format demands null.
    versions: ["1.5.3", "1.5.5"]
    outcome: nonconforming
    symptom: broken-rule
    rules: [deletes-no-row-id]
    trigger: {operations: [delete, update, merge, truncate]}
    seen: {scenario: shared-puffin-delete, step: 5}
    intermittent: true

  - id: no-partition-bounds
    about: It gives no bounds for a boolean partition in the manifest list, which says that there is no such row, so filters miss them.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge, delete, truncate]
    rules: [partition-summaries-match]
    scenarios: [partition-by-numbers]
    trigger: {states: [partitioned-by-boolean]}
    on-v2: true
    seen: {scenario: partition-by-numbers, step: 2}

  - id: no-partition-bounds
    about: It gives no bounds for a time partition in the manifest list, which says that there is no such row, so filters miss them.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge, delete, truncate]
    rules: [partition-summaries-match]
    scenarios: [partition-by-time]
    trigger: {states: [partitioned-by-time]}
    on-v2: true
    seen: {scenario: partition-by-time, step: 2}

  - id: no-partition-bounds
    about: It gives no bounds for a uuid partition in the manifest list, which says that there is no such row, so filters miss them.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge, delete, truncate]
    rules: [partition-summaries-match]
    scenarios: [partition-by-uuid]
    trigger: {states: [partitioned-by-uuid]}
    on-v2: true
    seen: {scenario: partition-by-uuid, step: 2}

  - id: nanoseconds-before-1970
    about: A nanosecond timestamp just before 1970 goes into the partition of the next day.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge]
    rules: [partition-matches-rows, metrics-match-rows]
    scenarios: [partition-by-nanoseconds]
    trigger: {states: [partitioned-by-timestamp_ns]}
    seen: {scenario: partition-by-nanoseconds, step: 2}

  - id: no-binary-partitions
    about: It cannot write to a binary partition whose bytes are not UTF-8.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge]
    scenarios: [partition-by-binary]
    error: 'Invalid unicode \(byte sequence mismatch\)'
    trigger: {states: [partitioned-by-binary]}
    on-v2: true
    seen: {scenario: partition-by-binary, step: 2}

  - id: no-binary-partitions
    about: It cannot write to a fixed partition whose bytes are not UTF-8.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge]
    scenarios: [partition-by-fixed]
    error: 'Invalid unicode \(byte sequence mismatch\)'
    trigger: {states: [partitioned-by-fixed]}
    on-v2: true
    seen: {scenario: partition-by-fixed, step: 2}

  - id: filter-before-1970
    about: An equality filter on a timestamp just before 1970 misses its row in a partition by day or month.
    versions: ["1.5.5"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [partition-by-calendar]
    steps: [9]
    rows: {missing: [1]}
    trigger: {types: [timestamp], states: [time-partitions]}
    on-v2: true
    seen: {scenario: partition-by-calendar, step: 9, roles: {writer: [spark]}}

  - id: uuid-partition-order
    about: A filter misses a uuid partition that Spark or Trino wrote, as the two order uuids differently.
    versions: ["1.5.5"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [partition-by-uuid]
    rows: {missing: [3]}
    trigger: {states: [partitioned-by-uuid]}
    on-v2: true
    seen: {scenario: partition-by-uuid, step: 5, roles: {writer: [spark]}}

  - id: one-merge-action
    about: A merge cannot both update and delete.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [merge]
    error: 'only supports a single UPDATE/DELETE action'
    on-v2: true
    seen: {scenario: merge-deletes-unmatched, step: 6}

  - id: no-replace
    about: It cannot replace a table.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [replace]
    error: 'CREATE OR REPLACE not supported'
    on-v2: true
    seen: {scenario: replace-over-vector, step: 6}

  - id: no-sort-orders
    about: It cannot set a sort order.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [set-sort-order]
    error: 'not supported: SET_SORTED_BY'
    on-v2: true
    seen: {scenario: sort-order, step: 6}

  - id: uuid-bucket
    about: It puts a uuid in another bucket than the format gives it, so other engines' filters miss the row.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge]
    rules: [partition-matches-rows]
    scenarios: [partition-by-uuid-bucket]
    trigger: {states: [bucket-partitions, partitioned-by-uuid]}
    on-v2: true
    seen: {scenario: partition-by-uuid-bucket, step: 2}

  - id: uuid-bucket
    about: A filter on a uuid looks in the wrong bucket, and misses the row.
    versions: ["1.5.5"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [partition-by-uuid-bucket]
    trigger: {states: [bucket-partitions, partitioned-by-uuid]}
    on-v2: true
    seen: {scenario: partition-by-uuid-bucket, step: 5, roles: {writer: [spark]}}

  - id: no-v3-writes
    about: It cannot write rows to a v3 table.
    versions: ["1.4.4"]
    outcome: refused
    symptom: error
    format-versions: [3]
    error: 'Iceberg V3 tables|does not support MERGE INTO'
    trigger: {operations: [insert, delete, update, merge, truncate]}
    seen: {scenario: first-commit-insert, step: 4}

  - id: no-upgrade
    about: It cannot upgrade a table to v3.
    versions: ["1.4.4"]
    outcome: refused
    symptom: error
    operations: [upgrade]
    error: 'syntax error at or near "''format-version''"'
    trigger: {states: [on-v2]}
    seen: {scenario: each-upgrader, step: 5}

  - id: no-row-lineage
    about: It cannot read the row lineage columns.
    versions: ["1.4.4"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'Referenced column "(_row_id|_last_updated_sequence_number)" not found'
    trigger: {operations: [read-lineage]}
    seen: {scenario: first-commit-insert, step: 7}

  - id: dropped-partition-source
    about: It dies on a table with a file whose partition came from a column that has been dropped since.
    versions: ["1.5.5"]
    outcome: crashed
    symptom: died
    operations: [read, delete, update, merge]
    scenarios: [drop-former-partition-source]
    trigger: {states: [mixed-partition-specs, dropped-columns]}
    on-v2: true
    seen: {scenario: drop-former-partition-source, step: 8}

  - id: split-character-bound
    about: It cuts a string's bound inside a character, and engines then refuse filters on that column.
    versions: ["1.5.5"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [insert, update, merge]
    rules: [metrics-match-rows]
    trigger: {types: [string]}
    on-v2: true
    seen: {scenario: long-text-bounds, step: 3}
    trips-others: true
    trips-error: '(?i)utf-8|Invalid unicode'

  - id: split-character-bound
    about: It cannot filter on a string whose bound it has cut inside a character.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [read]
    scenarios: [long-text-bounds]
    error: 'Invalid unicode'
    trigger: {types: [string], written-by: {duckdb: [insert, update, merge]}}
    on-v2: true
    seen: {scenario: long-text-bounds, step: 5, roles: {writer: [duckdb]}}

  - id: negative-zero-partition
    about: It puts -0 in the partition of 0, which readers then give for the column.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge]
    rules: [partition-matches-rows]
    scenarios: [partition-by-zeros]
    trigger: {states: [partitioned-by-double]}
    seen: {scenario: partition-by-zeros, step: 2}
    on-v2: true

  - id: nan-partition
    about: It gives NaN as a bound of the partitions and says that they have none, so a filter for NaN misses its rows.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge, delete, truncate]
    rules: [partition-summaries-match]
    scenarios: [partition-by-nan, merge-into-nan-partition]
    trigger: {states: [partitioned-by-double]}
    seen: {scenario: partition-by-nan, step: 2}
    on-v2: true

  - id: nan-partition
    about: It gives NaN as a bound of the partitions and says that they have none, so a filter for NaN misses its rows.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge, delete, truncate]
    rules: [partition-summaries-match]
    scenarios: [partition-by-float-nan]
    trigger: {states: [partitioned-by-float]}
    seen: {scenario: partition-by-float-nan, step: 2}
    on-v2: true

  - id: null-becomes-variant
    about: An update stores a null in a variant column as a variant that holds null.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: rows-changed
    operations: [update]
    scenarios: [update-beside-null-variant, update-after-added-variant]
    trigger: {types: [variant]}
    seen: {scenario: update-beside-null-variant, step: 4}

  - id: filter-before-1970
    about: An IN filter on a timestamp just before 1970 misses its row in a partition by day or month.
    versions: ["1.5.5"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [partitions-in-a-list]
    steps: [6]
    rows: {missing: [1]}
    trigger: {types: [timestamp, timestamptz], states: [time-partitions]}
    seen: {scenario: partitions-in-a-list, step: 6}
    on-v2: true

  - id: schema-id-taken
    about: It cannot change a schema that has gone back to an earlier one, as after adding and dropping a column.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [add-column, drop-column, rename-column, widen-column, set-default]
    error: 'Attempted to add schema with id \d+, but this already exists|Cannot set current schema to unknown schema'
    trigger: {states: [reverted-schema]}
    seen: {scenario: change-after-earlier-schema, step: 7}
    on-v2: true

  - id: no-sorted-writes
    about: It cannot write rows to a table that has a sort order.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge]
    error: 'sorted iceberg table is not supported'
    trigger: {states: [sort-order]}
    seen: {scenario: insert-into-sorted-table, step: 6}
    on-v2: true

  - id: null-nested-map
    about: It refuses to write a row in which a map inside a struct or a list is null, taking the map's key for a null.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [insert, update, merge]
    error: 'NOT NULL constraint failed: \S+\.key'
    trigger: {types: [map], within: [struct, list]}
    seen: {scenario: map-in-null-struct, step: 6}
    on-v2: true

  - id: decimal-partition-without-scale
    about: It dies on a manifest that gives no scale for a decimal partition, as iceberg-go does for a scale of 0.
    versions: ["1.5.5"]
    outcome: crashed
    symptom: died
    scenarios: [partition-by-whole-decimal]
    trigger: {states: [partitioned-by-decimal], written-by: {iceberg-go: [insert]}}
    seen: {scenario: partition-by-whole-decimal, step: 5, roles: {writer: [iceberg-go]}}
    on-v2: true

  - id: whole-second-bounds
    about: It adds uninitialised memory to the bound of a nanosecond timestamp that has no fraction, so filters miss the row.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge]
    rules: [metrics-match-rows]
    scenarios: [whole-second-nanoseconds]
    trigger: {types: [timestamp_ns]}
    seen: {scenario: whole-second-nanoseconds, step: 2}

  - id: uuid-partition-order
    about: A delete misses a uuid partition that Spark or Trino wrote, as the two order uuids differently, and reports success.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: [no-effect, rows-returned]
    operations: [delete, update]
    scenarios: [delete-uuid-partition]
    trigger: {states: [partitioned-by-uuid]}
    seen: {scenario: delete-uuid-partition, step: 5}
    on-v2: true

  - id: dropped-partition-source
    about: It cannot read a table with a file under a replaced partitioning whose source column has been dropped.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    scenarios: [drop-replaced-partition-source]
    error: 'unordered_map::at'
    trigger: {states: [mixed-partition-specs, dropped-columns]}
    seen: {scenario: drop-replaced-partition-source, step: 8}
    on-v2: true

  - id: update-after-first-partitioning
    about: On v2, it cannot change a row of a file from before the table was partitioned.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [delete, update, merge, truncate]
    error: 'Manifest file contains entries without partition info'
    trigger: {states: [on-v2, mixed-partition-specs]}
    seen: {scenario: update-after-first-partitioning, step: 5}
    on-v2: true

  - id: fixed-becomes-binary
    about: A change to the schema turns a fixed column into binary, also in a table with no snapshot, where it breaks no rule.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: wrong-metadata
    operations: [add-column, drop-column, rename-column, widen-column, set-default]
    error: 'binary.*not .*fixed'
    trigger: {types: [fixed]}
    seen: {scenario: rename-beside-fixed, step: 4}
    on-v2: true

  - id: promotion-keeps-date-default
    about: It cannot promote a date column that has a default, as it sends the default unchanged.
    versions: ["1.5.5"]
    outcome: refused
    symptom: error
    operations: [widen-column]
    scenarios: [promote-date-with-default]
    error: 'Request returned HTTP 500'
    trigger: {states: [promoted-dates, default-values]}
    seen: {scenario: promote-date-with-default, step: 5}
