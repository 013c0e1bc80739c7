name: strings-and-bytes
about: Quotes, backslashes, emoji, long strings and raw bytes survive each writer, filters and a rewrite.
columns:
  - {name: id, type: long}
  - {name: text, type: string}
  - {name: raw, type: binary}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert:
      rows:
        - [1, "it's \"x\" \\ ${y} %s ?", 00ff]
        - [2, "", ""]
        - [3, "null", 6e756c6c]
        - [4, "😀 a string longer than its stored bounds", ffffffffffffffffffffffffffffffffff]
        - [5, " a\nb ", 00]
        - [99, null, null]
        - [98, null, null]
    by: writer
  - upgrade: {to: 3}
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {text: {gt: "😀 a string longer"}}}
  - read: {where: {text: ""}}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
