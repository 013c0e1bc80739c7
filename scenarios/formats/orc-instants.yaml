name: orc-instants
about: An ORC file's timestamps with a zone are read alike before and after the upgrade.
columns:
  - {name: id, type: long}
  - {name: at, type: timestamptz}
steps:
  - create: {format-version: 2, mode: merge-on-read, properties: {write.format.default: orc}}
  - insert: {rows: [[1, "2024-02-29T13:05:00.000001Z"]]}
  - require: {orc-data-files: 1}
  - upgrade: {to: 3}
  - read: {}
