name: partition-by-empty-string
about: The empty string is a partition value like any other.
tags: [partitioned-by-string]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, ""], [2, Oslo]]}
    by: writer
  - require: {data-files: 2}
  - upgrade: {to: 3}
  - read: {where: {city: ""}}
  - read: {where: {city: Oslo}}
