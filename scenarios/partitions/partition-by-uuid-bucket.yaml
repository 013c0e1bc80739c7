name: partition-by-uuid-bucket
about: Writers and readers agree on the bucket of a uuid.
columns:
  - {name: id, type: long}
  - {name: key, type: uuid}
partition-by: ["bucket(16, key)"]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, ffffffff-ffff-4fff-bfff-fffffffffffe]]}
    by: writer
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - read: {where: {key: ffffffff-ffff-4fff-bfff-fffffffffffe}}
