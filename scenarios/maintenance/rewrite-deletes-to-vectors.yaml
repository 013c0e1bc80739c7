name: rewrite-deletes-to-vectors
about: Rewriting v2 position deletes on a v3 table turns them into deletion vectors.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - delete: {where: {id: {in: [1, 11]}}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - rewrite-deletes: {}
    by: maintainer
  - require: {deletion-vectors: 2}
  - read: {}
