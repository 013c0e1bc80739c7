name: partition-by-time-bucket
about: A time has the same bucket for every engine.
columns:
  - {name: id, type: long}
  - {name: at, type: time}
partition-by: ["bucket(2, at)"]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, "13:05:00.5"], [2, "00:00:00"]]}
    by: writer
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - read: {where: {at: "13:05:00.5"}}
