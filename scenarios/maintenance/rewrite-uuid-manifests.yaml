name: rewrite-uuid-manifests
about: The manifests of a table with uuid partitions can be rewritten.
columns:
  - {name: id, type: long}
  - {name: key, type: uuid}
partition-by: [key]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 00000000-0000-4000-8000-000000000001]]}
  - insert: {rows: [[2, 00000000-0000-4000-8000-000000000002]]}
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - rewrite-manifests: {}
    by: rewriter
