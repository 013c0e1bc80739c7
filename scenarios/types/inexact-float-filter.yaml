name: inexact-float-filter
about: A filter and a delete find a float that is not the same number as a double.
columns:
  - {name: id, type: long}
  - {name: share, type: float}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 0.1]]}
  - require: {data-files: 1}
  - read: {where: {share: 0.1}}
  - delete: {where: {share: 0.1}}
    by: writer
