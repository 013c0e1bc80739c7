name: geometry-nested
about: Geometries inside a struct and a list survive each writer and a rewrite.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: one, type: "struct<shape:geometry>"}
  - {name: many, type: list<geometry>}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert:
      rows:
        - [1, {shape: "POINT (1 2)"}, ["POINT (3 4)", null]]
        - [99, null, null]
        - [98, null, null]
    by: writer
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
