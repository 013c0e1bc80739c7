# Written by `icetrial baseline --measured`.
format: 1
versions:
  - version: "1.4.4"
    shows: [no-row-lineage, no-upgrade, no-v3-writes]
    passes: []
  - version: "1.5.5"
    shows: [any-format-version, cached-wrong-vector, decimal-partition-without-scale, delete-in-wrong-partition, delete-manifest-row-id, dropped-partition-source, equality-crosses-partitions, equality-dropped-key, equality-drops-nulls, filter-before-1970, filtered-row-ids, fixed-as-binary, fixed-becomes-binary, merge-misses-matches, merge-row-id-range, nan-partition, nanoseconds-before-1970, negative-zero-partition, no-added-variant, no-avro, no-binary-partitions, no-copy-on-write, no-geography, no-multi-argument-transforms, no-nanosecond-instants, no-nested-equality, no-nested-variant-writes, no-orc, no-partition-bounds, no-replace, no-sort-orders, no-sorted-writes, no-unknown, null-becomes-variant, null-nested-map, one-merge-action, promotion-keeps-date-default, raw-variant, repeated-row-ids, schema-id-taken, sibling-vector, split-character-bound, stores-wrong-row-id, swapped-sequence-numbers, update-after-first-partitioning, uuid-bucket, uuid-partition-order, v1-manifests, vector-in-wrong-partition, whole-second-bounds]
    passes: [no-row-lineage, no-upgrade]
