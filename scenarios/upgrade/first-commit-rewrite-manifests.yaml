name: first-commit-rewrite-manifests
about: Each engine makes the first v3 commit by rewriting the v2 manifests.
tags: [lineage]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - rewrite-manifests: {}
    by: first
  - insert: {rows: [[21, Baku]]}
  - read: {lineage: true}
