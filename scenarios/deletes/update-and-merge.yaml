name: update-and-merge
about: Rows deleted on v2 stay deleted through an update and a merge on v3.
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
  - insert: {rows: [[21, Baku]]}
  - update: {set: {city: Baku}, where: {id: 2}}
    by: updater
  - require: {deletion-vectors: 1}
  - merge: {key: [id], rows: [[3, Riga], [5, Doha]]}
    by: merger
  - read: {}
