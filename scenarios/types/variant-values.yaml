name: variant-values
about: Variant objects, arrays and scalars survive each writer and a rewrite.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: doc, type: variant}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert:
      rows:
        - [1, {a: 1}]
        - [2, {b: [true, null, "x"], c: {d: -1.5}}]
        - [3, text]
        - [4, 9007199254740993]
        - [5, []]
        - [99, null]
        - [98, null]
    by: writer
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {doc: {not-null: true}}}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
