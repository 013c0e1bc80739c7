name: overwrite-beside-null-partition
about: An overwrite of the partitions below a value spares the partition whose value is null.
tags: [null-partitions]
columns:
  - {name: id, type: long}
  - {name: batch, type: int}
partition-by: [batch]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  # One commit puts the null partition in a manifest that the filter cannot skip.
  - insert: {rows: [[1, 1], [2, 9], [3, null]]}
  - upgrade: {to: 3}
  - insert: {rows: [[5, 9]]}
  - require: {data-files: 4}
  - overwrite: {rows: [[4, 2]], where: {batch: {lt: 5}}}
    by: writer
  - read: {}
