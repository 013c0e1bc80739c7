name: rename-column-with-property
about: A column that a table property names can be renamed.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, properties: {write.metadata.metrics.column.city: full}}
  - insert: {rows: [[1, Oslo]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - rename-column: {name: city, to: town}
    by: changer
  - read: {}
