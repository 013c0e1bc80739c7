name: position-file-for-many
about: One v2 delete file covers two data files, and only one of them gets a deletion vector.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read, properties: {write.delete.granularity: partition}}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - delete: {where: {id: {in: [1, 11]}}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: 2}}
    by: writer
  - require: {deletion-vectors: 1, position-deletes: 1}
  - read: {}
  - delete: {where: {id: 12}}
    by: writer
  - require: {deletion-vectors: 2}
  - read: {}
