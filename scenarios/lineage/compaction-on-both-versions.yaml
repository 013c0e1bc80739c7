name: compaction-on-both-versions
about: A file that was compacted on v2 keeps its rows' last-updated number when it is compacted again on v3.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - insert: {rows: [[3, null]]}
  - compact: {}
  - upgrade: {to: 3}
  - insert: {rows: [[4, Pune]]}
  - require: {data-files: 2}
  - compact: {}
    by: writer
  - read: {lineage: true}
