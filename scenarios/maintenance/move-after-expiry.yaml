name: move-after-expiry
about: A copy at another path has the rows of a table whose older statistics have expired.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - compute-partition-stats: {}
  - insert: {rows: [[3, Pune]]}
  - require: {data-files: 3}
  - expire-snapshots: {}
  - rewrite-table-path: {}
    by: mover
