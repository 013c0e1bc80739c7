name: branch-after-added-column
about: A branch, and a table with no later commit, are read with the table's present schema.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - require: {data-files: 1}
  - branch: {name: audit}
  - upgrade: {to: 3}
  - add-column: {name: floor, type: int}
  - read: {at: audit}
  - read: {}
