name: insert-into-sorted-table
about: A table with a sort order takes new rows.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - set-sort-order: {sort-by: [city]}
  - insert: {rows: [[3, Pune], [4, Kyiv]]}
    by: writer
