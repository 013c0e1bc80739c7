name: orc-partition-before-1970
about: An ORC file keeps a timestamp of the last second of 1969 in its partition.
columns:
  - {name: id, type: long}
  - {name: at, type: timestamp}
partition-by: ["month(at)"]
steps:
  - create: {format-version: 2, mode: merge-on-read, properties: {write.format.default: orc}}
  - upgrade: {to: 3}
  - insert: {rows: [[1, "1969-12-31T23:59:59.5"]]}
    by: writer
  - require: {orc-data-files: 1}
