name: or-beside-null-partition
about: A filter on either a partition's source or another column finds the row whose partition is null.
columns:
  - {name: id, type: long}
  - {name: at, type: timestamptz}
partition-by: ["hour(at)"]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, null], [2, "2024-02-29T13:05:00Z"]]}
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {where: {or: [{id: {ne: 2}}, {at: {le: "1970-01-01T00:00:00Z"}}]}}
