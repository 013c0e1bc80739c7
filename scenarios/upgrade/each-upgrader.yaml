name: each-upgrader
about: Each engine upgrades a table that has deletes, and another engine can then write to it.
tags: [quick]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
    by: upgrader
  - read: {}
  - delete: {where: {id: 2}}
  - require: {deletion-vectors: 1}
