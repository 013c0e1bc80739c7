name: struct-field-not-equal
about: A filter with <> on a text field of a struct finds its rows.
columns:
  - {name: id, type: long}
  - {name: place, type: "struct<floor:int,city:string>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, {floor: 1, city: Oslo}], [2, {floor: 2, city: Pune}]]}
    by: writer
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - read: {where: {place.city: {ne: Pune}}}
