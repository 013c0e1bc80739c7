name: partition-by-whole-decimal
about: A decimal with no fraction is a partition value, whose scale a manifest may leave out.
columns:
  - {name: id, type: long}
  - {name: amount, type: "decimal(18,0)"}
partition-by: [amount]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, -1], [2, 25]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {}
