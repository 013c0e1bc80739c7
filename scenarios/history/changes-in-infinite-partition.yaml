name: changes-in-infinite-partition
about: The changelog gives a row of the partition of infinity as it was.
columns:
  - {name: id, type: long}
  - {name: level, type: double}
partition-by: [level]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 1.5]]}
  - mark: {name: before}
  - upgrade: {to: 3}
  - insert: {rows: [[2, Infinity]]}
  - require: {data-files: 2}
  - read: {of: changes, since: before}
