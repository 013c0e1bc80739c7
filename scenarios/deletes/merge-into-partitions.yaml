name: merge-into-partitions
about: A merge whose key is not the partition column moves a row to another partition.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Oslo]]}
  - upgrade: {to: 3}
  - insert: {rows: [[3, Lima]]}
  - require: {data-files: 2}
  - merge: {key: [id], rows: [[1, Lima]]}
    by: writer
  - read: {}
