name: truncate-null-decimal
about: A table is read with a null in the truncate partition of a decimal.
columns:
  - {name: id, type: long}
  - {name: price, type: "decimal(38,10)"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - repartition: {partition-by: ["truncate(2, price)"]}
  - insert: {rows: [[1, null]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - read: {}
