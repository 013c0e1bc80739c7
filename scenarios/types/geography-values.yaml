name: geography-values
about: Geographies survive each writer and a rewrite.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: shape, type: geography}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert:
      rows:
        - [1, "POINT (1.5 -2)"]
        - [2, "LINESTRING (179 0, -179 1)"]
        - [3, "POLYGON ((0 0, 1 0, 1 1, 0 0))"]
        - [99, null]
        - [98, null]
    by: writer
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
