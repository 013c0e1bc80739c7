name: insert-against-insert
about: Two engines insert at once, and their rows get different ids.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - race:
      hold: {insert: {rows: [[22, Riga], [23, Doha]]}, by: held}
      meanwhile:
        - {insert: {rows: [[24, Rome]]}}
  - require: {data-files: 3}
  - read: {lineage: true}
