name: equality-on-v3
about: An equality delete on v3 removes earlier rows with its key, a null key too, and no later ones.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - delete: {where: {id: 4}}
  - equality-delete: {key: [city], rows: [[Oslo], [null]]}
    by: deleter
  - require: {equality-deletes: 1}
  - insert: {rows: [[21, Oslo]]}
  - read: {lineage: true}
  - read: {columns: [id]}
