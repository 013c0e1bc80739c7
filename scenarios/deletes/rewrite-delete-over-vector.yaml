name: rewrite-delete-over-vector
about: A copy-on-write delete leaves out the rows that a deletion vector holds.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - delete: {where: {id: 1}}
  - require: {deletion-vectors: 1}
  - set-properties: {write.delete.mode: copy-on-write, write.update.mode: copy-on-write, write.merge.mode: copy-on-write}
  - delete: {where: {id: 2}}
    by: writer
  - read: {lineage: true}
