name: equality-dropped-key
about: An equality delete still applies after its key column is dropped.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - equality-delete: {key: [city], rows: [[Oslo]]}
  - require: {equality-deletes: 1}
  - upgrade: {to: 3}
  - drop-column: {name: city}
  - read: {}
