name: shortcuts-agree
about: A pruning filter, a filter on an unselected column and null tests all respect deletes of both kinds.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - delete: {where: {id: {in: [3, 11]}}}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: {in: [12, 14]}}}
    by: writer
  - require: {deletion-vectors: 1, position-deletes: 1}
  - read: {where: {id: {gt: 10}}}
  - read: {columns: [id], where: {city: Lima}}
  - read: {where: {city: null}}
  - read: {columns: [city], where: {city: {not-null: true}}}
