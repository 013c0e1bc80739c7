name: map-field-dropped
about: A field is dropped from the struct in a map.
columns:
  - {name: id, type: long}
  - {name: fares, type: "map<string,struct<cents:int,currency:string>>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, {adult: {cents: 900, currency: NOK}}]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - drop-column: {name: fares.value.currency}
    by: changer
  - read: {}
