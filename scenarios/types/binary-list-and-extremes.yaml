name: binary-list-and-extremes
about: A list of binary values finds its rows, and a binary column has a least and a greatest value.
columns:
  - {name: id, type: long}
  - {name: tag, type: binary}
  - {name: code, type: "fixed[2]"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, a1a1, 0001], [2, 00, 7f7f]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - read: {where: {tag: {in: [a1a1, ffff]}}}
  - read: {min-max: true, columns: [code]}
