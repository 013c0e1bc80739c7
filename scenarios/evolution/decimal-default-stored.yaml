name: decimal-default-stored
about: A decimal column with a default is read from a file that stores it.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - upgrade: {to: 3}
  - add-column: {name: price, type: "decimal(9,2)", default: 12.50}
  - insert: {rows: [[3, Pune, 7.25]]}
  - require: {data-files: 2}
  - read: {}
