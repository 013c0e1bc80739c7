name: update-after-first-partitioning
about: An update moves a row from a file that has no partition into one.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
  - {name: floor, type: int}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo, 4], [2, Lima, 9]]}
  - require: {data-files: 1}
  - repartition: {partition-by: [city]}
  - update: {set: {floor: 5}, where: {city: Oslo}}
    by: writer
