name: lineage-through-update
about: An update gives changed rows a new sequence number, and leaves the ids of all other rows alone.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - update: {set: {city: Baku}, where: {id: 12}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {lineage: true}
  - update: {set: {city: Riga}, where: {id: 12}}
    by: later
  - read: {lineage: true}
