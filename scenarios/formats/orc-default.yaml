name: orc-default
about: Rows in an ORC file show the default of a column that was added after them.
columns:
  - {name: id, type: long}
steps:
  - create: {format-version: 2, mode: merge-on-read, properties: {write.format.default: orc}}
  - insert: {rows: [[1], [2]]}
  - upgrade: {to: 3}
  - add-column: {name: floor, type: int, default: 7}
  - require: {data-files: 1}
  - read: {}
