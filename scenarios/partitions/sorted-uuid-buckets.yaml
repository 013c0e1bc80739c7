name: sorted-uuid-buckets
about: Rows go to the buckets of a uuid, in a table that is also sorted by it.
columns:
  - {name: key, type: uuid}
partition-by: ["bucket(2, key)"]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - set-sort-order: {sort-by: ["key desc"]}
  - upgrade: {to: 3}
  - insert: {rows: [[00000000-0000-0000-0000-000000000000], [7fffffff-0000-4000-8000-000000000001], [ffffffff-ffff-ffff-ffff-ffffffffffff]]}
    by: writer
  - require: {data-files: 2}
  - read: {}
