name: merge-after-dropped-column
about: A merge changes a row whose file has a column that was dropped since.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
  - {name: floor, type: int}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo, 4], [2, Lima, 9]]}
  - drop-column: {name: floor}
  - require: {data-files: 1}
  - merge: {key: [id], rows: [[1, Pune]]}
    by: writer
  - upgrade: {to: 3}
  - read: {}
