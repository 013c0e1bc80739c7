name: equality-nested-key
about: An equality delete keyed on a field of a struct removes just the row with that value.
columns:
  - {name: id, type: long}
  - {name: s, type: "struct<k:int>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, {k: 1}], [2, {k: 2}], [3, {k: 3}], [4, {k: 4}]]}
  - upgrade: {to: 3}
  - equality-delete: {key: [s.k], rows: [[2]]}
  - require: {equality-deletes: 1}
  - read: {}
