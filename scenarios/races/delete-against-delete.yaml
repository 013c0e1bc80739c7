name: delete-against-delete
about: Two engines put a deletion vector on one file at once, and neither delete is lost.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - race:
      hold: {delete: {where: {id: 1}}, by: held}
      meanwhile:
        - {delete: {where: {id: 2}}, by: other}
  - require: {deletion-vectors: 1}
  - read: {}
