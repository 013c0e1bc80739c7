name: compact-after-repartition
about: A compaction sorts the rows of an older file into the new partitions.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {generate: {count: 24, from: 1}, files: 2}
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - repartition: {partition-by: ["bucket(2, id)"]}
  - compact: {}
    by: compactor
  - read: {}
