name: write-after-rollback
about: Each engine makes the first commit after a rollback to v2 history, and row ids stay unique.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - mark: {name: before}
  - upgrade: {to: 3}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - rollback: {to: before}
  - insert: {rows: [[21, Baku]]}
    by: writer
  - insert: {rows: [[22, Riga]]}
  - require: {data-files: 3}
  - read: {lineage: true}
