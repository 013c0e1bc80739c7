# Written by `icetrial baseline --measured`.
format: 1
versions:
  - version: "0.12.0"
    shows: [branch-has-old-schema, date-default-filter, date-promotion, decimal-partition-without-scale, field-default-filter, inexact-float-filter, infinity-filter, no-avro, no-collection-null-tests, no-date-promotion, no-deletes-by-field, no-dynamic-overwrite-of-transforms, no-equality-deletes, no-geography, no-geometry, no-multi-argument-transforms, no-nan-partitions, no-nanosecond-defaults, no-nanosecond-filters, no-nanosecond-hours, no-orc-fixed, no-orc-writes, no-row-lineage, no-time-buckets, no-truncated-binary, no-unknown-in-lists, no-upgrade, no-uuid-filters, no-uuid-metadata, no-uuid-partitions, no-v3-metadata, no-v3-writes, no-variant, null-collection-of-structs, orc-instants-on-v3, orc-timestamp-range, range-over-null-partition, rewrite-ignores-equality, same-default-refused, stale-name-mapping, trino-position-deletes, upsert-after-schema-change, uuid-default-filter, uuid-partition-order, zeros-repeat-rows]
    passes: [no-deletion-vectors, no-v3]
