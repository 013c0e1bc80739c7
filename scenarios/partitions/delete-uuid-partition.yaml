name: delete-uuid-partition
about: A delete finds a uuid partition that another engine wrote, on either side of the sign bit.
columns:
  - {name: id, type: long}
  - {name: key, type: uuid}
partition-by: [key]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 00000000-0000-0000-0000-000000000000], [2, ffffffff-ffff-ffff-ffff-ffffffffffff]]}
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - delete: {where: {key: 00000000-0000-0000-0000-000000000000}}
    by: writer
