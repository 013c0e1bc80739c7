name: unpartition-with-deletes
about: Partitioned files keep their v2 deletes after the table stops being partitioned.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Oslo], [3, Oslo], [4, Lima]]}
  - delete: {where: {id: 1}}
  - require: {position-deletes: 1}
  - repartition: {partition-by: []}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Oslo], [22, Lima]]}
  - delete: {where: {id: {in: [2, 21]}}}
    by: writer
  - require: {deletion-vectors: 2}
  - read: {}
  - compact: {}
    by: maintainer
  - read: {}
