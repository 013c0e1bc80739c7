name: rename-partition-source
about: The source of an identity partition is renamed.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - rename-column: {name: city, to: town}
    by: changer
  - read: {where: {town: Oslo}}
