name: equality-partitioned
about: An equality delete applies in its own partition only, though the key repeats in another.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Oslo], [3, Oslo], [1, Lima]]}
  - equality-delete: {key: [id], rows: [[1]], partition: {city: Oslo}}
  - require: {equality-deletes: 1}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: 2}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {}
