name: multi-argument-transform
about: A v3 reader passes over an unused partition spec with a transform of several columns.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - delete: {where: {id: 1}}
  - require: {deletion-vectors: 1}
  - present: {multi-argument-transform: true}
  - read: {}
