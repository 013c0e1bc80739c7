name: orc-fixed
about: An ORC file keeps fixed-length bytes.
columns:
  - {name: id, type: long}
  - {name: code, type: "fixed[3]"}
steps:
  - create: {format-version: 2, mode: merge-on-read, properties: {write.format.default: orc}}
  - insert: {rows: [[1, ff00ff]]}
  - require: {orc-data-files: 1}
  - upgrade: {to: 3}
  - read: {}
