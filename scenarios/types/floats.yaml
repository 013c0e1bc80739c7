name: floats
about: NaN, the infinities, negative zero and the extremes of floats survive each writer, filters and a rewrite.
columns:
  - {name: id, type: long}
  - {name: single, type: float}
  - {name: wide, type: double}
  - {name: plain, type: double}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert:
      rows:
        - [1, NaN, -0, 0.1]
        - [2, -Infinity, NaN, 5e-324]
        - [3, 3.4028235e38, Infinity, -1.7976931348623157e308]
        - [4, 0.1, 0.1, 1e21]
        - [99, null, null, null]
        - [98, null, null, null]
    by: writer
  - upgrade: {to: 3}
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {single: 0.1}}
  - read: {where: {plain: {gt: 0}}}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
