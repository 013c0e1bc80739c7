name: time-values
about: Times of day survive each writer, the upgrade and a filter.
columns:
  - {name: id, type: long}
  - {name: at, type: time}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, "00:00:00"], [2, "23:59:59.999999"], [3, null], [4, "12:00:00"]]}
    by: writer
  - upgrade: {to: 3}
  - delete: {where: {id: 4}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {at: {gt: "12:00:00"}}}
