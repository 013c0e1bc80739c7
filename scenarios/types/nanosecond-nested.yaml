name: nanosecond-nested
about: Nanoseconds inside a struct and a list survive each writer and a rewrite.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: one, type: "struct<at:timestamp_ns>"}
  - {name: many, type: list<timestamp_ns>}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert:
      rows:
        - [1, {at: "2024-02-29T13:05:00.123456789"}, ["1969-12-31T23:59:59.999999999", null]]
        - [99, null, null]
        - [98, null, null]
    by: writer
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
