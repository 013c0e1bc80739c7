name: drop-time-column
about: Files still store a time column that was dropped, and lack a struct that was added.
columns:
  - {name: id, type: long}
  - {name: opens, type: time}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, "13:05:00.500000"], [2, null]]}
  - require: {data-files: 1}
  - drop-column: {name: opens}
  - add-column: {name: place, type: "struct<city:string>"}
  - upgrade: {to: 3}
  - read: {}
