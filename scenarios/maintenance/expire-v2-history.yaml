name: expire-v2-history
about: Expiring the snapshots from before the upgrade keeps the v2 delete files that still apply.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - delete: {where: {id: 1}}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - expire-snapshots: {}
    by: cleaner
  - require: {position-deletes: 1}
  - read: {lineage: true}
