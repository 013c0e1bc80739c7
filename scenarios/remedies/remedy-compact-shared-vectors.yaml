name: remedy-compact-shared-vectors
about: Compaction leaves no shared Puffin file for a later delete to disturb.
remedy:
  for: [sibling-vector]
  role: writer
  advice: Compact the table after each of the other engines' deletes, before this engine changes rows.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - delete: {where: {id: {in: [1, 11]}}}
  - require: {deletion-vectors: 2, shared-puffins: 1}
  - compact: {}
  - delete: {where: {id: 2}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {}
