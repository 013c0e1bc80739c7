name: partition-by-nanosecond-hours
about: A nanosecond timestamp has the same hour for every engine.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: at, type: timestamp_ns}
partition-by: ["hour(at)"]
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, "2024-02-29T13:05:00.000000001"]]}
    by: writer
  - require: {data-files: 1}
  - read: {where: {at: {gt: "2024-02-29T13:00:00"}}}
