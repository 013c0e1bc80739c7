name: time-travel
about: Snapshots from before and after the upgrade each read as they were, and old rows have no id there.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - mark: {name: before}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: 2}}
    by: writer
  - require: {deletion-vectors: 1}
  - mark: {name: after}
  - delete: {where: {id: 3}}
  - read: {at: before}
  - read: {at: after}
  - read: {at: before, lineage: true}
