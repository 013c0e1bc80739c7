name: large-long-default
about: A long default that no double can hold is read exactly, and outlasts a change of the schema.
tags: [defaults]
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - upgrade: {to: 3}
  - add-column: {name: serial, type: long, default: 9007199254740993}
  - require: {data-files: 1}
  - read: {}
  - add-column: {name: note, type: string}
    by: changer
