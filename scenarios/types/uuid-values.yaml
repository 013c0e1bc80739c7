name: uuid-values
about: Uuids on both sides of the sign bit survive each writer, filters and a rewrite.
columns:
  - {name: id, type: long}
  - {name: key, type: uuid}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert:
      rows:
        - [1, 00000000-0000-0000-0000-000000000001]
        - [2, ffffffff-ffff-4fff-bfff-fffffffffffe]
        - [3, 7fffffff-0000-4000-8000-000000000000]
        - [99, null]
        - [98, null]
    by: writer
  - upgrade: {to: 3}
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {key: ffffffff-ffff-4fff-bfff-fffffffffffe}}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
