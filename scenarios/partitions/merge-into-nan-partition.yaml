name: merge-into-nan-partition
about: A merge can add a row to the partition of NaN.
columns:
  - {name: id, type: long}
  - {name: level, type: double}
partition-by: [level]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 1.5]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - merge: {key: [id], rows: [[2, NaN]]}
    by: writer
