name: partitioned-deletes
about: Deletion vectors apply within the partition of their data file, the null partition included.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Oslo], [3, Oslo], [4, null], [5, null], [6, null], [7, a/b c=d], [8, a/b c=d]]}
  - delete: {where: {id: {in: [1, 4]}}}
    by: earlier
  - require: {position-deletes: 1}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - delete: {where: {id: {in: [2, 5, 7]}}}
    by: writer
  - require: {deletion-vectors: 3}
  - read: {}
  - read: {where: {city: null}}
