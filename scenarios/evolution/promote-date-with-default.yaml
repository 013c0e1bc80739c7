name: promote-date-with-default
about: A date column that has a default is promoted to a timestamp.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, Oslo]]}
  - require: {data-files: 1}
  - add-column: {name: seen, type: date, default: 2024-02-29}
  - widen-column: {name: seen, to: timestamp}
    by: changer
