name: fixed-values
about: Fixed-length bytes survive each writer, filters and a rewrite.
columns:
  - {name: id, type: long}
  - {name: code, type: "fixed[3]"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert:
      rows:
        - [1, "000000"]
        - [2, ff00ff]
        - [99, null]
        - [98, null]
    by: writer
  - upgrade: {to: 3}
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {code: ff00ff}}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
