name: encryption-keys-present
about: A table whose metadata lists an encryption key, but whose files are plain, can be read and written.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - delete: {where: {id: 1}}
  - require: {deletion-vectors: 1}
  - present: {encryption-keys: true}
  - read: {}
  - insert: {rows: [[21, Baku]]}
    by: writer
