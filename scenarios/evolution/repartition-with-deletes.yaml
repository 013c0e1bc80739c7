name: repartition-with-deletes
about: Files of the old and the new partition spec each get a deletion vector under their own spec.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - repartition: {partition-by: [city]}
    by: changer
  - insert: {rows: [[21, Lima], [22, Lima], [23, Pune]]}
  - delete: {where: {id: {in: [2, 21]}}}
    by: writer
  - require: {deletion-vectors: 2}
  - read: {}
  - read: {where: {city: Lima}}
