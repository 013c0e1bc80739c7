name: files-with-uuid
about: The files of a table with a uuid column can be listed.
columns:
  - {name: id, type: long}
  - {name: owner, type: uuid}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, 0f000000-0000-0000-0000-000000000001]]}
  - require: {data-files: 1}
  - upgrade: {to: 3}
  - read: {of: files}
