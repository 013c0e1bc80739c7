name: unknown-values
about: A column of the unknown type reads as null, and is stored in no file.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: later, type: unknown}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert:
      rows:
        - [1, null]
        - [99, null]
        - [98, null]
    by: writer
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
