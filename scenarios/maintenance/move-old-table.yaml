name: move-old-table
about: A copy at another path has the files of snapshots that no retained metadata file knows any more.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 3, mode: merge-on-read, properties: {write.metadata.previous-versions-max: "1"}}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - insert: {rows: [[3, Pune]]}
  - expire-snapshots: {}
  - insert: {rows: [[4, Kyiv]]}
  - insert: {rows: [[5, Baku]]}
  - require: {data-files: 4}
  - rewrite-table-path: {}
    by: mover
