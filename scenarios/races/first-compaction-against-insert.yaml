name: first-compaction-against-insert
about: A compaction that loses the race to be the first commit on v3 keeps the row ids that the winner gave out.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - insert: {rows: [[3, null], [4, Pune]]}
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - race:
      hold: {compact: {}, by: held}
      meanwhile:
        - {insert: {rows: [[5, Kyiv]]}}
  - read: {lineage: true}
