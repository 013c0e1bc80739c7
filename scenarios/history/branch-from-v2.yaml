name: branch-from-v2
about: A branch made on v2 takes its first v3 commit after main has moved on.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - branch: {name: audit}
    by: brancher
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: 2}, branch: audit}
    by: writer
  - read: {at: audit}
  - read: {}
