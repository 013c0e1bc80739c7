name: remedy-compact-before-rewrite
about: Compaction leaves no delete for a copy-on-write delete to overlook.
remedy:
  for: [rewrite-ignores-deletes]
  role: writer
  advice: Compact the table after each merge-on-read change, before this engine rewrites a file.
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
  - compact: {}
  - set-properties: {write.delete.mode: copy-on-write, write.update.mode: copy-on-write, write.merge.mode: copy-on-write}
  - delete: {where: {id: 2}}
    by: writer
  - read: {}
