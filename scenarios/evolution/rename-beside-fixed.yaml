name: rename-beside-fixed
about: A change to one column leaves the type of a fixed column as it is.
columns:
  - {name: id, type: long}
  - {name: code, type: "fixed[3]"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, "a1a1a1"]]}
  - upgrade: {to: 3}
  - rename-column: {name: id, to: n}
    by: writer
  - require: {data-files: 1}
  - read: {}
