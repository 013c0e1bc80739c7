name: several-position-files
about: A deletion vector takes in the deletes of two v2 delete files from two engines.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - delete: {where: {id: 2}}
    by: earlier
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: 3}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {}
