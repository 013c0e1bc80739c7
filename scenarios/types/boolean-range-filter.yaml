name: boolean-range-filter
about: False is less than true.
columns:
  - {name: id, type: long}
  - {name: flag, type: boolean}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, false], [2, true]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - read: {where: {flag: {gt: false}}}
