name: two_specs
about: On v2, with two data files under each of two partition specs.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, Pune]]}
  - repartition: {partition-by: [city]}
  - insert: {rows: [[21, Oslo], [22, Oslo], [23, Oslo], [24, Oslo], [25, Kyiv], [26, Kyiv]]}
