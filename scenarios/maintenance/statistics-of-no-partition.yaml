name: statistics-of-no-partition
about: Partition statistics are asked for once every partition is gone.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - truncate: {}
  - compute-partition-stats: {}
    by: writer
