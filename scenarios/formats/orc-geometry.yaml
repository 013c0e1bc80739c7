name: orc-geometry
about: An ORC file keeps a geometry.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: shape, type: geometry}
steps:
  - create: {format-version: 3, properties: {write.format.default: orc}}
  - insert: {rows: [[1, "POINT (1 2)"]]}
    by: writer
  - require: {data-files: 1}
