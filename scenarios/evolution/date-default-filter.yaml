name: date-default-filter
about: A filter on a date, timestamp or time column with a default finds the rows from before the column existed.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - upgrade: {to: 3}
  - add-column: {name: day, type: date, default: 2024-02-29}
  - add-column: {name: at, type: timestamp, default: "2024-02-29T13:05:00"}
  - add-column: {name: instant, type: timestamptz, default: "2024-02-29T13:05:00Z"}
  - require: {data-files: 1}
  - read: {where: {day: 2024-02-29, at: "2024-02-29T13:05:00", instant: "2024-02-29T13:05:00Z"}}
  - add-column: {name: opens, type: time, default: "13:05:00"}
  - read: {where: {opens: "13:05:00"}}
