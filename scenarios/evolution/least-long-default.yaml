name: least-long-default
about: A change of the schema keeps a default near the least long.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, Oslo]]}
  - require: {data-files: 1}
  - set-default: {name: id, default: -9223372036854775807}
  - add-column: {name: floor, type: int}
    by: changer
