name: lineage-through-manifest-rewrite
about: Row ids do not change when the manifests are rewritten.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - upgrade: {to: 3}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - require: {data-files: 2}
  - rewrite-manifests: {}
    by: maintainer
  - read: {lineage: true}
