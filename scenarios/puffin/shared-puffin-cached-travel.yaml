name: shared-puffin-cached-travel
about: A session reads the few vectors that are left of a Puffin file, and then travels back to when it was whole. Each deletes another position.
tags: [caching]
caching: default
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {generate: {count: 288, from: 1}, files: 18}
  - upgrade: {to: 3}
  - delete: {where: {id: {in: [1, 18, 35, 52, 69, 86, 103, 120, 137, 154, 171, 188, 205, 222, 239, 256, 257, 274]}}}
  - require: {deletion-vectors: 18, shared-puffins: 1}
  - mark: {name: whole}
  - delete: {where: {id: {in: [2, 17, 49, 65, 97, 113, 145, 161, 193, 209, 241, 258]}}}
  - read: {}
  - read: {at: whole}
