name: compaction-against-delete
about: A delete lands while a compaction of its file is in flight, and the row stays deleted.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - delete: {where: {id: 1}}
  - require: {deletion-vectors: 1}
  - race:
      hold: {compact: {}, by: held}
      meanwhile:
        - {delete: {where: {id: 2}}, by: other}
  - read: {}
