name: rewrite-against-equality
about: A row that an equality delete removes while a copy-on-write delete rewrites its file stays removed.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: copy-on-write}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null]]}
  - upgrade: {to: 3}
  - insert: {rows: [[11, Pune]]}
  - require: {data-files: 2}
  - race:
      hold: {delete: {where: {id: 1}}, by: held}
      meanwhile:
        - equality-delete: {key: [id], rows: [[2]]}
  - read: {}
