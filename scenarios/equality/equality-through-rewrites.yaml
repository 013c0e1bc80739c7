name: equality-through-rewrites
about: Rows removed by an equality delete stay away through a copy-on-write delete and a compaction.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - equality-delete: {key: [id], rows: [[1], [11]]}
  - require: {equality-deletes: 1}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - set-properties: {write.delete.mode: copy-on-write, write.update.mode: copy-on-write, write.merge.mode: copy-on-write}
  - delete: {where: {id: 2}}
    by: writer
  - read: {}
  - compact: {}
    by: maintainer
  - read: {}
