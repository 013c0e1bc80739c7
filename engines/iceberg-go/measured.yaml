# Written by `icetrial baseline --measured`.
format: 1
versions:
  - version: "0.7.0"
    shows: [dangling-vector, date-defaults, date-promotion, decimal-defaults, decimal-null-test, delete-in-wrong-partition, dropped-partition-source, empty-string-partition, float-promotion, forgotten-position-deletes, geometry-as-binary, half-null-filter, lower-case-format, no-added-variant, no-avro, no-changelog-with-deletes, no-date-promotion, no-foreign-geometry, no-lineage-filters, no-nested-null-tests, no-orc, no-trino-variants, no-variant-collections, no-variant-filters, parquet-writes-only, rewrite-ignores-deletes, rounded-default, second-vector, stored-unknown, struct-field-filter, unparsable-defaults, unselected-struct-filter, unsorted-position-deletes, uuid-partition-order, widened-column-filter]
    passes: [v2-manifests]
