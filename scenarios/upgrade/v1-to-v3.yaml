name: v1-to-v3
about: A v1 table goes straight to v3, and its files take a deletion vector.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 1}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
    by: upgrader
  - set-properties: {write.delete.mode: merge-on-read, write.update.mode: merge-on-read, write.merge.mode: merge-on-read}
  - read: {}
  - delete: {where: {id: 2}}
  - require: {deletion-vectors: 1}
  - read: {lineage: true}
