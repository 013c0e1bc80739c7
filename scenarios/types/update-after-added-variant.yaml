name: update-after-added-variant
about: A row can be changed before any commit has used a new variant column.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - add-column: {name: doc, type: variant}
  - update: {set: {city: Pune}, where: {id: 1}}
    by: writer
