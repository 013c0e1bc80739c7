name: remedy-compact-before-expiry
about: Compaction leaves no live deletion vector for expiry to remove.
remedy:
  for: [expiry-loses-puffin]
  role: cleaner
  advice: Compact the table, with no delete in between, before this engine expires snapshots.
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
  - delete: {where: {id: 2}}
  - compact: {}
  - expire-snapshots: {}
    by: cleaner
  - read: {}
