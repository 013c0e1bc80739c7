name: deletes-survive-upgrade
about: A row deleted on v2 stays deleted when another engine puts a deletion vector on its file.
tags: [quick]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
    by: earlier
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
    by: upgrader
  - delete: {where: {id: 2}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {}
