name: drop-and-add-column
about: A column added under the name of a dropped one does not show its values.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - drop-column: {name: city}
    by: changer
  - add-column: {name: city, type: string}
    by: changer
  - insert: {rows: [[21, Baku], [22, Riga]]}
  - delete: {where: {id: {in: [2, 22]}}}
  - require: {deletion-vectors: 2}
  - read: {}
  - read: {where: {city: Pune}}
