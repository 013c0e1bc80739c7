name: truncate-binary
about: Rows go to partitions by the first bytes of a binary column.
columns:
  - {name: id, type: long}
  - {name: tag, type: binary}
partition-by: ["truncate(2, tag)"]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, "616263"], [2, "646566"]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {}
