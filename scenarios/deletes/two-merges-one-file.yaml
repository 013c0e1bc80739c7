name: two-merges-one-file
about: Two merges on one file leave it one deletion vector.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - merge: {key: [id], rows: [[1, Baku]]}
    by: writer
  - merge: {key: [id], rows: [[2, Riga]]}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {}
