name: compact-split-file
about: A compaction rewrites a file that is larger than one split.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, properties: {write.parquet.row-group-size-bytes: 1024, read.split.target-size: 1024}}
  - insert: {generate: {count: 1000, from: 1}}
  - insert: {rows: [[9001, Baku]]}
  - require: {row-groups: 3}
  - upgrade: {to: 3}
  - compact: {}
    by: compactor
