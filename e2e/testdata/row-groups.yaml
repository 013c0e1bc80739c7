name: row-groups
about: An insert into a table that sets its row group size in bytes, which DuckDB refuses if it must keep the rows' order.
columns:
  - {name: id, type: long}
steps:
  - create: {format-version: 3, properties: {write.parquet.row-group-size-bytes: 1024}}
  - insert: {rows: [[1], [2]]}
    by: loader
  - read: {}
