name: update-field-default
about: An update keeps the default of a struct's field in an older row.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: place, type: "struct<city:string>"}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, {city: Oslo}]]}
  - require: {data-files: 1}
  - add-column: {name: place.floor, type: int, default: 9}
    by: changer
  - update: {set: {id: 2}, where: {id: 1}}
    by: writer
