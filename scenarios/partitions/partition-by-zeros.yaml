name: partition-by-zeros
about: Rows whose partition values are 0 and -0 are each written once.
columns:
  - {name: id, type: long}
  - {name: score, type: double}
partition-by: [score]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 0], [2, -0], [3, 2.5]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {}
