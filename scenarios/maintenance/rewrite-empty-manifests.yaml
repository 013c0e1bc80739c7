name: rewrite-empty-manifests
about: Manifests can be rewritten once none of them has a live file.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo]]}
  - insert: {rows: [[2, Lima]]}
  - require: {data-files: 2}
  - truncate: {}
  - rewrite-manifests: {}
    by: rewriter
