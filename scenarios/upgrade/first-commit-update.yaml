name: first-commit-update
about: Each engine makes the first v3 commit with an update, and the next commit still gets row ids of its own.
tags: [lineage]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - update: {set: {city: Baku}, where: {id: 2}}
    by: first
  - require: {deletion-vectors: 1}
  - insert: {rows: [[21, Baku]]}
  - read: {lineage: true}
