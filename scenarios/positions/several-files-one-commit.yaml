name: several-files-one-commit
about: Deletes in the later files of one commit hit the right rows, and row ids follow the files.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - upgrade: {to: 3}
  - insert: {generate: {count: 30, from: 1}, files: 3}
  - require: {data-files: 3}
  - delete: {where: {id: {in: [15, 28]}}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {lineage: true}
  - read: {where: {id: {gt: 20}}, lineage: true}
