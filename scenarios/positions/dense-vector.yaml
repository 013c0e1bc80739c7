name: dense-vector
about: A long run of deleted rows, which a bitmap stores in another form, is written and read rightly.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {generate: {count: 6000, from: 1}}
  - upgrade: {to: 3}
  - insert: {rows: [[9001, Baku]]}
  - delete: {where: {id: {gt: 10, le: 5990}}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {}
