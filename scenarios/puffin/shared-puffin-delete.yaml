name: shared-puffin-delete
about: Two deletion vectors share a Puffin file. Replacing one leaves the other in force.
tags: [quick]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - delete: {where: {id: {in: [1, 11]}}}
    by: earlier
  - require: {deletion-vectors: 2, shared-puffins: 1}
  - delete: {where: {id: 2}}
    by: writer
  - require: {deletion-vectors: 2}
  - read: {}
