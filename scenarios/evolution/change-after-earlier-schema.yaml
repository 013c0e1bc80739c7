name: change-after-earlier-schema
about: The schema can change again after a dropped column has taken it back to an earlier one.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - add-column: {name: floor, type: int}
  - drop-column: {name: floor}
  - add-column: {name: door, type: string}
    by: changer
