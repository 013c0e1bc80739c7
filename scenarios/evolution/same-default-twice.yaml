name: same-default-twice
about: Setting the default that a column has already changes nothing.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: share, type: float}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, 0.5]]}
  - require: {data-files: 1}
  - set-default: {name: share, default: 1e-45}
  - set-default: {name: share, default: 1e-45}
    by: changer
