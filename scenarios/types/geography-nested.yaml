name: geography-nested
about: A geography inside a struct survives each writer and a rewrite.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: one, type: "struct<shape:geography>"}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert:
      rows:
        - [1, {shape: "POINT (1 2)"}]
        - [99, null]
        - [98, null]
    by: writer
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
