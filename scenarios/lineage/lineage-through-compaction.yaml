name: lineage-through-compaction
about: Row ids and sequence numbers survive two compactions, the second of files that store them.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - require: {data-files: 3}
  - compact: {}
    by: maintainer
  - read: {lineage: true}
  - insert: {rows: [[22, Riga]]}
  - compact: {}
    by: later
  - read: {lineage: true}
