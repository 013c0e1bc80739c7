name: numbers
about: Edge values of booleans, integers and decimals survive each writer, filters and a rewrite.
columns:
  - {name: id, type: long}
  - {name: flag, type: boolean}
  - {name: small, type: int}
  - {name: big, type: long}
  - {name: price, type: "decimal(9,2)"}
  - {name: huge, type: "decimal(38,10)"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert:
      rows:
        - [1, true, -2147483648, -9223372036854775808, -9999999.99, -9999999999999999999999999999.9999999999]
        - [2, false, 2147483647, 9223372036854775807, 0.01, 0.0000000001]
        - [99, null, null, null, null, null]
        - [98, null, null, null, null, null]
    by: writer
  - upgrade: {to: 3}
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {big: {gt: 9223372036854775806}}}
  - read: {where: {huge: {lt: 0}}}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
