name: partition-by-nan
about: NaN is a partition value, which the manifest list flags and keeps out of its bounds.
columns:
  - {name: id, type: long}
  - {name: score, type: double}
partition-by: [score]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, NaN], [2, 2.5]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {}
