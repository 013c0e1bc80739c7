# Written by `icetrial baseline --measured`.
format: 1
versions:
  - version: "3.5.5+1.8.1"
    shows: [drops-row-lineage]
    passes: []
  - version: "3.5.5+1.9.2"
    shows: [one-row-id-per-parquet-file]
    passes: [drops-row-lineage]
  - version: "3.5.6+1.10.0"
    shows: [binary-partition, date-promotion, default-filter, delete-lands-late, deletes-with-collections, drops-null-partition, fixed-partition, late-sequence-number, manifests-renumber-rows, merge-renumbers-rows, no-date-promotion, no-defaults, no-multi-argument-transforms, no-nanoseconds, no-unknown, one-row-id-per-file, uuid-filter, vector-per-task]
    passes: []
  - version: "3.5.5+1.10.1"
    shows: [binary-partition, date-promotion, default-filter, delete-lands-late, deletes-with-collections, drops-null-partition, fixed-partition, late-sequence-number, manifests-renumber-rows, merge-renumbers-rows, no-date-promotion, no-defaults, no-multi-argument-transforms, no-nanoseconds, no-unknown, one-row-id-per-file, uuid-filter, vector-per-task]
    passes: [one-row-id-per-parquet-file]
  - version: "3.5.5+1.10.2"
    shows: [binary-partition, date-promotion, default-filter, deletes-with-collections, drops-null-partition, fixed-partition, late-sequence-number, manifests-renumber-rows, no-date-promotion, no-defaults, no-multi-argument-transforms, no-nanoseconds, no-unknown, one-row-id-per-file, uuid-filter]
    passes: [delete-lands-late, merge-renumbers-rows, vector-per-task]
  - version: "3.5.5+1.11.0"
    shows: [date-promotion, decimal-defaults, default-filter, drops-null-partition, fixed-partition, late-sequence-number, manifests-renumber-rows, nested-equality, no-date-promotion, no-defaults, no-multi-argument-transforms, no-nanoseconds, one-row-id-per-file, uuid-filter]
    passes: [binary-partition, delete-lands-late, deletes-with-collections, merge-renumbers-rows, no-unknown, vector-per-task]
  - version: "3.5.5+1.12.0"
    shows: [date-promotion, drops-null-partition, fixed-partition, nested-equality, no-date-promotion, no-defaults, no-multi-argument-transforms, no-nanoseconds, no-unknown-promotion, uuid-filter]
    passes: [binary-partition, default-filter, delete-lands-late, deletes-with-collections, late-sequence-number, manifests-renumber-rows, merge-renumbers-rows, no-unknown, one-row-id-per-file, one-row-id-per-parquet-file, vector-per-task]
  - version: "4.0.2+1.10.1"
    shows: [binary-partition, checkpoint-in-table-store, commits-then-fails, compaction-drops-equality, default-filter, delete-lands-late, deletes-with-collections, dropped-partition-source, drops-null-partition, equality-dropped-key, fixed-partition, late-commit-repeats-rows, late-sequence-number, manifests-renumber-rows, merge-renumbers-rows, nested-equality, no-changelog-with-deletes, no-date-promotion, no-defaults, no-multi-argument-transforms, no-nanoseconds, no-path-rewrite-after-upgrade, no-path-rewrite-with-vectors, no-time, no-unknown-promotion, null-struct-count, one-row-id-per-file, orc-last-second, partition-statistics-collapse, path-rewrite-keeps-sizes, retry-renumbers-rows, rewrite-drops-equality, unselected-variant, uuid-filter, vector-per-task]
    passes: [no-unknown, null-partition-in-list, one-row-id-per-parquet-file, own-shredded-variants]
  - version: "4.1.2+1.11.0"
    shows: [dropped-partition-source, drops-null-partition, late-commit-repeats-rows, late-sequence-number, manifests-renumber-rows, no-changelog-with-deletes, no-date-promotion, no-defaults, no-geometry, no-multi-argument-transforms, no-path-rewrite-after-upgrade, no-path-rewrite-with-vectors, no-time, no-unknown-promotion, null-partition-in-list, null-struct-count, orc-last-second, partition-statistics-collapse, path-rewrite-keeps-sizes, retry-renumbers-rows, stale-v2-delete]
    passes: [binary-partition, checkpoint-in-table-store, deletes-with-collections, merge-renumbers-rows, nested-variant-projection, no-unknown, one-row-id-per-file, one-row-id-per-parquet-file, own-shredded-variants, unselected-variant, vector-per-task]
  - version: "4.1.2+1.12.0"
    shows: [branch-has-old-schema, commits-then-fails, compaction-drops-equality, date-promotion, dropped-partition-source, drops-null-partition, fixed-partition, late-commit-repeats-rows, nested-equality, nested-variant-projection, no-changelog-with-deletes, no-date-promotion, no-defaults, no-geospatial-statistics, no-multi-argument-transforms, no-nanoseconds, no-orc-defaults, no-orc-partition-statistics, no-path-rewrite-after-upgrade, no-rewrite-of-uuid-manifests, no-shredded-variants, no-time, no-unknown-promotion, null-passes-filter, orc-last-second, orc-null-struct-count, own-shredded-variants, parquet-geometry-only, partition-statistics-collapse, path-rewrite-lists-expired, path-rewrite-omits-files, path-rewrite-renumbers-files, retry-renumbers-rows, rewrite-drops-equality, rle-booleans, sorted-uuid-buckets, stale-v2-delete, unused-variant, uuid-filter, uuid-partition-order]
    passes: [binary-partition, checkpoint-in-table-store, decimal-defaults, default-filter, delete-lands-late, deletes-with-collections, equality-dropped-key, late-sequence-number, manifests-renumber-rows, merge-renumbers-rows, no-delta-strings, no-geometry, no-path-rewrite-with-vectors, no-unknown, null-partition-in-list, null-struct-count, one-row-id-per-file, one-row-id-per-parquet-file, path-rewrite-keeps-sizes, unselected-variant, vector-per-task]
