name: added-struct-with-unknown
about: An older row reads null for a new struct that has a field of the unknown type.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, Oslo]]}
  - require: {data-files: 1}
  - add-column: {name: place, type: "struct<floor:int,later:unknown>"}
  - read: {}
