name: equality-then-vector
about: An equality delete from v2 still applies to a file that gets a deletion vector.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - equality-delete: {key: [id], rows: [[1]]}
  - require: {equality-deletes: 1}
  - read: {}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: 2}}
    by: writer
  - require: {equality-deletes: 1, deletion-vectors: 1}
  - read: {}
