name: update-moves-partition
about: An update moves a row to another partition, away from a file that has deletes.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Oslo], [3, Oslo], [4, Lima]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - update: {set: {city: Lima}, where: {id: 2}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {where: {city: Lima}}
  - read: {}
