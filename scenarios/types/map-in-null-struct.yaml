name: map-in-null-struct
about: An update carries over a struct that holds a map, in a row where that struct is null.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
  - {name: extra, type: "struct<note:string,counts:map<string,int>>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo, null], [2, Lima, {note: a, counts: {x: 1}}]]}
  - upgrade: {to: 3}
  - insert: {rows: [[3, Pune, null]]}
  - require: {data-files: 2}
  - update: {set: {city: Baku}, where: {id: 1}}
    by: writer
  - read: {}
