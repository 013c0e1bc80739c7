name: list-field-renamed
about: A field of the struct in a list is renamed.
columns:
  - {name: id, type: long}
  - {name: stops, type: "list<struct<city:string,minutes:int>>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, [{city: Oslo, minutes: 5}]]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - rename-column: {name: stops.element.city, to: town}
    by: changer
  - read: {}
