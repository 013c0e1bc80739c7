name: delete-among-nulls
about: A delete finds its row in a file where half of the values in its column are null.
columns:
  - {name: id, type: long}
  - {name: floor, type: int}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, null], [2, 5]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - delete: {where: {floor: 5}}
    by: writer
