name: add-files-after-added-column
about: A plain Parquet file can be added with a column that is newer than the table's name mapping.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - add-files: {rows: [[1, Oslo]]}
  - add-column: {name: floor, type: int}
    by: changer
  - add-files: {rows: [[2, Lima, 4]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {}
