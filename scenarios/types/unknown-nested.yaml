name: unknown-nested
about: A field of the unknown type inside a struct reads as null.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: one, type: "struct<k:int,later:unknown>"}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert:
      rows:
        - [1, {k: 1}]
        - [99, null]
        - [98, null]
    by: writer
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
