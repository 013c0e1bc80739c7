name: uuid-default-filter
about: A filter on a uuid column with a default finds the rows from before the column existed.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - upgrade: {to: 3}
  - add-column: {name: owner, type: uuid, default: 0f000000-0000-0000-0000-000000000001}
  - require: {data-files: 1}
  - read: {where: {owner: 0f000000-0000-0000-0000-000000000001}}
