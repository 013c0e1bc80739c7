name: rollback-with-time-column
about: A rollback that reports an error has not moved the table, whatever the types of its columns.
columns:
  - {name: id, type: long}
  - {name: opens, type: time}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, "08:00:00"]]}
  - upgrade: {to: 3}
  - mark: {name: before}
  - insert: {rows: [[2, "13:05:00"]]}
  - require: {data-files: 2}
  - rollback: {to: before}
    by: writer
