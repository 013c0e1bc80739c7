name: upgrade-twice
about: Upgrading a table that is v3 already changes no row and no row id.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - delete: {where: {id: 1}}
  - require: {deletion-vectors: 1}
  - upgrade: {to: 3}
    by: upgrader
  - insert: {rows: [[21, Baku]]}
  - read: {lineage: true}
