name: variant-in-unlike-structs
about: One write has structs with a variant, whose other field is null in only one of them.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: doc, type: "struct<k:long,body:variant>"}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, {k: null, body: 1}], [2, {k: 9007199254740993, body: {a: 1}}]]}
    by: writer
  - require: {data-files: 1}
  - read: {}
