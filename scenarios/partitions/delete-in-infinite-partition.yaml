name: delete-in-infinite-partition
about: A delete of one row applies in the partition of infinity.
columns:
  - {name: id, type: long}
  - {name: level, type: double}
partition-by: [level]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, -Infinity], [2, -Infinity]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - delete: {where: {id: 1}}
    by: writer
