name: orc-partition-statistics
about: A table of ORC files gets partition statistics.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, properties: {write.format.default: orc}}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - require: {orc-data-files: 2}
  - upgrade: {to: 3}
  - compute-partition-stats: {}
    by: writer
