name: update-over-vector
about: An update keeps what the deletion vector of another engine holds.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: 1}}
    by: earlier
  - require: {deletion-vectors: 1}
  - update: {set: {city: Baku}, where: {id: 2}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {}
