name: rollback-stays-v3
about: A rollback to a v2 snapshot brings back its rows and not v2, so the next delete is a deletion vector.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - mark: {name: before}
  - upgrade: {to: 3}
  - delete: {where: {id: 2}}
  - require: {deletion-vectors: 1}
  - rollback: {to: before}
    by: restorer
  - read: {}
  - delete: {where: {id: 3}}
  - require: {deletion-vectors: 1}
  - read: {lineage: true}
