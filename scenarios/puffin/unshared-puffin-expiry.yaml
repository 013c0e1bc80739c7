name: unshared-puffin-expiry
about: Expiring snapshots keeps live deletion vectors that each have a Puffin file of their own.
tags: [maintenance]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - delete: {where: {id: 1}}
  - delete: {where: {id: 11}}
  - delete: {where: {id: 2}}
  - insert: {rows: [[21, Baku]]}
  - expire-snapshots: {}
    by: cleaner
  - require: {deletion-vectors: 2}
  - read: {}
