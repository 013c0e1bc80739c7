name: merge-in-later-file
about: A row that a merge updates in a later file of one commit keeps its id.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - upgrade: {to: 3}
  - insert: {generate: {count: 30, from: 1}, files: 3}
  - require: {data-files: 3}
  - merge: {key: id, rows: [[25, Rome]]}
    by: writer
  - read: {lineage: true}
