name: update-beside-null-variant
about: An update of another column leaves a null variant null.
tags: [v3-types]
columns:
  - {name: id, type: long}
  - {name: doc, type: variant}
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1, null], [2, {a: 1}]]}
  - require: {data-files: 1}
  - update: {set: {id: 0}, where: {id: 1}}
    by: writer
