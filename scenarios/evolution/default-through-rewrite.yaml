name: default-through-rewrite
about: Rows from before a column existed keep its default when they are deleted by it, updated and compacted.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - add-column: {name: score, type: int, default: 7}
  - insert: {rows: [[21, Baku, 8]]}
  - delete: {where: {score: 7, id: 1}}
    by: writer
  - require: {deletion-vectors: 1}
  - update: {set: {city: Riga}, where: {id: 2}}
    by: writer
  - read: {}
  - compact: {}
    by: maintainer
  - read: {}
