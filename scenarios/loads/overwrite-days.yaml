name: overwrite-days
about: A dynamic overwrite replaces the one day that it has rows for.
columns:
  - {name: id, type: long}
  - {name: day, type: date}
partition-by: ["day(day)"]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 2024-02-28], [2, 2024-02-29]]}
  - overwrite: {dynamic: true, rows: [[3, 2024-02-29]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {}
