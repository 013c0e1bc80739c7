name: unknown-in-list-of-structs
about: A list can have several structs with a field of the unknown type.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: stops, type: "list<struct<k:int,later:unknown>>"}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, [{k: 1, later: null}, {k: 2, later: null}]]]}
    by: writer
  - require: {data-files: 1}
  - read: {}
