name: promote-long-decimal
about: A filter finds the old rows of a decimal that no longer fits in a long.
columns:
  - {name: id, type: long}
  - {name: x, type: "decimal(18,0)"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 999999999999999999]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - widen-column: {name: x, to: "decimal(19,0)"}
  - read: {where: {x: 999999999999999999}}
