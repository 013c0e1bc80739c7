name: delete-by-uuid
about: A delete finds its uuid in a file with uuids on both sides of the sign bit.
columns:
  - {name: id, type: long}
  - {name: key, type: uuid}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - upgrade: {to: 3}
  - insert:
      rows:
        - [1, 00000000-0000-0000-0000-000000000001]
        - [2, ffffffff-ffff-4fff-bfff-fffffffffffe]
        - [3, 7fffffff-0000-4000-8000-000000000000]
  - require: {data-files: 1}
  - delete: {where: {key: ffffffff-ffff-4fff-bfff-fffffffffffe}}
    by: writer
  - read: {}
