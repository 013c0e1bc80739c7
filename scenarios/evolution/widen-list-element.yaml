name: widen-list-element
about: The elements of a list and the values of a map are widened.
columns:
  - {name: id, type: long}
  - {name: seats, type: list<int>}
  - {name: fares, type: "map<string,int>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, [7, 8], {adult: 900}]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - widen-column: {name: seats.element, to: long}
    by: changer
  - widen-column: {name: fares.value, to: long}
    by: changer
  - read: {}
