name: write-default
about: An insert that leaves a column out stores its write default, while old rows keep the initial one.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - add-column: {name: score, type: int, default: 7}
  - set-default: {name: score, default: 9}
    by: changer
  - insert: {columns: [id, city], rows: [[5, Riga]]}
    by: writer
  - require: {data-files: 3}
  - read: {}
