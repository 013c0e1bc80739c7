name: writes-keep-v2
about: No ordinary write raises the version of a v2 table, or gives it a deletion vector.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[21, Baku]]}
    by: writer
  - delete: {where: {id: 1}}
    by: writer
  - require: {position-deletes: 1}
  - read: {}
  - set-properties: {team: trial}
    by: writer
