name: compact-large-long-default
about: A compaction stores a long default beyond 2^53 exactly.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]], files: 2}
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - add-column: {name: serial, type: long, default: 9007199254740993}
  - compact: {}
    by: compactor
