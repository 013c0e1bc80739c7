name: struct-field-filter
about: Filters on a struct and its field find their rows, also if half the structs are null or the struct is not selected.
columns:
  - {name: id, type: long}
  - {name: place, type: "struct<city:string,floor:int>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, {city: Oslo, floor: 4}], [2, null]]}
  - insert: {rows: [[3, {city: Lima, floor: 9}]]}
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {where: {place.floor: 9}}
  - read: {where: {place.floor: 4}}
  - read: {where: {place.floor: 9}, columns: [id]}
  - read: {where: {place: null}}
