name: small-decimal-default
about: A table takes rows once a decimal has a default of less than a millionth.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - add-column: {name: rate, type: "decimal(38,10)", default: 0}
  - insert: {rows: [[1, Oslo, 0.5]]}
    by: writer
  - require: {data-files: 1}
