name: whole-second-nanoseconds
about: A filter finds a nanosecond timestamp that has no fraction of a second.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: at, type: timestamp_ns}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, "2024-01-01T00:00:00"]]}
    by: writer
  - require: {data-files: 1}
  - read: {where: {at: "2024-01-01T00:00:00"}}
