name: defaults-of-many-types
about: Old rows read the default of a string, decimal, date and timestamp column exactly.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - add-column: {name: note, type: string, default: "it's"}
    by: changer
  - add-column: {name: price, type: "decimal(9,2)", default: 12.50}
    by: changer
  - add-column: {name: since, type: date, default: 1969-12-31}
    by: changer
  - add-column: {name: seen, type: timestamptz, default: "2024-02-29T13:05:00.000001Z"}
    by: changer
  - require: {data-files: 1}
  - read: {}
