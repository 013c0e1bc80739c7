name: delete-from-other-writer
about: On v2, a row is deleted from a file that another engine wrote.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null]]}
    by: earlier
  - require: {data-files: 1}
  - delete: {where: {id: 1}}
    by: writer
