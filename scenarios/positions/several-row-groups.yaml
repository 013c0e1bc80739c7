name: several-row-groups
about: A delete or filter that skips row groups still counts positions from the start of the file.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read, properties: {write.parquet.row-group-size-bytes: 1024}}
  - insert: {generate: {count: 3000, from: 1}}
  - require: {row-groups: 3}
  - delete: {where: {id: 1500}}
  - upgrade: {to: 3}
  - insert: {rows: [[9001, Baku]]}
  - delete: {where: {id: {in: [2900, 2950]}}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {where: {id: {ge: 2890}}, lineage: true}
  - read: {}
