name: cached-reader
about: A reader that loaded the table on v2 gives either the rows of then or those of now, and never a mix.
tags: [caching]
caching: default
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - read: {}
  - upgrade: {to: 3}
  - delete: {where: {id: 2}}
  - require: {deletion-vectors: 1}
  - read: {}
