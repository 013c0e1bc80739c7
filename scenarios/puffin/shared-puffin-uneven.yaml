name: shared-puffin-uneven
about: One vector of a Puffin file is longer than all that follows it there. Sorting by the numbers' text scatters the deleted rows, so the vector does not shrink to a run.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {generate: {count: 9999, from: 1}}
  - compact: {sort-by: [city]}
  - insert: {generate: {count: 9, from: 20001}, files: 3}
  - upgrade: {to: 3}
  - delete: {where: {or: [{id: {in: [20002, 20005, 20008]}}, {id: {gt: 0, lt: 1000}}]}}
  - require: {deletion-vectors: 4, shared-puffins: 1}
  - read: {}
