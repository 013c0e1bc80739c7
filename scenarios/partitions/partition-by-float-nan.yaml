name: partition-by-float-nan
about: NaN is a partition value of a float too, which the manifest list flags and keeps out of its bounds.
columns:
  - {name: id, type: long}
  - {name: score, type: float}
partition-by: [score]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, NaN], [2, 2.5]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {}
