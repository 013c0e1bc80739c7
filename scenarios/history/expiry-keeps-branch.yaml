name: expiry-keeps-branch
about: Expiring snapshots keeps the deletion vector that only a branch still uses.
tags: [maintenance]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - delete: {where: {id: 1}}
  - require: {deletion-vectors: 1}
  - branch: {name: audit}
  - delete: {where: {id: 2}}
  - insert: {rows: [[21, Baku]]}
  - expire-snapshots: {}
    by: cleaner
  - read: {at: audit}
  - read: {}
