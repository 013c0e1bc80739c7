name: rename-column-with-deletes
about: A delete by a renamed column finds its rows in files that hold the old name.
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
  - rename-column: {name: city, to: town}
    by: changer
  - delete: {where: {town: Lima}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {}
