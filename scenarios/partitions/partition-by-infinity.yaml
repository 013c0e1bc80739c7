name: partition-by-infinity
about: An infinite float or double is a partition value like any other.
columns:
  - {name: id, type: long}
  - {name: ratio, type: float}
  - {name: score, type: double}
partition-by: [ratio, score]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, -Infinity, Infinity], [2, 2.5, 0.75]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {}
