name: geometry-null-test
about: A filter finds the rows that have no geometry.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: shape, type: geometry}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, "POINT (1 2)"], [2, null], [3, null]]}
    by: writer
  - require: {data-files: 1}
  - read: {where: {shape: null}}
