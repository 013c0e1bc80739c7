# Written by `icetrial baseline --measured`.
format: 1
versions:
  - version: "476"
    shows: [no-deletion-vectors, no-row-lineage, no-upgrade, no-v3-maintenance, no-v3-row-changes]
    passes: []
  - version: "483"
    shows: [bloom-filter-after-widening, branch-has-old-schema, compaction-drops-equality, date-promotion, decimal-promotion, dropped-partition-source, drops-null-partition, equality-dropped-key, expiry-loses-puffin, field-default-dropped, field-default-ignored, fixed-partition, float-promotion, infinite-partition, negative-zero-partition, nested-equality, no-add-files-on-v3, no-branch-writes, no-changelog-with-deletes, no-date-promotion, no-drop-of-partition-source, no-fields-in-maps, no-fixed-filters, no-multi-argument-transforms, no-nan-merges, no-nanosecond-defaults, no-renames-in-collections, no-shredded-variants, no-unknown, no-variant-maps, null-partition-in-list, null-passes-filter, orc-last-second, partitions-count-deletes, replace-asks-for-v2, retry-renumbers-rows, small-decimal-default, stale-name-mapping, trusts-delete-order, updates-null-partition]
    passes: [no-deletion-vectors, no-row-lineage, no-upgrade, no-v3-maintenance, no-v3-row-changes]
