name: compaction-across-upgrade
about: A compaction prepared on v2 is committed after the upgrade and an insert, and keeps the row ids that those gave out.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - insert: {rows: [[3, null], [4, Pune]]}
  - require: {data-files: 2}
  - race:
      hold: {compact: {}, by: held}
      meanwhile:
        - {upgrade: {to: 3}}
        - {insert: {rows: [[5, Kyiv]]}}
  - read: {lineage: true}
