name: version-99-refused
about: Every engine refuses to read or write a table whose format version it does not know.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - delete: {where: {id: 1}}
  - require: {deletion-vectors: 1}
  - present: {format-version: 99}
  - read: {}
  - insert: {rows: [[21, Baku]]}
    by: writer
