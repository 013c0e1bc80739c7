name: nested-values
about: Empty, null and filled lists, maps and structs survive each writer and a rewrite.
columns:
  - {name: id, type: long}
  - {name: tags, type: list<int>}
  - {name: attrs, type: "map<string,long>"}
  - {name: point, type: "struct<x:double,inner:struct<name:string>>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert:
      rows:
        - [1, [1, null], {a: 1, b: null}, {x: 0.5, inner: {name: a}}]
        - [2, [], {}, {x: null, inner: null}]
        - [99, null, null, null]
        - [98, null, null, null]
    by: writer
  - upgrade: {to: 3}
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {point.x: 0.5}}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
