name: filter-renamed-field
about: A filter finds the older rows by a field of a struct that has been renamed and widened.
columns:
  - {name: id, type: long}
  - {name: place, type: "struct<city:string,floor:int>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, {city: Oslo, floor: 4}]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - rename-column: {name: place.floor, to: level}
  - widen-column: {name: place.level, to: long}
  - read: {where: {place.level: 4}}
