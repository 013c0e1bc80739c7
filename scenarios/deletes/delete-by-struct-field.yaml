name: delete-by-struct-field
about: A delete can choose its rows by a field of a struct.
columns:
  - {name: id, type: long}
  - {name: place, type: "struct<city:string,floor:int>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, {city: Oslo, floor: 4}], [2, {city: Lima, floor: 9}]]}
  - require: {data-files: 1}
  - delete: {where: {place.city: {in: [Oslo, Pune]}}}
    by: writer
  - upgrade: {to: 3}
  - read: {}
