name: large-file
about: Positions beyond 131,072, and beyond one bitmap container, are deleted and read rightly.
tags: [slow]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {generate: {count: 140000, from: 1}}
  - delete: {where: {id: 70000}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - insert: {rows: [[200001, Baku]]}
  - delete: {where: {id: {in: [5, 131073, 139999]}}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {where: {id: {ge: 131000, le: 131100}}, lineage: true}
  - read: {where: {id: {ge: 139990}}}
