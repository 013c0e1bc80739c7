name: nanosecond-timestamps
about: Nanoseconds survive each writer, filters and a rewrite, before 1970 too.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: at, type: timestamp_ns}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert:
      rows:
        - [1, "2024-02-29T13:05:00.123456789"]
        - [2, "1969-12-31T23:59:59.999999999"]
        - [3, "2262-04-11T23:47:16.854775"]
        - [4, "1677-09-22T00:00:00.000000001"]
        - [99, null]
        - [98, null]
    by: writer
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {at: {gt: "2024-02-29T13:05:00.123456788"}}}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
