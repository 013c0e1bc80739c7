name: add-column-with-deletes
about: Files from before and after a new column both take deletion vectors.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - add-column: {name: score, type: int}
    by: changer
  - insert: {rows: [[21, Baku, 1], [22, Riga, 2]]}
  - delete: {where: {id: {in: [2, 22]}}}
    by: writer
  - require: {deletion-vectors: 2}
  - read: {}
  - read: {where: {score: null}}
