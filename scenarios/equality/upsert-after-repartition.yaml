name: upsert-after-repartition
about: An upsert replaces a row that was written under the earlier partitioning.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - upgrade: {to: 3}
  - repartition: {partition-by: ["bucket(2, id)"]}
  - insert: {rows: [[3, Pune]]}
  - require: {data-files: 2}
  - merge: {key: [id], rows: [[1, Baku]]}
    by: writer
