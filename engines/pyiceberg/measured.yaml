# Written by `icetrial baseline --measured`.
format: 1
versions:
  - version: "0.12.0"
    shows: [branch-has-old-schema, date-default-filter, date-promotion, decimal-partition-without-scale, field-default-filter, infinity-filter, no-avro, no-date-promotion, no-dynamic-overwrite-of-transforms, no-equality-deletes, no-geography, no-geometry, no-multi-argument-transforms, no-nan-partitions, no-nanosecond-defaults, no-nanosecond-filters, no-orc-writes, no-row-lineage, no-truncated-binary, no-upgrade, no-uuid-filters, no-uuid-metadata, no-uuid-partitions, no-v3-metadata, no-v3-writes, no-variant, null-collection-of-structs, rewrite-ignores-equality, trino-position-deletes, uuid-default-filter, uuid-partition-order, zeros-repeat-rows]
    passes: [no-deletion-vectors, no-v3]
