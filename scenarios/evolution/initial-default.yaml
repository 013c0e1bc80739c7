name: initial-default
about: Each engine adds a column with a default, and rows from before read as that default.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - add-column: {name: score, type: int, default: 7}
    by: changer
  - read: {}
  - delete: {where: {id: 1}}
  - require: {deletion-vectors: 1}
  - read: {}
