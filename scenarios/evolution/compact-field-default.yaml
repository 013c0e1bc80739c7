name: compact-field-default
about: A compaction stores the default of a field that was added to the older rows' struct.
columns:
  - {name: id, type: long}
  - {name: place, type: "struct<city:string>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {files: 2, rows: [[1, {city: Oslo}], [2, {city: Lima}]]}
  - upgrade: {to: 3}
  - add-column: {name: place.floor, type: int, default: 9}
    by: changer
  - require: {data-files: 2}
  - compact: {}
    by: compactor
