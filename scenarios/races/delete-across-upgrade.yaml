name: delete-across-upgrade
about: A delete prepared on v2 is committed after the upgrade, and must not add a position delete file.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - race:
      hold: {delete: {where: {id: 1}}, by: held}
      meanwhile:
        - {upgrade: {to: 3}}
  - read: {}
  - delete: {where: {id: 2}}
  - require: {deletion-vectors: 1}
  - read: {lineage: true}
