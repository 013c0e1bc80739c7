name: move-after-compaction
about: A copy at another path keeps the sequence number that a compaction gave its files.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]], files: 2}
  - compact: {}
  - require: {data-files: 1}
  - rewrite-table-path: {}
    by: mover
