name: statistics-with-geography
about: A table with a geography column gets statistics.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: place, type: geography}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, "POINT (1 2)"]]}
  - require: {data-files: 1}
  - compute-table-stats: {}
    by: writer
