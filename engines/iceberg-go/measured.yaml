# Written by `icetrial baseline --measured`.
format: 1
versions:
  - version: "0.7.0"
    shows: [compaction-of-split-files, compaction-unclustered, dangling-vector, date-defaults, date-promotion, decimal-defaults, decimal-null-test, delete-in-wrong-partition, dropped-partition-source, empty-string-partition, float-promotion, forgotten-position-deletes, geometry-as-binary, half-null-filter, lower-case-format, no-absent-unknown, no-added-variant, no-avro, no-boolean-ranges, no-changelog-with-deletes, no-date-promotion, no-foreign-geometry, no-geometry-filters, no-lineage-filters, no-nested-null-tests, no-orc, no-rewrite-of-empty-manifests, no-trino-variants, no-variant-collections, no-variant-filters, null-text-partition, parquet-writes-only, rewrite-ignores-deletes, rounded-default, same-default-refused, second-vector, stale-name-mapping, stored-unknown, struct-field-filter, struct-field-not-equal, unparsable-defaults, unselected-struct-filter, unsorted-position-deletes, uuid-partition-order, widened-column-filter]
    passes: [v2-manifests]
