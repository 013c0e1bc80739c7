name: first-commit-compact
about: Each engine makes the first v3 commit by compacting files that have v2 deletes.
tags: [lineage]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - compact: {}
    by: first
  - insert: {rows: [[21, Baku]]}
  - read: {lineage: true}
