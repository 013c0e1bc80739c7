name: insert-across-upgrade
about: An insert prepared on v2 is committed after the upgrade, and its rows get ids.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - race:
      hold: {insert: {rows: [[21, Baku]]}, by: held}
      meanwhile:
        - {upgrade: {to: 3}}
  - insert: {rows: [[22, Riga]]}
  - require: {data-files: 2}
  - read: {lineage: true}
