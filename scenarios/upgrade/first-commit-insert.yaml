name: first-commit-insert
about: Each engine makes the first v3 commit with an insert, and the next commit still gets row ids of its own.
tags: [quick, lineage]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null]]}
  - upgrade: {to: 3}
  - insert: {rows: [[4, Pune]]}
    by: first
  - insert: {rows: [[5, Baku]]}
  - require: {data-files: 3}
  - read: {lineage: true}
