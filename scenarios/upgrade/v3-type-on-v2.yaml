name: v3-type-on-v2
about: Adding a variant column to a v2 table is refused, and does not upgrade it on the side.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - require: {data-files: 1}
  - add-column: {name: doc, type: variant}
    by: writer
