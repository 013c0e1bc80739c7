name: downgrade-refused
about: No engine may take a v3 table back to v2.
tags: [quick]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - delete: {where: {id: 1}}
  - require: {deletion-vectors: 1}
  - upgrade: {to: 2}
    by: downgrader
