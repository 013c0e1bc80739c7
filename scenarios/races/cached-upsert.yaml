name: cached-upsert
about: A long-lived writer that upserted on v2 upserts again after another engine has upgraded the table.
tags: [caching]
caching: default
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - merge: {key: [id], rows: [[1, Baku], [5, Doha]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - merge: {key: [id], rows: [[2, Riga], [6, Rome]]}
    by: writer
  - read: {}
