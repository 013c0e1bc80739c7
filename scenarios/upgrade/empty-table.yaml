name: empty-table
about: A table with no rows is upgraded and then filled.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - upgrade: {to: 3}
    by: upgrader
  - read: {}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
    by: writer
  - delete: {where: {id: 1}}
  - require: {deletion-vectors: 1}
  - read: {lineage: true}
