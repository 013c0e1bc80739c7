name: orc-null-struct
about: The fields of a null struct count as null in the statistics of an ORC file.
columns:
  - {name: id, type: long}
  - {name: place, type: "struct<city:string,floor:int>"}
steps:
  - create: {format-version: 2, mode: merge-on-read, properties: {write.format.default: orc}}
  - upgrade: {to: 3}
  - insert: {rows: [[1, {city: Oslo, floor: 4}], [2, null]]}
    by: writer
  - require: {orc-data-files: 1}
  - read: {where: {place.floor: null}}
