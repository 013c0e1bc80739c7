name: default-filter
about: A filter on a column with a default finds the rows from before the column existed.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - upgrade: {to: 3}
  - add-column: {name: score, type: int, default: 7}
  - insert: {rows: [[4, Pune, 7]]}
  - require: {data-files: 2}
  - read: {where: {score: 7}}
  - read: {where: {score: null}}
  - read: {where: {score: {ne: 7}}}
