name: compact-after-repartition
about: A compaction sorts the rows of an older file into the new partitions.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - insert: {rows: [[3, Oslo], [4, Lima]]}
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - repartition: {partition-by: [city]}
  - compact: {}
    by: compactor
  - read: {}
