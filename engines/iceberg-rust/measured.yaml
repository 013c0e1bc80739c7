# Written by `icetrial baseline --measured`.
format: 1
versions:
  - version: "0.11.0"
    shows: [ignores-nested-changes, no-avro, no-multi-argument-transforms, no-orc, no-row-lineage, no-unknown, no-variant, v1-snapshots, widened-column-filter]
    passes: []
