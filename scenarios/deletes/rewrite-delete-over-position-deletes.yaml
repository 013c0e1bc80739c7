name: rewrite-delete-over-position-deletes
about: A copy-on-write delete on v3 leaves out the rows that were deleted on v2.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - set-properties: {write.delete.mode: copy-on-write, write.update.mode: copy-on-write, write.merge.mode: copy-on-write}
  - delete: {where: {id: 2}}
    by: writer
  - read: {lineage: true}
