name: drop-replaced-partition-source
about: Live files lie under a partitioning that another has replaced, and whose source column is then dropped.
columns:
  - {name: id, type: long}
  - {name: region, type: string}
  - {name: floor, type: int}
partition-by: [region]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, north, 4]]}
  - upgrade: {to: 3}
  - repartition: {partition-by: ["bucket(2, floor)"]}
  - insert: {rows: [[2, south, 9]]}
  - require: {data-files: 2}
  - drop-column: {name: region}
    by: changer
  - read: {where: {id: 3}}
