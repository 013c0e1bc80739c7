name: created-as-v3
about: Each engine creates a table at v3, and each writes to it.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 3, mode: merge-on-read}
    by: creator
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
    by: writer
  - delete: {where: {id: 1}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {lineage: true}
