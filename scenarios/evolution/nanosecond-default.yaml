name: nanosecond-default
about: Old rows read the default of a nanosecond timestamp column exactly.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - add-column: {name: seen, type: timestamp_ns, default: "2024-02-29T13:05:00.000000001"}
  - require: {data-files: 1}
  - read: {}
