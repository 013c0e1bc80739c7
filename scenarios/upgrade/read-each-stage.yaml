name: read-each-stage
about: Every engine reads the table on v2, just upgraded, after the first v3 commit, and with its first deletion vector.
tags: [quick]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - read: {}
  - upgrade: {to: 3}
  - read: {}
  - insert: {rows: [[21, Baku]]}
  - read: {}
  - delete: {where: {id: 2}}
  - require: {deletion-vectors: 1}
  - read: {}
