name: v1-to-v2-to-v3
about: A table that began at v1 is upgraded twice, and files from each version take deletes.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 1}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - read: {}
  - upgrade: {to: 2}
    by: upgrader
  - set-properties: {write.delete.mode: merge-on-read, write.update.mode: merge-on-read, write.merge.mode: merge-on-read}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
    by: upgrader
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: {in: [2, 12]}}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {lineage: true}
