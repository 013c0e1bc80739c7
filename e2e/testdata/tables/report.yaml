name: report
about: On v2, for a job to replace.
columns:
  - {name: city, type: string}
  - {name: total, type: long}
steps:
  - create: {format-version: 2}
  - insert: {rows: [[Aberdeen, 1]]}
