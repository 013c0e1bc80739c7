name: cached-writer
about: A writer that loaded the table on v2 deletes from it after another engine has upgraded it.
tags: [caching]
caching: default
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[21, Baku]]}
    by: writer
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
    by: upgrader
  - delete: {where: {id: 2}}
    by: writer
  - insert: {rows: [[22, Riga]]}
    by: writer
  - require: {data-files: 2}
