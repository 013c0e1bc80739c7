name: nanosecond-instants
about: Zoned nanosecond timestamps survive each writer, filters and a rewrite.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: at, type: timestamptz_ns}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert:
      rows:
        - [1, "2024-02-29T13:05:00.123456789+01:00"]
        - [2, "1969-12-31T23:59:59.999999999Z"]
        - [99, null]
        - [98, null]
    by: writer
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {at: {lt: "1970-01-01T00:00:00Z"}}}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
