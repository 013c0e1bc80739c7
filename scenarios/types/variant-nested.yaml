name: variant-nested
about: Variants inside a struct, a list and a map survive each writer and a rewrite.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: one, type: "struct<doc:variant>"}
  - {name: many, type: list<variant>}
  - {name: named, type: "map<string,variant>"}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert:
      rows:
        - [1, {doc: {a: 1}}, [{a: 1}, 2], {k: {b: x}}]
        - [2, {doc: null}, [], {}]
        - [99, null, null, null]
        - [98, null, null, null]
    by: writer
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
