name: move-before-upgrade
about: A copy at another path has the rows of a v2 table with a position delete file.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - rewrite-table-path: {}
    by: mover
