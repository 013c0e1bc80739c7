name: upgraded
about: On v3 with no commit since, so that no row has its id.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2}
  - insert: {rows: [[1, Aberdeen], [2, Bergamo], [3, Cordoba]]}
  - upgrade: {to: 3}
