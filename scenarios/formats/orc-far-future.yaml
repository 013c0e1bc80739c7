name: orc-far-future
about: An ORC file keeps a timestamp that nanoseconds since 1970 cannot count.
columns:
  - {name: id, type: long}
  - {name: at, type: timestamp}
steps:
  - create: {format-version: 2, mode: merge-on-read, properties: {write.format.default: orc}}
  - insert: {rows: [[1, "9999-12-31T23:59:59.999999"]]}
  - require: {orc-data-files: 1}
  - upgrade: {to: 3}
  - read: {}
