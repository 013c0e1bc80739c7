name: variant-added-after-upgrade
about: Each engine adds a variant column to an upgraded table, whose old rows read it as null.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - add-column: {name: doc, type: variant}
    by: changer
  - insert: {rows: [[21, Baku, {a: 1}]]}
  - delete: {where: {id: 2}}
  - require: {deletion-vectors: 1}
  - read: {}
