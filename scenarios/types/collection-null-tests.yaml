name: collection-null-tests
about: A read and a delete can test a list or a map for null.
columns:
  - {name: id, type: long}
  - {name: stops, type: list<int>}
  - {name: prices, type: "map<string,int>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, [7], {a: 1}], [2, null, null], [3, [], {}]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - read: {where: {stops: {not-null: true}}}
  - read: {where: {prices: null}}
  - delete: {where: {prices: null}}
    by: writer
