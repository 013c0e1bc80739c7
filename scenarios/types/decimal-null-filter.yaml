name: decimal-null-filter
about: A test for null on a decimal column finds its row.
columns:
  - {name: id, type: long}
  - {name: price, type: "decimal(9,2)"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 14.20], [2, null], [3, -0.01]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - read: {where: {price: null}}
