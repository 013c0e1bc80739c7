name: partition-by-the-word-null
about: The text "null" has another partition than a null.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, "null"], [2, null]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {}
