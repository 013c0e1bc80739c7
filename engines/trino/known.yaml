format: 1
failures:
  - id: expiry-loses-puffin
    about: Expiry deletes a Puffin file that still holds a live deletion vector.
    remedies: [remedy-compact-before-expiry]
    versions: ["483"]
    outcome: corrupt
    symptom: unreadable
    operations: [expire-snapshots]
    rules: [file-exists]
    error: '\.puffin'
    trigger: {states: [shared-puffins]}
    seen: {scenario: shared-puffin-expiry, step: 9}

  - id: trusts-delete-order
    about: It misses deletes in a position delete file that iceberg-go left unsorted, and compaction stores those rows again.
    remedies: [remedy-rewrite-unsorted-deletes]
    versions: ["483"]
    outcome: corrupt
    symptom: rows-returned
    operations: [compact]
    rules: [operation-matches-change]
    scenarios: [compact-delete-across-files]
    roles: {earlier: [iceberg-go]}
    trigger: {states: [position-deletes], written-by: {iceberg-go: [delete]}}
    on-v2: true
    seen: {scenario: compact-delete-across-files, step: 11, roles: {earlier: [iceberg-go]}}
    # iceberg-go can get the order right by chance.
    intermittent: true

  - id: trusts-delete-order
    about: It misses deletes in a position delete file that iceberg-go left unsorted.
    versions: ["483"]
    outcome: wrong
    symptom: rows-returned
    operations: [read]
    scenarios: [delete-across-files-on-v2]
    steps: [11]
    roles: {earlier: [iceberg-go]}
    trigger: {states: [position-deletes], written-by: {iceberg-go: [delete]}}
    on-v2: true
    seen: {scenario: delete-across-files-on-v2, step: 11, roles: {earlier: [iceberg-go]}}
    intermittent: true

  - id: nested-equality
    about: An equality delete that is keyed on a struct's field hides every row.
    versions: ["483"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [equality-nested-key]
    rows: {missing: [1, 3, 4]}
    trigger: {states: [nested-equality-keys]}
    on-v2: true
    seen: {scenario: equality-nested-key, step: 6}

  - id: null-passes-filter
    about: A less-than filter on a day partition's column returns the null partition, if DuckDB wrote it.
    versions: ["483"]
    outcome: wrong
    symptom: rows-added
    operations: [read]
    scenarios: [partition-transforms]
    steps: [8]
    roles: {writer: [duckdb]}
    rows: {unexpected: [-3]}
    trigger: {states: [time-partitions], written-by: {duckdb: [insert, update, merge]}}
    on-v2: true
    seen: {scenario: partition-transforms, step: 8, roles: {writer: [duckdb]}}

  - id: null-partition-in-list
    about: An IN filter on the column of a truncate partition fails if some partition is null.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'Error processing metadata for table .*: Invalid object: null'
    trigger: {states: [truncate-partitions]}
    on-v2: true
    seen: {scenario: partition-transforms, step: 5, roles: {writer: [trino]}}

  - id: no-fixed-filters
    about: It cannot filter on a fixed column.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'Unsupported iceberg type: fixed\['
    trigger: {types: [fixed]}
    on-v2: true
    seen: {scenario: fixed-values, step: 7}

  - id: no-shredded-variants
    about: It cannot read a shredded variant, as DuckDB writes them.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'Invalid VARIANT column, expected exactly 2 children'
    trigger: {types: [variant], written-by: {duckdb: [insert, update, merge], spark: [set-properties]}}
    seen: {scenario: variant-values, step: 8, roles: {writer: [spark], rewriter: [duckdb]}}

  - id: no-variant-maps
    about: It cannot read a map of variants, or an empty list of structs that have one.
    versions: ["483"]
    outcome: refused
    symptom: error
    scenarios: [variant-nested]
    error: 'keyBlock and valueBlock has different size|length of field blocks differ'
    trigger: {types: [variant], within: [map, list]}
    seen: {scenario: variant-nested, step: 5}

  - id: no-unknown
    about: It cannot add a column of type unknown, or open a table with one.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'Cannot convert from Iceberg type ''unknown''|Unknown type ''unknown''|Type not supported for Iceberg: unknown'
    trigger: {types: [unknown]}
    seen: {scenario: unknown-values, step: 5}

  - id: no-branch-writes
    about: It cannot create a branch, or write to one.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [branch, insert, delete, update, merge, fast-forward]
    error: 'does not support creating branches|BRANCH_NOT_FOUND'
    trigger: {operations: [branch, fast-forward]}
    on-v2: true
    seen: {scenario: branch-from-v2, step: 5}

  - id: equality-dropped-key
    about: It cannot read a table once an equality delete's key column is dropped.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'NestedField.fieldId\(\)" because "column" is null'
    trigger: {states: [dropped-equality-keys]}
    on-v2: true
    seen: {scenario: equality-dropped-key, step: 7}

  - id: no-multi-argument-transforms
    about: It cannot open a table that has a partition transform of several columns, even an unused one.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'Cannot parse missing int: source-id'
    trigger: {states: [multi-argument-transforms]}
    seen: {scenario: multi-argument-transform, step: 7}

  - id: fixed-partition
    about: It writes the value of a fixed-length partition with a length before it, so other readers misread the manifest.
    versions: ["483"]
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
    versions: ["483"]
    outcome: refused
    symptom: error
    scenarios: [partition-by-fixed]
    error: 'Error processing metadata for table .*Failed to read next record|Length is negative|Unable to list manifest file content .*Failed to read next record|Index \d+ out of bounds for length'
    trigger: {states: [partitioned-by-fixed]}
    on-v2: true
    seen: {scenario: partition-by-fixed, step: 5, roles: {writer: [pyiceberg, iceberg-go]}}

  - id: no-date-promotion
    about: It cannot promote a date column to a timestamp, as v3 allows.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [widen-column]
    error: 'Cannot change column type: .*: date -> timestamp'
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 5}

  - id: date-promotion
    about: A filter on a column that was promoted from date to timestamp misses the rows from before.
    versions: ["483"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: ["promote-date*"]
    rows: {missing: [2]}
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 7, roles: {changer: [duckdb]}}

  - id: date-promotion
    about: It cannot read the old files of a column that was promoted from date to timestamp.
    versions: ["483"]
    outcome: refused
    symptom: error
    scenarios: ["promote-date*"]
    error: 'Unsupported Trino column type \(timestamp\(\d\)\) for Parquet column .*\(DATE\)'
    trigger: {states: [promoted-dates]}
    seen: {scenario: promote-date, step: 6, roles: {changer: [duckdb]}}

  - id: float-promotion
    about: It cannot filter on a column that was widened from float to double.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'java\.lang\.(Float|Long) cannot be cast to class java\.lang\.Double'
    trigger: {types: [float, double], states: [widened-columns]}
    on-v2: true
    seen: {scenario: promote-float, step: 8}

  - id: null-passes-filter
    about: A less-than filter on a float partition's column returns the null partition, if DuckDB wrote it.
    versions: ["483"]
    outcome: wrong
    symptom: rows-added
    operations: [read]
    scenarios: [partition-by-floats]
    roles: {writer: [duckdb]}
    rows: {unexpected: [4]}
    trigger: {states: [partitioned-by-float], written-by: {duckdb: [insert, update, merge]}}
    on-v2: true
    seen: {scenario: partition-by-floats, step: 5, roles: {writer: [duckdb]}}

  - id: replace-asks-for-v2
    about: CREATE OR REPLACE TABLE that names no format version asks for v2, and so fails on a v3 table.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [replace]
    format-versions: [3]
    error: 'Cannot downgrade v3 table to v2'
    seen: {scenario: replace-over-vector, step: 6}

  - id: no-add-files-on-v3
    about: It cannot add files to a v3 table.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [add-files]
    format-versions: [3]
    error: 'ADD_FILES is not supported for Iceberg table format version'
    seen: {scenario: first-commit-add-files, step: 6}

  - id: partitions-count-deletes
    about: Its $partitions table counts delete files as data files, and the rows that they delete as more rows.
    versions: ["483"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [metadata-tables]
    steps: [9]
    trigger: {operations: [read-metadata]}
    on-v2: true
    seen: {scenario: metadata-tables, step: 9}

  - id: no-changelog-with-deletes
    about: It cannot read the changelog of a table that has deletion vectors or delete files.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'Delete files are currently not supported in changelog scans'
    trigger: {operations: [read-changelog], states: [deletion-vectors]}
    on-v2: true
    seen: {scenario: appends-and-changes, step: 13}

  - id: retry-renumbers-rows
    about: An insert that loses the race to be the first commit after the upgrade gives every older row a new id.
    versions: ["483"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert]
    rules: [manifest-row-id-kept]
    scenarios: ["first-*-against-insert"]
    trigger: {states: [row-ids-unassigned, keeps-running]}
    seen: {scenario: first-insert-against-insert, step: 4}

  - id: retry-renumbers-rows
    about: A row change that loses the race to be the first commit after the upgrade gives every older row a new id.
    versions: ["483"]
    outcome: corrupt
    symptom: broken-rule
    operations: [delete, update, merge]
    rules: [manifest-row-id-kept]
    scenarios: ["first-*-against-insert"]
    trigger: {states: [row-ids-unassigned, keeps-running]}
    seen: {scenario: first-delete-against-insert, step: 4}

  - id: no-nanosecond-defaults
    about: It cannot add or read a nanosecond timestamp column that has a default.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [add-column, set-default]
    error: 'Unsupported default value type: timestamp\(9\)'
    trigger: {types: [timestamp_ns], states: [default-values]}
    seen: {scenario: nanosecond-default, step: 4}

  - id: no-nanosecond-defaults
    about: It cannot add or read a nanosecond timestamp column that has a default.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'Unsupported default value type: timestamp(tz)?_ns'
    trigger: {types: [timestamp_ns], states: [default-values]}
    seen: {scenario: nanosecond-default, step: 6}

  - id: drops-null-partition
    about: A delete whose filter on a partition column is <, <= or <> also removes the partition whose value is null.
    versions: ["483"]
    outcome: corrupt
    symptom: rows-lost
    operations: [delete]
    scenarios: [delete-beside-null-partition]
    rows: {missing: [3]}
    trigger: {states: [null-partitions]}
    on-v2: true
    seen: {scenario: delete-beside-null-partition, step: 6}

  - id: infinite-partition
    about: It writes an infinite partition value as zero, which readers then give for the column.
    versions: ["483"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge]
    rules: [partition-matches-rows]
    scenarios: [partition-by-infinity]
    trigger: {states: [partitioned-by-float]}
    on-v2: true
    seen: {scenario: partition-by-infinity, step: 2}

  - id: infinite-partition
    about: It writes an infinite partition value as zero, which readers then give for the column.
    versions: ["483"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge]
    rules: [partition-matches-rows]
    scenarios: [partition-by-infinity]
    trigger: {states: [partitioned-by-double]}
    on-v2: true
    seen: {scenario: partition-by-infinity, step: 2}

  - id: no-deletion-vectors
    about: It cannot read a table that has a deletion vector.
    versions: ["476"]
    outcome: refused
    symptom: error
    format-versions: [3]
    error: 'Unexpected PUFFIN file format'
    trigger: {states: [deletion-vectors]}
    seen: {scenario: read-each-stage, step: 12}

  - id: no-v3-row-changes
    about: It cannot delete, update or merge rows in a v3 table.
    versions: ["476"]
    outcome: refused
    symptom: error
    operations: [delete, update, merge]
    format-versions: [3]
    error: 'Must use DVs for position deletes in V3'
    seen: {scenario: first-commit-delete, step: 5}

  - id: no-v3-maintenance
    about: It cannot compact a v3 table, expire its snapshots or remove its orphans.
    versions: ["476"]
    outcome: refused
    symptom: error
    operations: [compact, expire-snapshots, remove-orphans]
    format-versions: [3]
    error: 'is not supported for Iceberg table format version > 2'
    seen: {scenario: first-commit-compact, step: 7}

  - id: no-upgrade
    about: It cannot upgrade a table to v3.
    versions: ["476"]
    outcome: refused
    symptom: error
    operations: [upgrade]
    error: 'format_version must be'
    trigger: {states: [on-v2]}
    seen: {scenario: each-upgrader, step: 5}

  - id: no-row-lineage
    about: It cannot read the row lineage columns.
    versions: ["476"]
    outcome: refused
    symptom: error
    operations: [read]
    error: 'Column ''\$(row_id|last_updated_sequence_number)'' cannot be resolved'
    trigger: {operations: [read-lineage]}
    seen: {scenario: first-commit-insert, step: 7}

  - id: compaction-drops-equality
    about: A compaction drops an equality delete that lands meanwhile, if another commit follows that, so the deleted row comes back.
    versions: ["483"]
    outcome: corrupt
    symptom: rows-returned
    operations: [compact]
    scenarios: [compaction-against-equality]
    rules: [operation-matches-change, rewrite-keeps-deletes]
    trigger: {states: [equality-deletes]}
    on-v2: true
    seen: {scenario: compaction-against-equality, step: 6}

  - id: dropped-partition-source
    about: It cannot read a table with a file whose partition came from a column that has been dropped since.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [read, delete, update, merge]
    error: 'Type.typeId\(\)" because "type" is null|Unsupported iceberg type: unknown'
    trigger: {states: [mixed-partition-specs, dropped-columns]}
    on-v2: true
    seen: {scenario: drop-former-partition-source, step: 8}

  - id: bloom-filter-after-widening
    about: After an int becomes a long, a lookup trusts the Bloom filters of the older files, and misses their rows.
    versions: ["483"]
    outcome: wrong
    symptom: rows-lost
    operations: [read]
    scenarios: [widen-with-bloom-filter]
    trigger: {types: [long], states: [widened-columns]}
    on-v2: true
    seen: {scenario: widen-with-bloom-filter, step: 6}

  - id: bloom-filter-after-widening
    about: After an int becomes a long, a delete trusts the Bloom filters of the older files, and has no effect.
    versions: ["483"]
    outcome: corrupt
    symptom: no-effect
    operations: [delete]
    scenarios: [widen-with-bloom-filter]
    trigger: {types: [long], states: [widened-columns]}
    on-v2: true
    seen: {scenario: widen-with-bloom-filter, step: 7}

  - id: field-default-dropped
    about: It adds a field to a struct without the default that it was given.
    versions: ["483"]
    outcome: corrupt
    symptom: rows-changed
    operations: [add-column]
    scenarios: [struct-field-default, compact-field-default, update-field-default]
    trigger: {types: [struct], states: [default-values]}
    seen: {scenario: struct-field-default, step: 5}

  - id: field-default-ignored
    about: It reads null where an older row's struct should give a field's default.
    versions: ["483"]
    outcome: wrong
    symptom: [rows-changed, rows-lost]
    operations: [read]
    scenarios: [struct-field-default]
    trigger: {types: [struct], states: [default-values]}
    seen: {scenario: struct-field-default, step: 6, roles: {changer: [duckdb]}}

  - id: field-default-ignored
    about: A compaction stores null where an older row's struct should give a field's default.
    versions: ["483"]
    outcome: corrupt
    symptom: rows-changed
    operations: [compact]
    rules: [operation-matches-change]
    scenarios: [compact-field-default]
    trigger: {types: [struct], states: [default-values]}
    seen: {scenario: compact-field-default, step: 6, roles: {changer: [duckdb]}}

  - id: no-fields-in-maps
    about: It cannot add a field to the struct in a map.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [add-column]
    error: 'Unsupported type: map\('
    trigger: {types: [struct], within: [map]}
    on-v2: true
    seen: {scenario: collection-fields-change, step: 6}

  - id: orc-last-second
    about: In an ORC file, it stores a timestamp within the last second of 1969 one second too late.
    versions: ["483"]
    outcome: corrupt
    symptom: rows-changed
    operations: [insert, update, merge, overwrite, replace, compact]
    scenarios: [orc-before-1970, orc-partition-before-1970]
    rules: [metrics-match-rows, partition-matches-rows, operation-matches-change]
    trigger: {types: [timestamp, timestamptz, timestamp_ns, timestamptz_ns], states: [orc-files]}
    on-v2: true
    seen: {scenario: orc-before-1970, step: 3}

  # Among other values, the wrong one stays within the file's bounds.
  - id: orc-last-second
    about: In an ORC file, it stores a timestamp within the last second of 1969 one second too late.
    versions: ["483"]
    outcome: corrupt
    symptom: rows-changed
    operations: [insert, update, merge, overwrite, replace, compact]
    scenarios: [orc-before-1970]
    trigger: {types: [timestamp, timestamptz, timestamp_ns, timestamptz_ns], states: [orc-files]}
    on-v2: true
    seen: {scenario: orc-before-1970, step: 3}

  - id: negative-zero-partition
    about: It puts -0 in the partition of 0, which readers then give for the column.
    versions: ["483"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, update, merge]
    rules: [partition-matches-rows]
    scenarios: [partition-by-zeros]
    trigger: {states: [partitioned-by-double]}
    seen: {scenario: partition-by-zeros, step: 2}
    on-v2: true

  - id: null-partition-in-list
    about: An IN filter on a partition column fails if some partition is null.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'Error processing metadata for table .*: Invalid object: null'
    trigger: {states: [null-partitions]}
    on-v2: true
    seen: {scenario: partitions-in-a-list, step: 5}

  - id: no-renames-in-collections
    about: It cannot rename a field of the struct in a list or a map.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [rename-column]
    error: 'Unsupported type: (array|map)\('
    trigger: {types: [struct], within: [list, map]}
    seen: {scenario: list-field-renamed, step: 5}
    on-v2: true

  - id: no-fields-in-maps
    about: It cannot drop a field from the struct in a map.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [drop-column]
    error: 'Cannot resolve field ''value'' within map\('
    trigger: {types: [struct], within: [map]}
    seen: {scenario: map-field-dropped, step: 5}
    on-v2: true

  - id: branch-has-old-schema
    about: It reads a branch with the schema of the branch's last commit, so it lacks a column that was added since.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [read]
    scenarios: [branch-after-added-column]
    error: 'Column ''\w+'' cannot be resolved'
    trigger: {states: [branches, added-columns]}
    seen: {scenario: branch-after-added-column, step: 7}
    on-v2: true

  - id: retry-renumbers-rows
    about: A compaction that began before the first commit on v3, and lands after it, gives its rows new ids.
    versions: ["483"]
    outcome: corrupt
    symptom: broken-rule
    operations: [compact]
    rules: [entry-row-id-carried, lineage-kept-on-move]
    scenarios: [first-compaction-against-insert, compaction-across-upgrade]
    trigger: {states: [row-ids-unassigned, keeps-running]}
    seen: {scenario: first-compaction-against-insert, step: 6}

  - id: updates-null-partition
    about: An update whose filter on a day partition's column is <> also changes the null partition's Avro files, and brings their deleted rows back.
    versions: ["483"]
    outcome: corrupt
    symptom: [rows-changed, rows-returned]
    operations: [update]
    scenarios: [avro-null-partition]
    trigger: {states: [avro-files, null-partitions]}
    seen: {scenario: avro-null-partition, step: 6}
    on-v2: true

  - id: stale-name-mapping
    about: It adds a file without mapping a column that DuckDB or iceberg-go has added since the last one, so every reader gives null for that.
    versions: ["483"]
    outcome: corrupt
    symptom: rows-changed
    operations: [add-files]
    scenarios: [add-files-after-added-column]
    trigger: {states: [added-columns], written-by: {duckdb: [add-column], iceberg-go: [add-column]}}
    seen: {scenario: add-files-after-added-column, step: 4, roles: {changer: [duckdb, iceberg-go]}}
    on-v2: true

  - id: decimal-promotion
    about: It cannot filter on a decimal that was widened from 18 digits to more.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'Cannot cast java.lang.Long to io.trino.spi.type.Int128'
    trigger: {types: [decimal], states: [widened-columns]}
    seen: {scenario: promote-long-decimal, step: 6}
    on-v2: true

  - id: infinite-partition
    about: It files a delete for the partition of infinity under zero, where it does not apply.
    versions: ["483"]
    outcome: corrupt
    symptom: [no-effect, rows-returned, rows-added]
    operations: [delete, update, merge]
    rules: [dv-applies, dv-one-per-file, position-delete-scope]
    scenarios: [delete-in-infinite-partition]
    trigger: {types: [float, double], states: [partitioned]}
    seen: {scenario: delete-in-infinite-partition, step: 5}
    on-v2: true

  - id: no-drop-of-partition-source
    about: It cannot drop a column that an earlier partitioning used.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [drop-column]
    error: 'Cannot drop column which is used by an old partition spec'
    trigger: {states: [mixed-partition-specs]}
    seen: {scenario: drop-replaced-partition-source, step: 7}
    on-v2: true

  - id: no-nan-merges
    about: It cannot merge a row into the partition of NaN.
    versions: ["483"]
    outcome: refused
    symptom: error
    operations: [update, merge]
    error: 'cannot use NaN as range bound'
    trigger: {states: [partitioned-by-double]}
    seen: {scenario: merge-into-nan-partition, step: 5}
    on-v2: true

  - id: small-decimal-default
    about: It cannot write to a table in which a decimal with more than six places has a default below a millionth, such as 0.
    versions: ["483"]
    outcome: refused
    symptom: error
    error: 'line 1:1: ''-?[\d.]+E-\d+'' is not a valid DECIMAL literal'
    trigger: {types: [decimal], states: [default-values]}
    seen: {scenario: small-decimal-default, step: 3}

  - id: field-default-ignored
    about: An update stores null where an older row's struct should give a field's default.
    versions: ["483"]
    outcome: corrupt
    symptom: rows-changed
    operations: [update, merge]
    scenarios: [update-field-default]
    trigger: {types: [struct], states: [default-values]}
    seen: {scenario: update-field-default, step: 5, roles: {changer: [duckdb]}}

  - id: infinite-partition
    about: Its changelog gives zero for an infinite partition value.
    versions: ["483"]
    outcome: wrong
    symptom: rows-changed
    operations: [read]
    scenarios: [changes-in-infinite-partition]
    trigger: {operations: [read-changelog], types: [float, double], states: [partitioned]}
    seen: {scenario: changes-in-infinite-partition, step: 7}
    on-v2: true
