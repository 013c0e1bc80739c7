name: widen-columns
about: Files with narrow values are read, filtered and deleted from after their columns are widened.
columns:
  - {name: id, type: int}
  - {name: ratio, type: float}
  - {name: price, type: "decimal(4,2)"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 0.1, 1.25], [2, 2.5, 99.99], [3, null, null]]}
  - delete: {where: {id: 3}}
  - upgrade: {to: 3}
  - widen-column: {name: id, to: long}
    by: changer
  - widen-column: {name: ratio, to: double}
    by: changer
  - widen-column: {name: price, to: "decimal(20,2)"}
    by: changer
  - insert: {rows: [[5000000000, 0.1, 123456789012345678.90]]}
  - delete: {where: {id: 2}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {id: {lt: 5}}}
