name: compact-mixed-deletes
about: Compaction applies v2 position deletes and deletion vectors alike, and keeps row lineage.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - delete: {where: {id: 1}}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: 11}}
    by: writer
  - require: {position-deletes: 1, deletion-vectors: 1}
  - compact: {}
    by: maintainer
  - read: {lineage: true}
