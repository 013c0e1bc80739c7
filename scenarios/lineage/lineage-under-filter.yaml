name: lineage-under-filter
about: A row has the same id under a filter as without one, whether the id is stored or inherited.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - update: {set: {city: Baku}, where: {id: 12}}
  - delete: {where: {id: 11}}
  - require: {deletion-vectors: 1}
  - read: {lineage: true}
  - read: {where: {id: {ge: 12}}, lineage: true}
  - read: {columns: [_row_id], where: {city: Kyiv}}
  - read: {where: {_row_id: {ge: 3}}, lineage: true}
